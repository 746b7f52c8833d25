"""Tables with a row for each model and example, or for each error."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.columns import Coded
from exactcert.formats.tables import Table, looks_like_lists
from exactcert.impl.certificates.error_sets import ErrorSets, from_matrix, from_pairs
from exactcert.impl.runtime.arrays import Indices
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Source, SourceOptions
from exactcert.sources.tables.outcomes import BLANK, Outcomes, wrong_in
from exactcert.sources.tables.predictions import mismatches
from exactcert.sources.tables.rows import (
    conflict,
    no_outcome,
    require_names,
    require_rows,
    row_numbers,
)
from exactcert.spec.types.errors import InputError


def read_errors(table: Table, options: SourceOptions, known_models: Collection[str] = ()) -> Source:
    """A row per error. A cell may list several models or examples, or none.

    Any of the `known_models` that has no row never errs.
    """
    naming = [table.find(options["model"]), table.find(options["example"])]
    may_be_empty = [column for column in naming if table.holds_lists(column)]
    for column, other in (naming, naming[::-1]):
        if looks_like_lists(table, column):
            raise InputError(
                f"column {table.title(column)!r} may hold names or lists of names; give each error "
                "a row, or save the table as JSON Lines or Parquet"
            )
        if column in may_be_empty and table.columns[column].has_nulls():
            is_null = table.columns[column].is_null().to_numpy()
            if (lacking := is_null & ~table.text(other).is_in([""])).any():
                row, title = table.row(lacking.argmax()), table.title(column)
                raise InputError(f"row {row}: column {title!r} is empty; [] means none")
    for column in may_be_empty:
        table = table.spread(column, naming)

    models, examples = map(table.text, naming)
    is_header = _repeats_the_header(table, naming, models, examples)
    has_model = ~models.is_in([""]) & ~is_header
    has_example = ~examples.is_in([""]) & ~is_header
    for column, names in zip(naming, (models, examples), strict=True):
        if column not in may_be_empty:
            require_names(table, column, names, has_model | has_example)
    if not (has_model | has_example).any():
        raise InputError("no row below the header names an error")

    models, examples = (
        models.on(np.flatnonzero(has_model)),
        examples.on(np.flatnonzero(has_example)),
    )
    wrong_models = models.codes[has_example[has_model]].astype(np.int64)
    wrong_examples = examples.codes[has_model[has_example]].astype(np.int64)
    model_names = list(dict.fromkeys([*models.values.to_list(), *known_models]))
    errors = from_pairs(wrong_models, wrong_examples, len(model_names), len(examples.values))
    return listed_source(
        errors,
        model_names,
        examples.values.to_list(),
        population=None,
        skipped_rows=row_numbers(table, is_header),
    )


def read_long(table: Table, options: SourceOptions) -> Source:
    """A row per model and example."""
    naming = [table.find(options["model"]), table.find(options["example"])]
    models, examples = map(table.text, naming)
    is_header = _repeats_the_header(table, naming, models, examples)
    wrong, outcome_columns, labels = _wrong_by_row(table, options)
    given = (wrong >= 0) & ~is_header
    require_names(table, naming[0], models, given)
    require_names(table, naming[1], examples, given)
    is_empty = models.is_in([""]) & examples.is_in([""]) & (wrong == BLANK)
    skipped = ~given & ~is_empty
    if (lacking := skipped & ~is_header).any():
        lacking &= _shares_a_value(models, given) | _shares_a_value(examples, given) | ~given.any()
    if lacking.any():
        raise InputError(no_outcome(table, int(lacking.argmax()), *outcome_columns))

    rows = require_rows(given)
    models, examples = models.on(rows), examples.on(rows)
    if labels is not None:
        _require_one_label(table, rows, examples, labels.on(rows), outcome_columns[-1])
    return listed_source(
        _complete_grid(table, rows, models, examples, (wrong == 1)[given]),
        models.values.to_list(),
        examples.values.to_list(),
        population=len(examples.values),
        skipped_rows=row_numbers(table, skipped),
    )


def _repeats_the_header(
    table: Table, naming: list[int], models: Coded, examples: Coded
) -> NDArray[np.bool_]:
    model, example = (table.names[column] for column in naming)
    return models.is_in([model]) & examples.is_in([example])


def _wrong_by_row(table: Table, options: SourceOptions) -> tuple[Outcomes, list[int], Coded | None]:
    """Whether each row records an error, the columns that say so, and the labels if any."""
    if "label" in options:
        columns = [table.find(options["prediction"]), table.find(options["label"])]
        wrong, labels = mismatches(table, *columns)
        return wrong, columns, labels
    ones: Literal["wrong", "correct"] = "wrong" if "wrong" in options else "correct"
    columns = [table.find(options[ones])]
    return wrong_in(table, columns, ones, options.get("threshold"))[0], columns, None


def _complete_grid(
    table: Table, rows: Indices, models: Coded, examples: Coded, wrong: NDArray[np.bool_]
) -> ErrorSets:
    """The errors, once every model is known to have one outcome on every example."""
    height, width = len(models.values), len(examples.values)
    cells = models.codes * np.int64(width)
    cells += examples.codes
    # Counting first keeps a nearly empty grid from being allocated.
    outcomes = np.bincount(models.codes)
    if outcomes.min() >= width:
        seen = np.zeros((2, height * width), dtype=bool)
        seen[wrong.view(np.uint8), cells] = True
        if (conflicts := seen.all(axis=0)).any():
            same = np.flatnonzero(cells == conflicts.argmax())
            both = np.array([same[0], same[(wrong[same] != wrong[same[0]]).argmax()]])
            raise InputError(conflict(table, rows[both], models.at(same[0]), examples.at(same[0])))
        outcomes = seen.any(axis=0).reshape(height, width).sum(axis=1)
        if outcomes.min() == width:
            return from_matrix(seen[1].reshape(height, width))
    model = int(outcomes.argmin())
    example = int(np.bincount(examples.codes[models.codes == model], minlength=width).argmin())
    row = table.row(rows[(examples.codes == example).argmax()])
    raise InputError(
        f"model {models.values[model]!r} has no outcome for example {examples.values[example]!r} "
        f"of row {row}; if the table lists only errors, use `errors_only=True`"
    )


def _shares_a_value(column: Coded, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return (np.bincount(column.codes[rows], minlength=len(column.values)) > 0)[column.codes]


def _require_one_label(
    table: Table, rows: Indices, examples: Coded, labels: Coded, column: int
) -> None:
    a_row = np.empty(len(examples.values), dtype=np.int64)
    a_row[examples.codes] = np.arange(len(rows))
    if (differs := labels.codes != labels.codes[a_row[examples.codes]]).any():
        one = int(differs.argmax())
        first, second = sorted([one, int(a_row[examples.codes[one]])])
        cells = table.text(column)
        raise InputError(
            f"rows {table.row(rows[first])} and {table.row(rows[second])} give example "
            f"{examples.at(one)!r} conflicting labels, "
            f"{cells.at(rows[first])!r} and {cells.at(rows[second])!r}"
        )
