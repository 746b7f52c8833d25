"""DataFrames, whether a user's own or read from Parquet, as columns."""

from typing import Any

import numpy as np
import polars as pl

from exactcert.formats.fields import Wanted, as_column, dotted, folded, from_records, steps_to
from exactcert.spec.types.errors import InputError

ROW_NAMES = "index"
"""The column that holds a frame's row labels, as in pandas' `reset_index`."""


def from_frame(frame: Any, wanted: Wanted) -> list[pl.Series]:
    """The columns of a pandas or Polars frame, or of any other that speaks Arrow."""
    if hasattr(frame, "iloc") and hasattr(frame, "to_numpy"):
        return _from_pandas(frame, wanted)
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(f"expected a pandas or Polars DataFrame, not {type(frame).__name__}")
    columns = [
        column.arr.to_list() if column.dtype == pl.Array else column
        for column in pl.DataFrame(frame).get_columns()
    ]
    return columns + _nested_fields(columns, wanted)


def _nested_fields(columns: list[pl.Series], wanted: Wanted) -> list[pl.Series]:
    """A column for each wanted `a.b` or `a.0`."""
    by_name = {column.name: column for column in columns}
    outline = {column.name: _outline(column) for column in columns}
    if wanted.is_preview:
        structs = (column for column in columns if column.dtype == pl.Struct)
        names = [f"{column.name}.{field}" for column in structs for field in column.struct.fields]
    else:
        names = [name for name in wanted.read if "." in name]
    fields = []
    for name in names:
        steps = steps_to(outline, name) or ()
        if len(steps) > 1:
            column = by_name[str(steps[0])]
            for step in steps[1:]:
                column = _inside(column, step)
            fields.append(column.alias(dotted(steps)))
    return fields


def _inside(column: pl.Series, step: str | int) -> pl.Series:
    if isinstance(step, int):
        return column.list.get(step, null_on_oob=True)
    return column.struct.field(step)


def _outline(column: pl.Series) -> object:
    """A record with every field that a cell of the column can have."""
    if column.dtype == pl.Struct:
        return {field.name: _outline(field) for field in column.struct.unnest()}
    if column.dtype == pl.List:
        longest = column.list.len().max()
        return [_outline(column.explode())] * (longest if isinstance(longest, int) else 0)
    return None


def _from_pandas(frame: Any, wanted: Wanted) -> list[pl.Series]:
    """Polars' own conversion needs PyArrow, and refuses columns of mixed types."""
    labelled = [(_label(label), cells) for label, cells in frame.items()]
    taken, asked = {folded(name) for name, _ in labelled}, set(map(folded, wanted.read))
    for level, label in enumerate(frame.index.names):
        name = ROW_NAMES if label is None else str(label)
        says_something = label is not None or frame.index.dtype.kind not in "iu"
        is_needed = folded(name) in asked or (wanted.is_preview and says_something)
        if is_needed and folded(name) not in taken:
            labelled.append((name, frame.index.get_level_values(level).to_series()))
    return [column for name, cells in labelled for column in _converted(name, cells, wanted)]


def _label(label: object) -> str:
    return dotted(label).rstrip(".") if isinstance(label, tuple) else str(label)


def _converted(name: str, cells: Any, wanted: Wanted) -> list[pl.Series]:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return [pl.Series(name, cells.to_numpy(), nan_to_null=True)]
    values = cells.astype(object).where(cells.notna(), None).tolist()
    rows = range(1, len(values) + 1)
    if set(map(type, values)) <= {str, type(None)}:
        return [as_column(values, name, rows)]
    records = [{name: _in_python(value)} for value in values]
    return from_records(records, wanted, rows)


def _in_python(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple | set | frozenset) else value
