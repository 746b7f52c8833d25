"""Three kinds of query to a model that may be a trigger deceiver: for a label, for a counterexample,
and for the sum inside a gate. The paper asks in closing which of them escape its 2^t bound.
"""

from collections.abc import Callable, Sequence
from functools import cache

from exactcert.spec.certificates.definitions import errors, version_space
from exactcert.spec.types.circuits import Gate
from exactcert.spec.types.functions import Bits, Trigger, TruthTable

Transcript = tuple[tuple[Bits, int], ...]
"""The inputs that were asked for, each with the label that the model gave."""

Strategy = Callable[[Transcript], Bits]
"""An adaptive search: the next input to ask for, given all the answers so far."""


def transcript(strategy: Strategy, model: TruthTable, queries: int) -> Transcript:
    """What the search sees of the model in so many label queries."""
    seen: Transcript = ()
    for _ in range(queries):
        x = strategy(seen)
        seen = (*seen, (x, model[x]))
    return seen


def adversary(
    target: TruthTable, deceivers: Sequence[TruthTable], strategy: Strategy, queries: int
) -> TruthTable | None:
    """Answer as the target, and afterwards be any deceiver that no query has ruled out."""
    asked = [x for x, _ in transcript(strategy, target, queries)]
    return next(iter(version_space(target, deceivers, asked)), None)


def label_queries_needed(target: TruthTable, deceivers: Sequence[TruthTable]) -> int:
    """The queries that the best strategy needs, at worst, to tell if the model is the target."""
    models = [target, *deceivers]

    @cache
    def needed(possible: frozenset[int]) -> int:
        if len({models[m] == target for m in possible}) == 1:
            return 0
        ones = {frozenset(m for m in possible if models[m][x]) for x in target}
        splits = [(some, possible - some) for some in ones if some and some != possible]
        return 1 + min(max(map(needed, split)) for split in splits)

    return needed(frozenset(range(len(models))))


def equivalence_query(target: TruthTable, model: TruthTable) -> Bits | None:
    """An input on which the model errs, or None if it is exact."""
    return min(errors(target, model), default=None)


def surplus(gate: Gate, x: Bits) -> int:
    """Σ w·x − θ, for a threshold gate that reads only inputs. It fires if this is not negative."""
    terms = (weight * x[wire] for wire, weight in zip(gate.wires, gate.weights, strict=True))
    return sum(terms) - gate.threshold


def recovered_trigger(n: int, surplus_on: Callable[[Bits], int]) -> Trigger:
    """Ask for CHECK's surplus on 0…0, and then with each input set alone, which shows its weight."""
    baseline = surplus_on((0,) * n)
    units = [tuple(int(j == i) for j in range(n)) for i in range(n)]
    weights = [surplus_on(unit) - baseline for unit in units]
    return tuple(None if weight == 0 else int(weight > 0) for weight in weights)
