"""Independent draws from a domain. However many there are, they never show a model exact."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from exactcert.domains.protocols import Domain, Shape
from exactcert.domains.rows import widened
from exactcert.impl.audit.batches import Batch, joined
from exactcert.impl.audit.loop import Example
from exactcert.impl.runtime.arrays import Indices, distinct
from exactcert.spec.types.errors import InputError

Sampler = Callable[[np.random.Generator, int], ArrayLike]
"""Given a generator and a count, it draws so many rows."""


@dataclass(frozen=True)
class Sample(Domain):
    """Uniform draws, or a user's. They are made in fixed blocks, so any part can be made alone."""

    population: Domain
    draws: int
    seed: int
    sampler: Sampler | None = None

    def __post_init__(self) -> None:
        if self.sampler is not None and self.population.shape.width is None:
            raise InputError("a `sampler` draws rows of numbers, and this domain is a dataset")

    @property
    def size(self) -> int:
        """How many draws there are."""
        return self.draws

    @property
    def is_whole(self) -> bool:
        """Never."""
        return False

    @property
    def description(self) -> str:
        """That of the population."""
        return self.population.description

    @property
    def shape(self) -> Shape:
        """That of the population."""
        return self.population.shape

    @property
    def batch_size(self) -> int:
        """That of the population, which is also the size of a block."""
        return self.population.batch_size

    def at(self, points: Indices) -> Batch:
        """The draws at these rising positions."""
        blocks, places = np.divmod(points, self.batch_size)
        parts = np.split(places, np.flatnonzero(np.diff(blocks)) + 1)
        drawn = map(self._block, distinct(blocks).tolist() or [0])
        return joined([block.take(part) for block, part in zip(drawn, parts, strict=True)])

    def examples(self, batch: Batch) -> list[Example]:
        """As the population calls them."""
        return self.population.examples(batch)

    def _block(self, block: int) -> Batch:
        generator = np.random.default_rng([self.seed, block])
        if self.sampler is None:
            return self.population.draw(generator, self.batch_size)
        rows = widened(np.asarray(self.sampler(generator, self.batch_size)))
        wanted = self.batch_size, self.shape.width
        if rows.shape != wanted:
            raise InputError(f"the sampler gave shape {rows.shape} when asked for {wanted}")
        if not self.population.holds(Batch(rows)):
            raise InputError("the sampler gave a row outside the domain")
        return Batch(rows)
