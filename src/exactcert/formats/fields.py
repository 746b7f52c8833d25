"""Records as columns: which fields a user asks for, and how Python values become cells."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from exactcert.formats.name_lists import PADDING
from exactcert.spec.types.errors import InputError

Steps = tuple[str | int, ...]
"""The keys and positions that lead to a nested field."""

MOST_LEVELS_SHOWN = 3


@dataclass(frozen=True)
class Wanted:
    """The columns that a user has named. By them a header is told from a title."""

    names: Collection[str] = ()
    """Columns of names, in which the numbers 1.1 and 1.10 differ."""
    values: Collection[str] = ()
    ignored: Collection[str] = ()
    others: bool = True
    """Whether the remaining columns will be read too. If not, a reader may leave them blank."""
    is_preview: bool = False
    """Whether the first rows will do, with a column for each nested field."""

    @property
    def read(self) -> list[str]:
        """The columns of names and of values."""
        return [*self.names, *self.values]


def folded(name: str) -> str:
    """The form in which the names of columns are compared."""
    return name.strip(PADDING).casefold()


def steps_to(record: object, name: str) -> Steps | None:
    """Where `a.b` or `a.0` leads. A key that has the dot in it comes before a nested field."""
    if isinstance(record, list):
        record = dict(enumerate(record))
    if not isinstance(record, Mapping):
        return None
    name = name.strip(PADDING)
    if name in record:
        return (name,)
    if alike := [key for key in record if folded(str(key)) == folded(name)]:
        if len(alike) > 1:
            raise InputError(f"{len(alike)} fields are named {name!r}")
        return (alike[0],)
    for key, inner in record.items():
        start = f"{key}."
        if folded(name[: len(start)]) == folded(start):
            rest = steps_to(inner, name[len(start) :])
            if rest is not None:
                return (key, *rest)
    return None


def dotted(steps: Steps) -> str:
    """The name of the field's column."""
    return ".".join(map(str, steps))


def from_records(records: Sequence[Any], wanted: Wanted, rows: Sequence[int]) -> list[pl.Series]:
    """A column for each key, and for each nested field that is wanted. `rows` number the records."""
    if wanted.is_preview:
        records = [_flattened(record, MOST_LEVELS_SHOWN) for record in records]
    found = (_first_steps_to(records, name) for name in wanted.read)
    read = [steps for steps in found if steps is not None]
    keys = dict.fromkeys(key for record in records for key in record)
    columns = []
    for steps in dict.fromkeys([*((key,) for key in keys), *read]):
        if steps in read:
            column = as_column(_cells(records, steps), dotted(steps), rows)
        elif wanted.others:
            column = as_column(list(map(_as_a_whole, _cells(records, steps))), dotted(steps), rows)
        else:
            column = blank(dotted(steps), len(records))
        columns.append(column)
    return columns


def blank(name: str, height: int) -> pl.Series:
    """A column with no values, which takes no memory."""
    return pl.Series(name, dtype=pl.Null).clear(height)


def as_column(cells: list[Any], name: str, rows: Sequence[int]) -> pl.Series:
    """The cells as text, or as lists of text. Beside a list, one value is a list of one."""

    def text(cell: object, row: int) -> str | None:
        if isinstance(cell, list | dict):
            raise InputError(f"row {row}: {name!r} holds a record or a list of lists, not a value")
        if isinstance(cell, bool):
            return "true" if cell else "false"
        return None if cell is None else str(cell)

    def texts(cell: object, row: int) -> list[str | None] | None:
        if isinstance(cell, list):
            return [text(entry, row) for entry in cell]
        return None if cell is None else [text(cell, row)]

    kinds = set(map(type, cells))
    try:
        if kinds <= {str, type(None)}:
            return pl.Series(name, cells, dtype=pl.String)
        if list in kinds:
            return pl.Series(name, list(map(texts, cells, rows)), dtype=pl.List(pl.String))
        return pl.Series(name, list(map(text, cells, rows)), dtype=pl.String)
    except UnicodeEncodeError:
        raise InputError(f"{name!r} holds half of a surrogate pair, which is not text") from None


def _first_steps_to(records: Sequence[Any], name: str) -> Steps | None:
    return next(filter(None, (steps_to(record, name) for record in records)), None)


def _cells(records: Sequence[Any], steps: Steps) -> list[Any]:
    cells = list(records)
    for step in steps:
        if isinstance(step, int):
            cells = [c[step] if isinstance(c, list) and step < len(c) else None for c in cells]
        else:
            cells = [c.get(step) if isinstance(c, dict) else None for c in cells]
    return cells


def _as_a_whole(cell: object) -> object:
    """A column that nobody named may hold anything, so its records become text."""
    parts = cell if isinstance(cell, list) else [cell]
    is_nested = any(isinstance(part, list | dict) for part in parts)
    return json.dumps(cell, default=str) if is_nested else cell


def _flattened(record: dict[str, Any], levels: int) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, cell in record.items():
        if isinstance(cell, dict) and levels > 1:
            inner = _flattened(cell, levels - 1)
            flat |= {f"{key}.{name}": value for name, value in inner.items()}
        else:
            flat[key] = cell
    return flat
