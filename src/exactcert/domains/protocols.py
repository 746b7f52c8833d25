"""What an audit needs to know of a set of inputs."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.loop import Example
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.certificates import Name

SLOW_MODELS_BATCH = 32
"""Text and images go to large models, whose memory a larger batch could exhaust."""


@dataclass(frozen=True)
class Shape:
    """Rows of numbers: how many in each, and how many values each may take. None is unknown."""

    width: int | None = None
    alphabet: int | None = None


@runtime_checkable
class Domain(Protocol):
    """Numbered inputs. A subclass needs `size`, `description` and `at`, and inherits the rest."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many inputs there are."""

    @property
    @abstractmethod
    def description(self) -> str:
        """What a result calls the domain. With the digest, it tells it from every other."""

    @abstractmethod
    def at(self, points: Indices) -> Batch:
        """The inputs with those rising numbers."""

    @property
    def is_whole(self) -> bool:
        """Whether a model that is right on all of it may be called exact."""
        return True

    @property
    def shape(self) -> Shape:
        """What is known of its inputs, if they are rows of numbers."""
        return Shape()

    @property
    def batch_size(self) -> int:
        """How many inputs to run at once, unless the user says otherwise."""
        return SLOW_MODELS_BATCH

    @property
    def values_an_input(self) -> int:
        """Roughly how many numbers an input takes in memory."""
        return self.shape.width or 1

    def batch(self, start: int, stop: int) -> Batch:
        """The inputs from `start` up to `stop`."""
        return self.at(np.arange(start, stop))

    def draw(self, generator: np.random.Generator, count: int) -> Batch:
        """Independent uniform inputs."""
        return self.at(generator.integers(self.size, size=count))

    def holds(self, batch: Batch) -> bool:
        """False if some of these inputs, which a user made, are seen not to belong."""
        return True

    def examples(self, batch: Batch) -> list[Example]:
        """What a result calls each input of the batch."""
        assert batch.points is not None
        return list(batch.points.tolist())

    def names(self) -> Sequence[Name]:
        """What a certificate calls each input."""
        return range(self.size)

    def digest(self) -> str | None:
        """A hash of the inputs, unless the description alone fixes them."""
        return None
