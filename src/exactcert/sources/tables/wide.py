"""Tables with a column for each model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.tables import Table
from exactcert.impl.certificates.error_sets import from_matrix
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Source, SourceOptions
from exactcert.sources.tables.outcomes import BLANK, wrong_in
from exactcert.sources.tables.rows import (
    conflict,
    no_outcome,
    require_names,
    require_rows,
    row_numbers,
)
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

MOST_MERGED_CELLS = 1 << 30


def read_wide(table: Table, options: SourceOptions) -> Source:
    """A row per example and a column per model."""
    naming = table.find(options["example"])
    columns = _model_columns(table, {naming, *map(table.find, options.get("ignore", []))})
    examples = table.text(naming)
    outcomes = wrong_in(table, columns, options["ones"], options.get("threshold"))
    given = outcomes.max(axis=0) >= 0
    for row in np.flatnonzero(examples.is_in([table.names[naming]])).tolist():
        # A repeated header can look like outcomes, where a model is called 1.
        given[row] &= any(str(table.columns[c][row]).strip() != table.names[c] for c in columns)
    rows = require_rows(given)
    incomplete = given & (outcomes < 0).any(axis=0)
    if incomplete.any():
        row = int(incomplete.argmax())
        column = columns[int((outcomes[:, row] < 0).argmax())]
        hint = " (`ignore` leaves out a column that is not a model)"
        raise InputError(no_outcome(table, row, column) + hint)
    require_names(table, naming, examples, given)
    skipped = ~given & ~(examples.is_in([""]) & (outcomes == BLANK).all(axis=0))

    examples = examples.on(rows)
    wrong = (outcomes == 1).take(rows, axis=1)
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


def merged(parts: Mapping[str, Source]) -> Source:
    """Several such tables as one. They may divide the models, the examples, or both."""
    models = _numbered(part.hypotheses for part in parts.values())
    examples = _numbered(part.examples for part in parts.values())
    if len(models) * len(examples) > MOST_MERGED_CELLS:
        raise InputError(f"together the tables pass the limit of {MOST_MERGED_CELLS:,} cells")
    outcomes = np.full((len(models), len(examples)), BLANK, dtype=np.int8)
    for file, part in parts.items():
        place = np.ix_([models[m] for m in part.hypotheses], [examples[e] for e in part.examples])
        wrong = _as_matrix(part)
        if (conflicts := (outcomes[place] != BLANK) & (outcomes[place] != wrong)).any():
            model, example = np.argwhere(conflicts)[0].tolist()
            raise InputError(
                f"{file} and an earlier table give conflicting outcomes for model "
                f"{part.hypotheses[model]!r} on example {part.examples[example]!r}"
            )
        outcomes[place] = wrong
    if (outcomes == BLANK).any():
        model, example = np.argwhere(outcomes == BLANK)[0].tolist()
        raise InputError(
            f"no table has an outcome for model {list(models)[model]!r} "
            f"on example {list(examples)[example]!r}"
        )
    skipped = [f"{row} of {file}" for file, part in parts.items() for row in part.skipped_rows]
    errors = from_matrix(outcomes == 1)
    return listed_source(errors, list(models), list(examples), len(examples), skipped_rows=skipped)


def _numbered(lists: Iterable[Sequence[Name]]) -> dict[Name, int]:
    return {name: at for at, name in enumerate(dict.fromkeys(chain.from_iterable(lists)))}


def _as_matrix(source: Source) -> NDArray[np.bool_]:
    errors = source.errors.indexed()
    wrong = np.zeros((len(errors), errors.width), dtype=bool)
    wrong[errors.owners(), errors.points] = True
    return wrong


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
