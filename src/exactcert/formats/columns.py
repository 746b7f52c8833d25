"""A column of text, held as codes so that each distinct cell is looked at once."""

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
        """The cells, none of them null, as codes."""
        values = cells.unique(maintain_order=True)
        return cls(values, cells.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32))

    def is_in(self, values: list[str]) -> NDArray[np.bool_]:
        """For each row, whether its cell is one of the values."""
        found: NDArray[np.bool_] = self.values.is_in(values).to_numpy()[self.codes]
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
