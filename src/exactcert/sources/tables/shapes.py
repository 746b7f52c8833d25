"""The three shapes of a results table, and which of them the options describe."""

from pathlib import Path

from exactcert.formats.arrays import read_array
from exactcert.formats.tables import read_table
from exactcert.sources.listed import from_array
from exactcert.sources.source import Source, SourceOptions
from exactcert.sources.tables.long import read_errors, read_long
from exactcert.sources.tables.wide import read_wide
from exactcert.spec.types.errors import InputError

_SHAPES = [
    {"model", "example", "correct"},
    {"model", "example", "wrong"},
    {"model", "example", "prediction", "label"},
    {"model", "example", "errors_only"},
    {"example", "ones"},
    {"example", "ones", "ignore"},
]
_USAGE = """say how the table is laid out, in one of these ways:
  a row per model and example:  `model="COL"` `example="COL"`, with `correct="COL"`,
                                `wrong="COL"`, or `prediction="COL"` `label="COL"`
  a row per error only:         `model="COL"` `example="COL"` `errors_only=True`
  a column per model:           `example="COL"` `ones="wrong|correct"` [`ignore="COL,COL"`]"""


def read_results(path: Path, options: SourceOptions) -> Source:
    """The table, in the shape that the options describe."""
    flags = set(options) - {"population"}
    if options.get("ones", "wrong") not in ("wrong", "correct"):
        raise InputError(f"`ones` is 'wrong' or 'correct', not {options['ones']!r}")
    if path.suffix.lower() == ".npy" and flags == {"ones"}:
        return from_array(read_array(path).T, options["ones"])
    if flags not in _SHAPES:
        raise InputError(_USAGE)
    names = [str(options.get(flag)) for flag in flags & {"model", "example"}]
    values = [
        str(options.get(flag)) for flag in flags & {"correct", "wrong", "prediction", "label"}
    ]
    if len({*names, *values}) < len(names) + len(values):
        raise InputError("one column is named for two purposes")
    table = read_table(path, names, values, options.get("ignore", []))
    if "ones" in options:
        return read_wide(table, options)
    if "errors_only" in options:
        return read_errors(table, options)
    return read_long(table, options)
