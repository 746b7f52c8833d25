"""Check a proof that a certificate costs so much. `verify` judges by this module.

Proposition 4.1 is the case of a packing in which each weight is 1 and no point is shared.
"""

from collections import Counter
from collections.abc import Callable, Mapping

from exactcert.spec.types.certificates import Name, Need, Packing, Proof, Subject

Cost = Callable[[Name], int]
"""Of each example, in whole units, and never negative."""


def proves(
    proof: Proof,
    bound: int,
    needs: Mapping[Subject, Need],
    cost: Cost = lambda _: 1,
    paid_for: tuple[frozenset[Name], ...] = (),
    ruled_out: frozenset[Name] = frozenset(),
) -> bool:
    """What is left of the needs takes examples, none ruled out, that cost at least `bound`.

    If a certificate has some of a branch's examples, one of them is paid for at the lowest of their
    costs, and counts once towards every need that has any. If it has none, they are all ruled out.
    """
    if isinstance(proof, Packing):
        weighted = [(left_of(needs[name], paid_for, ruled_out), w) for name, w in proof.weights]
        return outweighs(weighted, bound - 1, cost, proof.scale)
    examples = frozenset(proof.examples)
    price = min(map(cost, examples), default=0)
    # Of a single example we know which one was taken, and it cannot be taken again.
    spent = ruled_out | examples if len(examples) == 1 else ruled_out
    with_some = proves(proof.some, bound - price, needs, cost, (*paid_for, examples), spent)
    with_none = proves(proof.none, bound, needs, cost, paid_for, ruled_out | examples)
    return with_some and with_none


def left_of(need: Need, paid_for: tuple[frozenset[Name], ...], ruled_out: frozenset[Name]) -> Need:
    """The need, less one for each payment that may have met it."""
    met = len(paid_for) - sum(map(need.examples.isdisjoint, paid_for))
    if met >= need.times:
        return Need(frozenset(), times=0)
    return Need(need.examples - ruled_out, need.times - met)


def outweighs(weighted: list[tuple[Need, int]], budget: int, cost: Cost, scale: int | None) -> bool:
    """No examples within the budget meet every need.

    An example's load is the weight of the needs that have it. Examples that meet every need bear
    the whole weight, times over. Each bears no more than its scaled cost and its overload.
    """
    loads = Counter[Name]()
    for need, weight in weighted:
        for example in need.examples:
            loads[example] += weight
    if scale is None:
        scale = max(loads.values(), default=0)
    if scale < 0 or any(weight < 0 for _, weight in weighted):
        return False
    total = sum(weight * need.times for need, weight in weighted)
    overload = sum(max(load - scale * cost(example), 0) for example, load in loads.items())
    return budget < 0 or total - overload > scale * budget
