"""The gates that netlists are written in, each as a small circuit over its pins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from exactcert.spec.types.circuits import Circuit, Draft, Kind, Wire
from exactcert.spec.types.netlists import CellKind

_GATES: dict[CellKind, Kind] = {"and": "and", "or": "or", "xor": "xor", "not": "not"}
_NEGATED_GATES: dict[CellKind, Kind] = {"nand": "and", "nor": "or", "xnor": "xor"}


@dataclass(frozen=True, eq=False, slots=True)
class CellType:
    """What like cells share. It is compared by identity, which is quick."""

    kind: CellKind
    function: Circuit


def product_term(draft: Draft, wires: Iterable[Wire], pattern: str) -> Wire:
    """The AND of the wires that the pattern marks 1, and the negations of those it marks 0."""
    literals = [
        w if mark == "1" else ~w for w, mark in zip(wires, pattern, strict=True) if mark != "-"
    ]
    return literals[0] if len(literals) == 1 else draft.add("and", literals)


def sum_of(draft: Draft, terms: list[Wire]) -> Wire:
    """The OR of the terms. A single term needs no gate."""
    return terms[0] if len(terms) == 1 else draft.add("or", terms)


def cover(
    fan_in: int, patterns: Sequence[str], value: int = 1, kind: CellKind = "cover"
) -> CellType:
    """The function that has this value exactly where some pattern matches the pins."""
    draft = Draft(fan_in)
    if sorted(patterns) == ["01", "10"]:
        matches = draft.add("xor", range(fan_in))
    else:
        matches = sum_of(draft, [product_term(draft, range(fan_in), row) for row in patterns])
    return CellType(kind, draft.circuit(matches if value else ~matches))


@lru_cache
def gate(kind: CellKind, fan_in: int) -> CellType:
    """An AND, OR, XOR or NOT, or a NAND, NOR or XNOR."""
    draft = Draft(fan_in)
    if kind in _NEGATED_GATES:
        return CellType(kind, draft.circuit(~draft.add(_NEGATED_GATES[kind], range(fan_in))))
    return CellType(kind, draft.circuit(draft.add(_GATES[kind], range(fan_in))))


BUFFER = cover(1, ["1"], kind="buffer")
ZERO = cover(0, [], kind="constant")
ONE = cover(0, [""], kind="constant")
