"""Tables with a column for each model."""

from collections import Counter

import numpy as np

from exactcert.formats.tables import Table
from exactcert.impl.certificates.error_sets import from_matrix
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Source, SourceOptions
from exactcert.sources.tables.outcomes import BLANK, yes_or_no
from exactcert.sources.tables.rows import (
    conflict,
    no_outcome,
    require_names,
    require_rows,
    row_numbers,
)
from exactcert.spec.types.errors import InputError


def read_wide(table: Table, options: SourceOptions) -> Source:
    """A row per example and a column per model."""
    naming = table.find(options["example"])
    columns = _model_columns(table, {naming, *map(table.find, options.get("ignore", []))})
    examples = table.text(naming)
    answers = yes_or_no(table, columns)
    given = answers.max(axis=0) >= 0
    for row in np.flatnonzero(examples.is_in([table.names[naming]])).tolist():
        # A repeated header can look like outcomes, where a model is called 1.
        given[row] &= any(str(table.columns[c][row]).strip() != table.names[c] for c in columns)
    rows = require_rows(given)
    incomplete = given & (answers < 0).any(axis=0)
    if incomplete.any():
        row = int(incomplete.argmax())
        column = columns[int((answers[:, row] < 0).argmax())]
        hint = " (`ignore` leaves out a column that is not a model)"
        raise InputError(no_outcome(table, row, column) + hint)
    require_names(table, naming, examples, given)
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
            raise InputError(conflict(table, both, model, examples.at(later)))
        wrong = wrong[:, first]
    models = [table.names[column] for column in columns]
    names = examples.values.to_list()
    skipped_rows = row_numbers(table, skipped)
    return listed_source(from_matrix(wrong), models, names, len(names), skipped_rows=skipped_rows)


def _model_columns(table: Table, others: set[int]) -> list[int]:
    columns = []
    for column in sorted(set(range(len(table.names))) - others):
        if table.names[column]:
            columns.append(column)
        elif not table.text(column).is_in([""]).all():
            raise InputError(
                f"column {column + 1} has no name; name it, or use `ignore='{table.title(column)}'`"
            )
    if not columns:
        raise InputError("no column is left for a model")
    [(name, times)] = Counter(table.names[column] for column in columns).most_common(1)
    if times > 1:
        raise InputError(f"{times} columns are named {name!r}")
    return columns
