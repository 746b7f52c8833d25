"""Columns as codes, so that each distinct cell is looked at once, and columns end to end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Indices


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its distinct values, in order of appearance, and each row's position in them."""

    values: pl.Series
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: pl.Series) -> "Coded":
        """The cells as codes. They are texts, numbers or truth values."""
        if cells.dtype == pl.String:
            cells = cells.fill_null("")
            values = cells.unique(maintain_order=True)
            return cls(
                values, cells.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)
            )
        keys = cells.to_physical()
        first = keys.arg_unique()
        positions = np.arange(len(first), dtype=np.int32)
        if not _are_small_counts(keys):
            codes = keys.replace_strict(keys.gather(first), positions, return_dtype=pl.Int32)
            return cls(cells.gather(first), codes.to_numpy())
        # Null gets the last place of the table.
        places = keys.cast(pl.Int32).fill_null(-1).to_numpy()
        code_at = np.empty(places.max() + 2, dtype=np.int32)
        code_at[places[first.to_numpy()]] = positions
        return cls(cells.gather(first), code_at[places])

    def is_in(self, values: list[str]) -> NDArray[np.bool_]:
        """For each row, whether its cell is one of the values."""
        is_one = self.values.is_in(values).to_numpy()
        found: NDArray[np.bool_] = (
            is_one[self.codes] if is_one.any() else np.zeros(len(self.codes), dtype=bool)
        )
        return found

    def on(self, rows: Indices) -> "Coded":
        """The column on those rising rows only, without the values that no longer occur."""
        if len(rows) == len(self.codes):
            return self
        codes = self.codes[rows]
        occurs = np.bincount(codes, minlength=len(self.values)) > 0
        return Coded(self.values.filter(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[codes])

    def at(self, row: int | np.integer) -> str:
        """The cell of one row."""
        return str(self.values[int(self.codes[row])])


def _are_small_counts(keys: pl.Series) -> bool:
    """Whether the keys can index a table that is no longer than they are."""
    if not (keys.dtype.is_integer() or keys.dtype == pl.Boolean) or keys.count() == 0:
        return False
    least, most = keys.to_frame("key").select(least=pl.min("key"), most=pl.max("key")).row(0)
    return bool(least >= 0 and most <= len(keys))


def end_to_end(parts: Sequence[pl.Series]) -> pl.Series:
    """One column. If the parts differ in type it holds text, and lists if any part does."""
    kinds = {part.dtype for part in parts if part.dtype != pl.Null} or {pl.Null()}
    if len(kinds) == 1:
        kind = kinds.pop()
        return pl.concat([part.cast(kind) for part in parts])
    if any(isinstance(kind, pl.List) for kind in kinds):
        return pl.concat(map(_as_lists, parts))
    return pl.concat([part.cast(pl.String) for part in parts])


def _as_lists(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.List):
        return cells.cast(pl.List(pl.String))
    texts = pl.lit(cells.cast(pl.String))
    return pl.select(pl.when(texts.is_not_null()).then(pl.concat_list(texts))).to_series()
