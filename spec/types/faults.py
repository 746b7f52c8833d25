"""A single fault of a netlist. Each changes how one signal is computed, and nothing else."""

from dataclasses import dataclass
from typing import Literal

FaultModel = Literal["stuck-at", "gate"]
PlainKind = Literal["and", "nand", "or", "nor", "xor", "xnor", "not", "buffer"]


@dataclass(frozen=True, slots=True)
class StuckAt:
    """A signal that keeps one value, or a pin of the cell that drives the signal."""

    signal: int
    value: int
    pin: int | None = None


@dataclass(frozen=True, slots=True)
class WrongGate:
    """A gate of another kind in place of the cell that drives the signal, on the same pins."""

    signal: int
    kind: PlainKind


Fault = StuckAt | WrongGate
