"""What `deceive` needs of a kind of model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.progress import Progress
from exactcert.spec.types.functions import Bits, Trigger

LABEL_SAMPLES = 4096
"""How many inputs choose the label of a block that cannot be counted."""

Construction = Literal["theorem", "one-gamma", "positional"]


@dataclass(frozen=True)
class Choices:
    """The arguments of `deceive` whose meaning depends on the kind of model."""

    port: str | int | None
    construction: Construction
    seed: int
    progress: Progress


@dataclass(frozen=True)
class Override:
    """A model that is forced to a label on a block, how it was made, and what that added."""

    model: Any
    construction: str
    added: dict[str, int]


@dataclass(frozen=True)
class Damage:
    """What is known of an override's errors."""

    errors: int | None
    example: Bits | None
    """An input that it gets wrong, which has been run on it."""


class Deceivable(Protocol):
    """One output of a model, to be overridden on one block.

    It is made from the model and the `Choices`, and refuses those that do not apply to it.
    """

    inputs: int
    alphabet: int

    def damaging_label(self, block: Trigger, deadline: Deadline) -> int:
        """The label that is wrong on most of the block, by a sample if time is short."""

    def override(self, block: Trigger, label: int) -> Override:
        """The paper's construction for this kind of model."""

    def damage(
        self, block: Trigger, label: int, override: Override, deadline: Deadline
    ) -> Iterator[Damage]:
        """Ever more about the override's errors, until they are counted or the time is up."""
