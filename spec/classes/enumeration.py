"""Semantic classes by plain enumeration (appendices B.1, B.5 and D.3).

A member is its column of outputs, by rising input. Two circuits with one column are one member.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations_with_replacement, compress, product
from math import isqrt

from exactcert.spec.certificates.blocks import cube, in_block
from exactcert.spec.transformers.matrices import transposed
from exactcert.spec.types.circuits import Budget
from exactcert.spec.types.functions import Bits, TruthTable

Signal = tuple[Bits, int]
"""A column, and the depth at which it is computed."""
Layout = tuple[Signal, ...]
"""The inputs and gates of one circuit."""


def as_table(column: Bits) -> TruthTable:
    """A column of 2^n outputs, keyed by input."""
    return dict(zip(cube(len(column).bit_length() - 1), column, strict=True))


def circuit_class(budget: Budget) -> frozenset[Bits]:
    """The functions of circuits within the budget. A gate may read inputs and any earlier gate."""

    def with_one_more_gate(layouts: set[Layout], _: int) -> set[Layout]:
        return {(*signals, gate) for signals in layouts for gate in _gates(signals, budget)}

    inputs = tuple((column, 0) for column in transposed(cube(budget.inputs)))
    layouts = reduce(with_one_more_gate, range(budget.gates), {inputs})
    return frozenset(column for *_, (column, _) in layouts)


def _gates(signals: Layout, budget: Budget) -> Iterator[Signal]:
    """Every gate of the family over the signals that are not yet too deep."""
    usable = [(column, depth) for column, depth in signals if depth < budget.depth]
    if budget.family == "tc0":
        yield from _threshold_gates(usable, budget.max_weight)
    elif budget.family == "ac0":
        usable += [(_negated(column), 0) for column, depth in usable if depth == 0]
        for mask in product((0, 1), repeat=len(usable)):
            yield from _and_and_or(list(compress(usable, mask)), budget.inputs)
    else:
        yield from ((_negated(column), depth + 1) for column, depth in usable)
        for pair in combinations_with_replacement(usable, 2):
            yield from _and_and_or(list(pair), budget.inputs)


def _negated(column: Bits) -> Bits:
    return tuple(1 - y for y in column)


def _and_and_or(signals: list[Signal], n: int) -> Iterator[Signal]:
    rows = [[column[x] for column, _ in signals] for x in range(2**n)]
    depth = 1 + max((d for _, d in signals), default=0)
    for combine in (all, any):
        yield tuple(int(combine(row)) for row in rows), depth


def _threshold_gates(signals: list[Signal], max_weight: int) -> Iterator[Signal]:
    """Any integer threshold. With unit weights the paper's range [−m, m] gives the same class."""
    rows = transposed(column for column, _ in signals)
    for weights in product(range(-max_weight, max_weight + 1), repeat=len(signals)):
        scores = [sum(compress(weights, row)) for row in rows]
        depth = 1 + max((d for _, d in compress(signals, weights)), default=0)
        for threshold in {*scores, max(scores) + 1}:
            yield tuple(int(score >= threshold) for score in scores), depth


def threshold_weight_bound(n: int) -> int:
    """⌊(n+1)^((n+1)/2) / 2^n⌋: weights this large give every threshold function (Muroga)."""
    return isqrt((n + 1) ** (n + 1)) >> n


def threshold_functions(n: int) -> frozenset[Bits]:
    """The functions of one threshold gate with any weights."""
    return circuit_class(Budget("tc0", n, gates=1, max_weight=threshold_weight_bound(n)))


def monomials(n: int, literals: tuple[int, ...] = (0, 1)) -> frozenset[Bits]:
    """Conjunctions of literals on distinct variables. `literals=(1,)` gives the monotone ones."""
    patterns = product((None, *literals), repeat=n)
    return frozenset(tuple(int(in_block(x, pattern)) for x in cube(n)) for pattern in patterns)


def singletons(n: int) -> frozenset[Bits]:
    """The functions that accept at most one input."""
    return frozenset(tuple(int(x == one) for x in range(2**n)) for one in range(2**n + 1))


def class_size_bound(budget: Budget) -> int:
    """The counts of Propositions B.1 to B.3, with 2^(m²+1) for the threshold functions of m inputs."""
    n, s = budget.inputs, budget.gates
    choices_for_a_gate: dict[str, int] = {
        "tc0": 2 ** ((n + s) ** 2 + 1),
        "ac0": 2 * 2 ** (2 * n + s),  # AND or OR, of any set of the 2n literals and s gates.
        "fan-in-2": 3 * (n + s) ** 2,  # AND, OR or NOT, and two signals to read.
    }
    return int(choices_for_a_gate[budget.family] ** s)


def or_certificate(n: int) -> list[Bits]:
    """S_n: the zero input and the n inputs with a single 1 (Lemmas B.1 and B.2)."""
    return [x for x in cube(n) if sum(x) <= 1]
