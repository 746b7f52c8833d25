"""The paper's test sets for addition: `held-out` and `targeted`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactcert.domains.protocols import Domain, Shape
from exactcert.domains.rows import RowDomain
from exactcert.impl.audit.batches import Batch
from exactcert.impl.recogniser.held_out import HeldOut
from exactcert.impl.runtime.arrays import Indices
from exactcert.names import LazyNames
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import MOST_BITS


class HeldOutDomain(HeldOut, RowDomain):
    """Each held-out pair of operands, with its true sum and near misses."""

    @property
    def shape(self) -> Shape:
        """The bits of a, b and z."""
        return Shape(self.width, 2)

    @property
    def description(self) -> str:
        """As the command line writes it."""
        return "targeted" if self.targeted else "held-out"

    def at(self, points: Indices) -> Batch:
        """The examples with those numbers."""
        return Batch(self.rows_at(points), points)

    def names(self) -> Sequence[str]:
        """Bit strings."""

        def name_of(point: int) -> str:
            return f"{self.points(np.array([point]))[0]:0{self.width}b}"

        def position_of(name: str) -> int:
            pair = int(name[: 2 * self.bits], 2)
            first = int(np.searchsorted(self.pairs, pair)) * len(self.flips)
            nearby = range(first, min(first + len(self.flips), self.size))
            return first + list(map(name_of, nearby)).index(name)

        return LazyNames(self.size, self.description, name_of, position_of)


def recognise(given: Any, wanted: Shape) -> Domain | None:
    """Either name, for models that have the inputs of `addition:N`."""
    name = given.strip().lower() if isinstance(given, str) else None
    if name not in ("held-out", "targeted"):
        return None
    bits, extra = divmod(wanted.width or 0, 3)
    if extra != 1 or not 1 <= bits <= MOST_BITS:
        raise InputError(f'`domain="{name}"` is for addition:N, with N up to {MOST_BITS}')
    return HeldOutDomain(bits, targeted=name == "targeted")
