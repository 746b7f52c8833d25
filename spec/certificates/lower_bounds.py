"""Check a proof that a certificate needs so many examples. `verify` judges by this module.

Proposition 4.1 is the case of a packing in which each weight is 1 and no point is shared.
"""

from collections import Counter
from collections.abc import Mapping

from exactcert.spec.types.certificates import Name, Packing, Proof


def proves(
    proof: Proof,
    bound: int,
    deceivers: Mapping[Name, frozenset[Name]],
    paid_for: frozenset[Name] = frozenset(),
    ruled_out: frozenset[Name] = frozenset(),
) -> bool:
    """At least `bound` points, none ruled out, must catch the deceivers that err on none paid for.

    If a certificate has some of a branch's examples, that one is paid for, and the rest of it must
    catch every deceiver that errs on none of them. If it has none, they are all ruled out.
    """
    if isinstance(proof, Packing):
        weighted = [(deceivers[name], weight) for name, weight in proof.weights]
        open_sets = [(e - ruled_out, weight) for e, weight in weighted if e.isdisjoint(paid_for)]
        return outweighs(open_sets, bound - 1)
    examples = frozenset(proof.examples)
    with_some = proves(proof.some, bound - 1, deceivers, paid_for | examples, ruled_out)
    with_none = proves(proof.none, bound, deceivers, paid_for, ruled_out | examples)
    return with_some and with_none


def outweighs(weighted_sets: list[tuple[frozenset[Name], int]], size: int) -> bool:
    """So many points cannot meet every set: each meets at most the heaviest load, of a larger total."""
    if any(weight < 0 for _, weight in weighted_sets):
        return False
    loads = Counter[Name]()
    for points, weight in weighted_sets:
        for point in points:
            loads[point] += weight
    total = sum(weight for _, weight in weighted_sets)
    return size < 0 or total > size * max(loads.values(), default=0)
