"""The three shapes of a results table, and which of them the options describe."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, cast

import numpy as np
import polars as pl

from exactcert.formats.arrays import read_array
from exactcert.formats.fields import Wanted
from exactcert.formats.files import blaming, require_content
from exactcert.formats.frames import ROW_NAMES, from_frame
from exactcert.formats.tables import Table
from exactcert.sources.files import LayoutNeeded
from exactcert.sources.listed import from_array
from exactcert.sources.source import Location, Source, SourceOptions
from exactcert.sources.tables.long import read_errors, read_long
from exactcert.sources.tables.parts import (
    FILE_COLUMN,
    Part,
    named_columns,
    read_parts,
    stacked,
    wanted_by,
    with_a_metric,
)
from exactcert.sources.tables.paths import TableFile, table_files
from exactcert.sources.tables.suggestions import fitting_options
from exactcert.sources.tables.wide import merged, read_wide
from exactcert.spec.types.errors import InputError

_SHAPES = [
    ({"example", "correct"}, {"model", "threshold"}),
    ({"example", "wrong"}, {"model", "threshold"}),
    ({"example", "prediction", "label"}, {"model"}),
    ({"example", "errors_only"}, {"model"}),
    ({"example", "ones"}, {"ignore", "threshold"}),
]
"""The options that each shape needs, and those that it allows."""
_USAGE = """say how the table is laid out, in one of these ways:
  a row per model and example:  `model="COL"` `example="COL"`, with `correct="COL"`,
                                `wrong="COL"`, or `prediction="COL"` `label="COL"`
  a row per error only:         `model="COL"` `example="COL"` `errors_only=True`
  a column per model:           `example="COL"` `ones="wrong|correct"` [`ignore="COL,COL"`]
With a file for each model, leave out `model`. With scores, add `threshold="T"`."""


def read_results(location: Location, options: SourceOptions) -> Source:
    """The tables at the location as one, in the shape that the options describe."""
    files = table_files(location)
    first = files[0].path
    with blaming(first):
        _check(options)
        is_an_array = len(files) == 1 and first.suffix.lower() == ".npy"
        if is_an_array and set(options) - {"population"} == {"ones"}:
            require_content(first)
            return replace(from_array(read_array(first).T, options["ones"]), files=[first])
    if not _is_a_shape(options):
        raise _layout_needed(files, options)
    parts, caveat = with_a_metric(read_parts(files, wanted_by(options)), options)
    if len(parts) == 1 and _lacks_models(parts[0], options):
        raise _layout_needed(files, options)
    source = _from_parts(parts, options)
    return replace(source, files=[file.path for file in files], caveat=caveat)


def frame_results(frame: Any, options: SourceOptions) -> Source:
    """The DataFrame in the shape that the options describe. Its row labels may be the examples."""
    _check(options)
    if "ones" in options and "example" not in options:
        return _by_row_labels(frame, options)
    if not _is_a_shape(options) or not {"model", "ones"} & set(options):
        table = Table.of(from_frame(frame, Wanted(is_preview=True)))
        raise _usage("the DataFrame", table, fitting_options(table, options, is_one_model=False))
    return _from_table(Table.of(from_frame(frame, wanted_by(options))), options)


def _by_row_labels(frame: Any, options: SourceOptions) -> Source:
    table = Table.of(from_frame(frame, Wanted()))
    labels = frame.index if hasattr(frame, "iloc") else np.arange(table.height)
    names = ["/".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in labels]
    options = options | {"example": f"({ROW_NAMES})"}
    if not _is_a_shape(options):
        raise _usage("the DataFrame", table, {})
    return read_wide(Table.of([*table.columns, pl.Series(options["example"], names)]), options)


def _check(options: SourceOptions) -> None:
    if options.get("ones", "wrong") not in ("wrong", "correct"):
        raise InputError(f"`ones` is 'wrong' or 'correct', not {options['ones']!r}")
    columns = named_columns(options).values()
    if len(set(columns)) < len(columns):
        raise InputError("one column is named for two purposes")


def _is_a_shape(options: SourceOptions) -> bool:
    flags = set(options) - {"population"}
    return any(needed <= flags <= needed | allowed for needed, allowed in _SHAPES)


def _lacks_models(only: Part, options: SourceOptions) -> bool:
    """One file may be one model, but not if that would merge the rows of several."""
    if {"model", "ones"} & set(options) or only.file.is_a_sample_log:
        return False
    if "errors_only" in options or not only.table.has(options["example"]):
        return True
    with blaming(only.place):
        column = only.table.find(options["example"])
        examples = only.table.text(column)
    named = examples.codes[~examples.is_in(["", only.table.names[column]])]
    return len(np.unique(named)) < len(named)


def _from_parts(parts: Sequence[Part], options: SourceOptions) -> Source:
    first = parts[0]
    is_whole = {"model", "ones"} & set(options) and not first.file.is_a_sample_log
    if len(parts) == 1 and is_whole:
        with blaming(first.place):
            return _from_table(first.table, options)
    if "ones" in options:
        sources = {}
        for part in parts:
            with blaming(part.place):
                sources[part.place] = read_wide(part.table, options)
        return merged(sources)
    table = stacked(parts, options)
    with blaming(first.place) if len(parts) == 1 else nullcontext():
        if "model" in options:
            return _from_table(table, options)
        return _from_table(table, options | {"model": FILE_COLUMN}, [part.model for part in parts])


def _from_table(table: Table, options: SourceOptions, models: Sequence[str] = ()) -> Source:
    if "ones" in options:
        return read_wide(table, options)
    if "errors_only" in options:
        return read_errors(table, options, models)
    source = read_long(table, options)
    if absent := set(models).difference(source.hypotheses):
        raise InputError(f"model {min(absent)!r} has no outcome at all")
    return source


def _layout_needed(files: Sequence[TableFile], options: SourceOptions) -> LayoutNeeded:
    """It goes by the first file, or by one for each task, since tasks differ in their metrics."""
    one_of_each = {file.task: file for file in reversed(files)}
    parts = read_parts(list(one_of_each.values())[::-1], Wanted(is_preview=True))
    is_one_model = len(files) > 1 or files[0].is_a_sample_log
    fitting, *others = (fitting_options(part.table, options, is_one_model) for part in parts)
    if "example" not in fitting and files[0].path.suffix.lower() != ".npy":
        fitting = {}  # Only an array's rows may go without names.
    if "correct" in fitting and "correct" not in options:
        metrics = [each["correct"] for each in (fitting, *others) if "correct" in each]
        fitting["correct"] = ",".join(dict.fromkeys(metrics))
    return _usage(parts[0].place, parts[0].table, fitting)


def _usage(place: str, table: Table, fitting: dict[str, Any]) -> LayoutNeeded:
    problem = f"{place}: {_USAGE}\nIts columns are {table.titles()}."
    return LayoutNeeded(problem, cast(SourceOptions, fitting))
