"""A coverage.py database as a source: a line or a branch is caught by the tests that run it."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from exactcert.formats.suites.coverage_py import Measurements
from exactcert.formats.suites.mutants import shortened
from exactcert.impl.certificates.error_sets import from_pairs
from exactcert.results import counted
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Source
from exactcert.sources.suites.contexts import is_dotted, tests_of
from exactcert.spec.types.errors import InputError

_PLACE = ["file", "start", "end"]
_NO_END = 0
"""A line is held as a step that goes nowhere."""


def from_measurements(measured: Measurements, project: Path) -> Source:
    """Every line that a test ran, and every step between lines if branches were measured."""
    tests = tests_of(measured.contexts, project)
    names = sorted(set(tests.values()))
    files = dict(zip(measured.files, shortened(list(measured.files.values())), strict=True))
    records = _records(measured, files, tests, names)
    in_tests = records.drop_nulls("test")
    if in_tests.is_empty():
        raise InputError(
            "it does not say which test ran each line; measure with pytest --cov --cov-context=test,"
            " or set dynamic_context = test_function for coverage run"
        )
    places = in_tests.select(_PLACE).unique().sort(_PLACE).with_row_index("place")
    pairs = in_tests.join(places, on=_PLACE).select(pl.col("place", "test").cast(pl.Int64))
    errors = from_pairs(
        pairs["place"].to_numpy(), pairs["test"].to_numpy(), len(places), len(names)
    )

    lines = _count_lines(places)
    title = counted(lines, "line")
    if len(places) > lines:
        title += f" and {counted(len(places) - lines, 'branch', 'branches')}"
    outside_tests = _count_lines(records) - lines
    return listed_source(
        errors,
        [_name(file, start, end) for file, start, end in places.select(_PLACE).iter_rows()],
        names,
        population=len(names),
        title=f"{title} on {counted(len(names), 'test')}",
        caveat="; ".join(_caveats(names, measured.files.values(), outside_tests)),
    )


def _records(
    measured: Measurements, files: dict[int, str], tests: dict[int, str], names: list[str]
) -> pl.DataFrame:
    """A row for each place and each test that ran it. Outside any test, `test` is null."""
    arcs = pl.from_numpy(measured.arcs, ["file", "context", "start", "end"], orient="row")
    lines = pl.concat(
        [
            pl.from_numpy(measured.lines, ["file", "context", "start"], orient="row"),
            arcs.select("file", "context", "start"),
            arcs.select("file", "context", start="end"),
        ]
    )
    lines = lines.filter(pl.col("start") > 0).with_columns(end=pl.lit(_NO_END, pl.Int64))
    position = {name: at for at, name in enumerate(names)}
    test_of = {context: position[test] for context, test in tests.items()}
    file_names = pl.Enum(sorted(set(files.values())))
    records = pl.concat([lines, arcs]).with_columns(
        pl.col("file").replace_strict(files, default=None, return_dtype=file_names),
        test=pl.col("context").replace_strict(test_of, default=None, return_dtype=pl.Int64),
    )
    if records["file"].has_nulls():
        raise InputError("it has lines of a file that it does not list")
    return records


def _count_lines(places: pl.DataFrame) -> int:
    return places.filter(pl.col("end") == _NO_END).select("file", "start").n_unique()


def _name(file: str, start: int, end: int) -> str:
    return f"{file}:{start}" if end == _NO_END else f"{file}:{start}->{end}"


def _caveats(tests: list[str], files: Collection[str], outside_tests: int) -> Iterator[str]:
    if outside_tests:
        yield f"leaving out {counted(outside_tests, 'line')} that ran only outside the tests"
    test_files = {f"/{test.partition('::')[0]}" for test in tests if "::" in test}
    measured = ("/" + file.replace("\\", "/") for file in files)
    if any(file.endswith(tuple(test_files)) for file in measured):
        yield "the tests' own lines were measured too, and each needs its test"
    if unplaced := sum(map(is_dotted, tests)):
        yield (
            f"for {counted(unplaced, 'test')} no one file was found in the database's folder, "
            "so pytest cannot run them by these names"
        )
