"""The three shapes of a results table, read into error sets."""

from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.arrays import read_array
from exactcert.formats.columns import Coded
from exactcert.formats.tables import Table, read_table
from exactcert.impl.certificates.error_sets import ErrorSets, from_matrix, from_pairs
from exactcert.impl.runtime.arrays import Indices
from exactcert.sources.listed import from_array, listed_source
from exactcert.sources.source import Source, SourceOptions
from exactcert.sources.tables.outcomes import BLANK, Outcomes, mismatches, negated, yes_or_no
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
  a row per model and example:  --model COL --example COL, with --correct COL,
                                --wrong COL, or --prediction COL --label COL
  a row per error only:         --model COL --example COL --errors-only
  a column per model:           --example COL --ones wrong|correct [--ignore COL,COL]"""
_EXPECTED = "expected 1 or 0, true or false, yes or no"


def read_results(path: Path, options: SourceOptions) -> Source:
    flags = set(options) - {"population"}
    if options.get("ones", "wrong") not in ("wrong", "correct"):
        raise InputError(f"--ones is 'wrong' or 'correct', not {options['ones']!r}")
    if path.suffix.lower() == ".npy" and flags == {"ones"}:
        return from_array(read_array(path).T, options["ones"])
    if flags not in _SHAPES:
        raise InputError(_USAGE)
    named = [str(options.get(flag)) for flag in flags - {"errors_only", "ones", "ignore"}]
    if len(set(named)) < len(named):
        raise InputError("one column is named for two purposes")
    table = read_table(path, named + options.get("ignore", []))
    return _read_wide(table, options) if "ones" in options else _read_long(table, options)


def _read_wide(table: Table, options: SourceOptions) -> Source:
    """A row per example and a column per model."""
    naming = table.find(options["example"])
    columns = _model_columns(table, {naming, *map(table.find, options.get("ignore", []))})
    examples = table.text(naming)
    answers = yes_or_no(table, columns)
    given = answers.max(axis=0) >= 0
    for row in np.flatnonzero(examples.is_in([table.names[naming]])).tolist():
        # A repeated header can look like outcomes, where a model is called 1.
        given[row] &= any(str(table.columns[c][row]).strip() != table.names[c] for c in columns)
    rows = _require_rows(given)
    incomplete = given & (answers < 0).any(axis=0)
    if incomplete.any():
        row = int(incomplete.argmax())
        column = columns[int((answers[:, row] < 0).argmax())]
        hint = " (--ignore leaves out a column that is not a model)"
        raise InputError(_no_outcome(table, row, column) + hint)
    _require_names(table, naming, examples, given)
    skipped = ~given & ~(examples.is_in([""]) & (answers == BLANK).all(axis=0))

    examples = examples.on(rows)
    wrong = (answers == (options["ones"] == "wrong")).take(rows, axis=1)
    if len(examples.values) < len(rows):
        first = np.unique(examples.codes, return_index=True)[1]
        conflicts = wrong != wrong[:, first[examples.codes]]
        if conflicts.any():
            later = int(conflicts.any(axis=0).argmax())
            model = table.names[columns[int(conflicts[:, later].argmax())]]
            both = rows[[first[examples.codes[later]], later]]
            raise InputError(_conflict(table, both, model, examples.at(later)))
        wrong = wrong[:, first]
    models = [table.names[column] for column in columns]
    names = examples.values.to_list()
    skipped_rows = _numbers(table, skipped)
    return listed_source(from_matrix(wrong), models, names, len(names), skipped_rows=skipped_rows)


def _model_columns(table: Table, others: set[int]) -> list[int]:
    columns = []
    for column in sorted(set(range(len(table.names))) - others):
        if table.names[column]:
            columns.append(column)
        elif not table.text(column).is_in([""]).all():
            raise InputError(
                f"column {column + 1} has no name; name it, or use --ignore '{table.title(column)}'"
            )
    if not columns:
        raise InputError("no column is left for a model")
    [(name, times)] = Counter(table.names[column] for column in columns).most_common(1)
    if times > 1:
        raise InputError(f"{times} columns are named {name!r}")
    return columns


def _read_long(table: Table, options: SourceOptions) -> Source:
    """A row per model and example, or a row per error."""
    naming = [table.find(options["model"]), table.find(options["example"])]
    models, examples = map(table.text, naming)
    unnamed = models.is_in([""]) & examples.is_in([""])
    repeated_header = models.is_in([table.names[naming[0]]])
    repeated_header &= examples.is_in([table.names[naming[1]]])
    wrong, outcome_columns, labels = _wrong_by_row(table, options, unnamed)
    given = (wrong >= 0) & ~repeated_header
    _require_names(table, naming[0], models, given)
    _require_names(table, naming[1], examples, given)
    skipped = ~given & ~(unnamed & (wrong == BLANK))
    is_known = _shares_a_value(models, given) | _shares_a_value(examples, given) | ~given.any()
    if (lacking := skipped & ~repeated_header & is_known).any():
        raise InputError(_no_outcome(table, int(lacking.argmax()), *outcome_columns))

    if "errors_only" in options and not given.any():
        raise InputError("no row below the header names an error")
    rows = _require_rows(given)
    models, examples = models.on(rows), examples.on(rows)
    if labels is not None:
        _require_one_label(table, rows, examples, labels.on(rows))
    width = len(examples.values)
    if "errors_only" in options:
        errors = from_pairs(
            models.codes.astype(np.int64),
            examples.codes.astype(np.int64),
            len(models.values),
            width,
        )
        population = None
    else:
        errors = _complete_grid(table, rows, models, examples, wrong[rows] == 1)
        population = width
    names = models.values.to_list(), examples.values.to_list()
    return listed_source(errors, *names, population, skipped_rows=_numbers(table, skipped))


def _wrong_by_row(
    table: Table, options: SourceOptions, unnamed: NDArray[np.bool_]
) -> tuple[Outcomes, list[int], Coded | None]:
    """Whether each row records an error, the columns that say so, and the labels if any."""
    if "errors_only" in options:
        return np.where(unnamed, np.int8(BLANK), np.int8(1)), [], None
    if "label" in options:
        columns = [table.find(options["prediction"]), table.find(options["label"])]
        wrong, labels = mismatches(table, *columns)
        return wrong, columns, labels
    columns = [table.find(options["wrong"] if "wrong" in options else options["correct"])]
    [answers] = yes_or_no(table, columns)
    return answers if "wrong" in options else negated(answers), columns, None


def _complete_grid(
    table: Table, rows: Indices, models: Coded, examples: Coded, wrong: NDArray[np.bool_]
) -> ErrorSets:
    """The errors, once every model is known to have one outcome on every example."""
    height, width = len(models.values), len(examples.values)
    cells = models.codes * np.int64(width) + examples.codes
    # Counting first keeps a nearly empty grid from being allocated.
    outcomes = np.bincount(models.codes)
    if outcomes.min() >= width:
        seen = np.zeros((2, height * width), dtype=bool)
        seen[wrong.view(np.uint8), cells] = True
        if (conflicts := seen.all(axis=0)).any():
            same = np.flatnonzero(cells == conflicts.argmax())
            both = np.array([same[0], same[(wrong[same] != wrong[same[0]]).argmax()]])
            raise InputError(_conflict(table, rows[both], models.at(same[0]), examples.at(same[0])))
        outcomes = seen.any(axis=0).reshape(height, width).sum(axis=1)
        if outcomes.min() == width:
            return from_matrix(seen[1].reshape(height, width))
    model = int(outcomes.argmin())
    example = int(np.bincount(examples.codes[models.codes == model], minlength=width).argmin())
    row = table.row(rows[(examples.codes == example).argmax()])
    raise InputError(
        f"model {models.values[model]!r} has no outcome for example {examples.values[example]!r} "
        f"of row {row}; if the table lists only errors, use --errors-only"
    )


def _shares_a_value(column: Coded, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return (np.bincount(column.codes[rows], minlength=len(column.values)) > 0)[column.codes]


def _require_rows(given: NDArray[np.bool_]) -> Indices:
    if not given.any():
        raise InputError(f"no row below the header has an outcome; {_EXPECTED}")
    return np.flatnonzero(given)


def _require_names(table: Table, column: int, names: Coded, given: NDArray[np.bool_]) -> None:
    if (nameless := given & names.is_in([""])).any():
        row = table.row(nameless.argmax())
        raise InputError(f"row {row}: column {table.title(column)!r} is empty")


def _require_one_label(table: Table, rows: Indices, examples: Coded, labels: Coded) -> None:
    a_row = np.empty(len(examples.values), dtype=np.int64)
    a_row[examples.codes] = np.arange(len(rows))
    if (differs := labels.codes != labels.codes[a_row[examples.codes]]).any():
        one = int(differs.argmax())
        first, second = sorted([one, int(a_row[examples.codes[one]])])
        raise InputError(
            f"rows {table.row(rows[first])} and {table.row(rows[second])} give example "
            f"{examples.at(one)!r} conflicting labels, "
            f"{labels.at(first)!r} and {labels.at(second)!r}"
        )


def _no_outcome(table: Table, row: int, *columns: int) -> str:
    cells = [f"column {table.title(c)!r} holds {table.text(c).at(row)[:40]!r}" for c in columns]
    expected = f"; {_EXPECTED}" if len(columns) == 1 else ""
    return f"row {table.row(row)}: missing outcome, as {' and '.join(cells)}{expected}"


def _conflict(table: Table, rows: Indices, model: str, example: str) -> str:
    return (
        f"rows {table.row(rows[0])} and {table.row(rows[1])} give conflicting outcomes "
        f"for model {model!r} on example {example!r}"
    )


def _numbers(table: Table, rows: NDArray[np.bool_]) -> list[int]:
    return [table.row(row) for row in np.flatnonzero(rows)]
