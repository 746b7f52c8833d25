"""What `deceive` returns."""

from dataclasses import dataclass, field

from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit

LABEL_SAMPLES = 4096
"""How many inputs choose the label of a block that cannot be counted."""


@dataclass(frozen=True)
class Deceiver:
    trigger: str | None
    """None, like the rest, if the test vectors cover the domain."""
    label: int | None = None
    counterexample: str | None = None
    errors: int | None = None
    """None if the block could not be counted."""
    added: dict[str, int] | None = None
    construction: str | None = None
    largest: bool | None = None
    """With test vectors: whether no larger block avoids them, for certain."""
    model: Circuit | Transformer | None = field(default=None, repr=False)
