"""Random changes to rows of a grid. Large ones make unusual inputs, and small ones are mutations.

Models learn from typical inputs, and code breaks at its limits. So an edit picks some columns, and
pushes them to the ends of their ranges, or makes them repeat other columns.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from exactcert.impl.audit.decisions import Flags
from exactcert.impl.audit.grids import Rows
from exactcert.impl.runtime.arrays import Floats, Indices

ONE_MORE_COLUMN = 0.25
"""The chance that a mutation changes a further column, and again after each."""

IN_BOTH_HALVES = 0.3
"""The chance that it changes the same places of both halves, which are often two operands."""

EXCHANGED = 0.3
"""The chance that it only exchanges two values. That keeps a count, and so follows a boundary."""

Fill = Callable[[Rows, Indices, Generator], Rows]
"""From rows and the size of each column's range, a new value within that range for each entry."""


def lowest(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """The start of each range."""
    return np.zeros_like(rows)


def highest(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """The end of each range."""
    return np.zeros_like(rows) + (sizes - 1)


def either_end(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """One end or the other, column by column."""
    return generator.integers(2, size=rows.shape) * (sizes - 1)


def one_value(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """One of the row's own values throughout."""
    columns = generator.integers(len(sizes), size=(len(rows), 1))
    return np.asarray(np.take_along_axis(rows, columns, axis=1) % sizes)


def repeated(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """The row's first few columns again and again. They are often a half or a third of it."""
    width = len(sizes)
    even = np.maximum(1, width // generator.integers(2, 4, size=len(rows)))
    uneven = _on_every_scale(np.full(len(rows), width), generator)
    periods = np.where(generator.integers(4, size=len(rows)), even, uneven)
    return np.asarray(np.take_along_axis(rows, np.arange(width) % periods[:, None], axis=1) % sizes)


def reflected(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """As `repeated`, but counted from the other end of each range."""
    return sizes - 1 - repeated(rows, sizes, generator)


def another_value(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """Any value but the present one, if there is another."""
    others = generator.integers(np.maximum(1, sizes - 1), size=rows.shape)
    return np.asarray(np.minimum(others + (others >= rows), sizes - 1))


def a_step_away(rows: Rows, sizes: Indices, generator: Generator) -> Rows:
    """Up or down, by a step that is as often small as large."""
    goes_up = (generator.integers(2, size=rows.shape) == 1) | (rows == 0)
    goes_up &= rows < sizes - 1
    room = np.where(goes_up, sizes - 1 - rows, rows)
    steps = np.minimum(_on_every_scale(room, generator), room)
    return np.asarray(rows + np.where(goes_up, steps, -steps))


UNUSUAL: Sequence[Fill] = (lowest, highest, either_end, one_value, repeated, reflected)
NEARBY: Sequence[Fill] = (
    another_value,
    another_value,
    a_step_away,
    a_step_away,
    either_end,
    one_value,
)


def corners(sizes: Indices) -> Rows:
    """Rows that stay at or beside one end, or in the middle, and rows that go from end to end."""
    columns, top = np.arange(len(sizes)), sizes - 1
    at_the_top = [
        columns % 2 == 1,
        columns % 2 == 0,
        2 * columns < len(sizes),
        2 * columns >= len(sizes),
    ]
    level = [0 * top, top, np.minimum(1, top), np.maximum(0, top - 1), sizes // 2]
    return np.array([*level, *(flags * top for flags in at_the_top)])


def unusual(sizes: Indices, count: int, generator: Generator) -> Rows:
    """Uniform rows, each after up to three edits of any share of its columns."""
    rows = generator.integers(sizes, size=(count, len(sizes)))
    for edited_rows in (count, count // 2, count // 4):
        part = rows[:edited_rows]
        chosen = _some_columns(generator.random(edited_rows) ** 0.5, len(sizes), generator)
        part[:] = _edited(part, sizes, chosen, UNUSUAL, generator)
    return rows


def mutated(parents: Rows, sizes: Indices, generator: Generator) -> Rows:
    """Each row with a column or a few changed, or with two exchanged."""
    count, width = parents.shape
    more_columns = generator.geometric(1 - ONE_MORE_COLUMN, count) - 1
    chosen = _some_columns(more_columns / width, width, generator)
    chosen[np.arange(count), generator.integers(width, size=count)] = True
    in_both_halves = generator.random((count, 1)) < IN_BOTH_HALVES
    chosen |= in_both_halves & np.roll(chosen, width // 2, axis=1)
    changed = _edited(parents, sizes, chosen, NEARBY, generator)
    is_exchanged = generator.random((count, 1)) < EXCHANGED
    return np.where(is_exchanged, _exchanged(parents, generator) % sizes, changed)


def _exchanged(rows: Rows, generator: Generator) -> Rows:
    places = np.arange(len(rows))
    one, other = generator.integers(rows.shape[1], size=(2, len(rows)))
    exchanged = rows.copy()
    exchanged[places, one], exchanged[places, other] = rows[places, other], rows[places, one]
    return exchanged


def _some_columns(shares: Floats, width: int, generator: Generator) -> Flags:
    """For each share, about so many of the columns: scattered, or side by side."""
    count = len(shares)
    scattered = generator.random((count, width))
    starts = generator.integers(width, size=(count, 1))
    side_by_side = (np.arange(width) - starts) % width / width
    is_scattered = generator.integers(2, size=(count, 1))
    return np.asarray(np.where(is_scattered, scattered, side_by_side) < shares[:, None])


def _edited(
    rows: Rows, sizes: Indices, chosen: Flags, fills: Sequence[Fill], generator: Generator
) -> Rows:
    """The rows, with the chosen columns of each from one of the fills."""
    edited = rows.copy()
    kinds = generator.integers(len(fills), size=len(rows))
    for kind, fill in enumerate(fills):
        places = np.flatnonzero(kinds == kind)
        edited[places] = np.where(
            chosen[places], fill(rows[places], sizes, generator), rows[places]
        )
    return edited


def _on_every_scale(limits: Indices, generator: Generator) -> Indices:
    """Numbers from 1 to below each limit, whose logarithms are uniform."""
    return np.asarray(np.maximum(1, limits) ** generator.random(limits.shape)).astype(np.int64)
