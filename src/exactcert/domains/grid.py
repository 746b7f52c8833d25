"""All rows whose columns lie in given ranges."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from exactcert.domains.protocols import Domain, Shape
from exactcert.domains.rows import RowDomain
from exactcert.formats.bits import as_text
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.grids import Grid
from exactcert.impl.runtime.arrays import Indices
from exactcert.names import LazyNames
from exactcert.spec.types.errors import InputError

MOST_COLUMNS = 1_000_000

_BITS = re.compile(r"bits:([0-9]{1,18})")
_FACTOR = re.compile(r"\s*([0-9]{1,19})(?:\^([0-9]{1,5}))?\s*")


class GridDomain(Grid, RowDomain):
    """A product of ranges."""

    @cached_property
    def shape(self) -> Shape:
        """The alphabet is the longest range."""
        return Shape(self.width, max(self.sizes, default=2))

    @property
    def is_bits(self) -> bool:
        """Whether every column is a bit."""
        return set(self.sizes) <= {2}

    @property
    def description(self) -> str:
        """As the command line writes it."""
        return f"bits:{self.width}" if self.is_bits else "x".join(map(str, self.sizes))

    def at(self, points: Indices) -> Batch:
        """The rows with those numbers."""
        return Batch(self.rows_at(points), points)

    def batch(self, start: int, stop: int) -> Batch:
        """Consecutive rows, which are quicker to make."""
        return Batch(self.rows(start, stop), np.arange(start, stop))

    def draw(self, generator: np.random.Generator, count: int) -> Batch:
        """Each column on its own, since the rows may be too many to number."""
        rows = generator.integers(self.sizes, size=(count, self.width))
        return Batch(rows, self.points_of(rows))

    def holds(self, batch: Batch) -> bool:
        """Whether every entry is a whole number within its range."""
        rows = batch.inputs
        return bool(((rows >= 0) & (rows < self.sizes) & (rows % 1 == 0)).all())

    def names(self) -> Sequence[str]:
        """Bit strings, or numbers with commas between them."""
        are_bits = max(self.sizes, default=2) <= 2

        def name_of(point: int) -> str:
            return as_text(self.rows_at(np.array([point]))[0], with_commas=not are_bits)

        def position_of(name: str) -> int:
            digits = list(map(int, name if are_bits else name.split(",")))
            return int(np.ravel_multi_index(digits, self.sizes))

        return LazyNames(self.size, self.description, name_of, position_of)


def bits(n: int) -> GridDomain:
    """All 2^n rows of n bits."""
    if not 0 <= n <= MOST_COLUMNS:
        raise InputError(f"a domain has at most {MOST_COLUMNS:,} columns")
    return GridDomain((2,) * n)


def ranges(*sizes: int) -> GridDomain:
    """All rows whose column i is in range(sizes[i])."""
    are_sizes = all(1 <= size < 2**63 and size == int(size) for size in sizes)
    if not 0 < len(sizes) <= MOST_COLUMNS or not are_sizes:
        raise InputError(f"a domain has 1 to {MOST_COLUMNS:,} ranges, each of 1 to 2^63 − 1 values")
    return GridDomain(tuple(map(int, sizes)))


def recognise(given: Any, wanted: Shape) -> Domain | None:
    """`bits:N`, or ranges as in `113x113` and `26^4`."""
    if not isinstance(given, str):
        return None
    text = given.strip().lower()
    if count := _BITS.fullmatch(text):
        return bits(int(count[1]))
    matches = [_FACTOR.fullmatch(factor) for factor in re.split("[x×*]", text)]
    if not all(matches):
        return None
    powers = [(int(match[1]), int(match[2] or 1)) for match in matches if match]
    return _of_powers(text, powers, wanted)


def _of_powers(text: str, powers: list[tuple[int, int]], wanted: Shape) -> GridDomain:
    """b^k is k columns of b values, or one column of b^k. Only the models can say which."""
    columns = sum(exponent for _, exponent in powers)
    if columns > MOST_COLUMNS:
        raise InputError(f"a domain has at most {MOST_COLUMNS:,} columns")
    repeated = [base for base, exponent in powers for _ in range(exponent)]
    can_be_raised = all(exponent < 63 and base**exponent < 2**63 for base, exponent in powers)
    if not can_be_raised or columns in (len(powers), wanted.width):
        return ranges(*repeated)
    raised = ranges(*(base**exponent for base, exponent in powers))
    if wanted.width == len(powers):
        return raised
    # A lone 26^4 is the usual way to write words, but a power of 2 or 10 is as often one number.
    is_a_set_of_words = len(powers) == 1 and powers[0][0] not in (2, 10)
    if is_a_set_of_words or wanted.width is not None:
        return ranges(*repeated)
    raise InputError(
        f"`domain` {text} has two readings: write {raised.description} for whole numbers, "
        f"or {ranges(*repeated).description} for their {columns} digits"
    )
