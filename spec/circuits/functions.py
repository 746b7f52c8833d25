"""Circuits for the named Boolean functions."""

from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.overrides import literals
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Bits


def at_least(n: int, count: int) -> Circuit:
    """Th_{≥θ}: one gate that fires when at least `count` inputs are 1."""
    draft = Draft(n)
    return draft.circuit(draft.threshold(range(n), [1] * n, count))


def any_of(n: int) -> Circuit:
    """OR, as a threshold gate."""
    return at_least(n, 1)


def all_of(n: int) -> Circuit:
    """AND, as a threshold gate."""
    return at_least(n, n)


def majority(n: int) -> Circuit:
    """At least half: θ = ⌈n/2⌉."""
    return at_least(n, (n + 1) // 2)


def zero(n: int) -> Circuit:
    """The constant 0, as a threshold gate that reads nothing."""
    draft = Draft(n)
    return draft.circuit(draft.threshold([], [], 1))


def parity(n: int) -> Circuit:
    """One XOR gate, which is in none of the paper's families."""
    draft = Draft(n)
    return draft.circuit(draft.add("xor", range(n)))


def from_table(outputs: Bits) -> Circuit:
    """Any function in two levels, at exponential width: an OR of one AND for each accepted input."""
    draft = Draft(len(outputs).bit_length() - 1)
    accepted = [x for x, y in zip(cube(draft.inputs), outputs, strict=True) if y]
    minterms = [draft.add("and", literals(x)) for x in accepted]
    return draft.circuit(draft.add("or", minterms))
