"""The paper's two test sets for a recogniser (appendix D.2.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exactcert.impl.audit.grids import Rows
from exactcert.impl.recogniser.adder import bits_of, split_pairs, true_sums
from exactcert.impl.runtime.arrays import Indices

TARGETED_BITS = 3


@dataclass(frozen=True)
class HeldOut:
    """For each held-out pair of operands, the true sum and one-bit flips of it."""

    bits: int
    targeted: bool = False
    """Only the three highest bits are flipped: Q_tgt."""

    @cached_property
    def pairs(self) -> Indices:
        """The held-out pairs, rising."""
        _, _, held_out = split_pairs(self.bits)
        return np.sort(held_out)

    @cached_property
    def flips(self) -> Indices:
        """The masks that are applied to each true sum, rising from 0."""
        places = np.arange(self.bits + 1)
        flipped = places[-TARGETED_BITS:] if self.targeted else places
        return np.append(0, 1 << flipped)

    @property
    def size(self) -> int:
        """How many examples there are."""
        return len(self.pairs) * len(self.flips)

    @property
    def width(self) -> int:
        """The bits of a, b and z together."""
        return 3 * self.bits + 1

    def points(self, chosen: Indices | None = None) -> Indices:
        """Where the chosen examples, or all of them, stand in the whole domain."""
        chosen = np.arange(self.size) if chosen is None else chosen
        places, flips = np.divmod(chosen, len(self.flips))
        pairs = self.pairs[places]
        proposed = true_sums(pairs, self.bits) ^ self.flips[flips]
        return whole_points(pairs, proposed, self.bits)

    def rows_at(self, points: Indices) -> Rows:
        """The bits of the examples with those numbers."""
        return np.asarray(bits_of(self.points(points), self.width), dtype=np.int64)


def whole_points(pairs: Indices, sums: Indices, bits: int) -> Indices:
    """The number in the whole domain of each (a, b, z)."""
    return (pairs << (bits + 1)) | sums
