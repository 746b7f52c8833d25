"""A function on a finite domain is its table: the keys are the domain."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

Point = TypeVar("Point", bound=Hashable)
Label = TypeVar("Label", bound=Hashable)

Bits = tuple[int, ...]
"""An input of a Boolean function, x1 first."""

TruthTable = Mapping[Bits, int]

Trigger = tuple[int | None, ...]
"""The paper's (I, π): the bit required of each input, or None where it is free."""
