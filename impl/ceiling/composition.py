"""The laboratory's tasks on arrays. Both are products in a group: PARITY is the group of two."""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from exactcert.impl.runtime.arrays import Indices


@dataclass(frozen=True)
class Task:
    """Multiply a row of permutations of this many letters."""

    letters: int
    scattered: bool = False
    """The factors stand anywhere among the slots, as the ones of a weight slice do."""

    @cached_property
    def table(self) -> Indices:
        """table[a, b] is a ∘ b, with elements numbered in dictionary order."""
        elements = np.array(list(permutations(range(self.letters))))
        products = elements[:, elements]
        # Read as numbers in base `letters`, the elements rise.
        place_values = self.letters ** np.arange(self.letters)[::-1]
        return np.asarray(np.searchsorted(elements @ place_values, products @ place_values))

    @property
    def classes(self) -> int:
        """The order of the group."""
        return len(self.table)

    def products(self, rows: Indices) -> Indices:
        """By a balanced tree, with the identity as padding."""
        while rows.shape[1] > 1:
            rows = np.pad(rows, ((0, 0), (0, rows.shape[1] % 2)))
            rows = self.table[rows[:, ::2], rows[:, 1::2]]
        return rows[:, 0]

    def instances(
        self, length: int, count: int, slots: int, generator: np.random.Generator
    ) -> Indices:
        """Rows of `length` uniform elements other than the identity, which fills the other slots."""
        factors = generator.integers(1, self.classes, size=(count, length))
        rows = np.pad(factors, ((0, 0), (0, slots - length)))
        return generator.permuted(rows, axis=1) if self.scattered else rows


TASKS = {"parity": Task(2, scattered=True), "s3": Task(3), "s5": Task(5)}
