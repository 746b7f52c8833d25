"""Domains whose inputs are rows of numbers, and the one whose rows a user lists."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.domains.protocols import Domain, Shape
from exactcert.formats.bits import as_text, read_inputs
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.grids import Rows
from exactcert.impl.audit.loop import Example
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

MOST_BATCH_ROWS, MOST_BATCH_VALUES = 1 << 12, 1 << 20
TEXT_SUFFIXES = (".txt", ".csv", ".tsv")


class RowDomain(Domain):
    """An input is a row of numbers, and stands for itself in a result."""

    @property
    def batch_size(self) -> int:
        """As many rows as fit in the cache."""
        return min(MOST_BATCH_ROWS, max(1, MOST_BATCH_VALUES // self.values_an_input))

    def examples(self, batch: Batch) -> list[Example]:
        """Bit strings in a domain of bits, and otherwise lists of numbers."""
        rows = batch.inputs.tolist()
        return list(map(as_text, rows) if self.shape.alphabet in (1, 2) else rows)


@dataclass(frozen=True, eq=False)
class GivenRows(RowDomain):
    """The rows of a table."""

    table: Rows

    def __post_init__(self) -> None:
        table = self.table
        if table.dtype.kind == "f" and not np.isfinite([table.min(), table.max()]).all():
            raise InputError("the domain holds NaN or infinity")

    @property
    def size(self) -> int:
        """How many rows there are."""
        return len(self.table)

    @property
    def description(self) -> str:
        """Their number; the digest tells them from others."""
        return f"{self.size} given rows"

    @cached_property
    def shape(self) -> Shape:
        """The alphabet is the least k with every entry in range(k), if there is one."""
        is_whole = self.table.dtype.kind != "f" or not (self.table % 1).any()
        has_alphabet = is_whole and self.table.min() >= 0
        return Shape(self.table.shape[1], int(self.table.max()) + 1 if has_alphabet else None)

    def at(self, points: Indices) -> Batch:
        """The rows at those positions."""
        return Batch(widened(self.table[points]), points)

    def digest(self) -> str:
        """A hash of the table's bytes."""
        return hashlib.sha256(np.ascontiguousarray(self.table).data).hexdigest()


def widened(rows: Rows) -> Rows:
    """Integers as int64, so that a model's own arithmetic does not wrap around."""
    return rows.astype(np.int64, copy=False) if np.can_cast(rows.dtype, np.int64) else rows


def recognise(given: Any, wanted: Shape) -> Domain | None:
    """A text file with a row a line, or a 2-D array of numbers."""
    if isinstance(given, np.ndarray):
        is_a_table = given.ndim == 2 and given.size > 0 and given.dtype.kind in "biuf"
        return GivenRows(given) if is_a_table else None
    if isinstance(given, str | os.PathLike) and Path(given).suffix.lower() in TEXT_SUFFIXES:
        return GivenRows(read_inputs(given, wanted.width, wanted.alphabet))
    return None
