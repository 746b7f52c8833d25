"""The base classes of two gates, enumerated quickly enough for `verify` to do so on five inputs.

A function is a number, whose bit x is its output on input x. No symmetry is used.
"""

from itertools import pairwise, product
from operator import mul

from exactcert.spec.certificates.blocks import cube


def threshold_class(n: int) -> frozenset[int]:
    """Two threshold gates with unit weights. Where the first fires, the second needs one less.

    A weight of −1 on the first gate is a weight of 1 on its negation, which is a gate too.
    """
    steps: set[tuple[int, int]] = set()
    for weights in product((-1, 0, 1), repeat=n):
        scores = [sum(map(mul, weights, x)) for x in cube(n)]
        thresholds = range(min(scores), max(scores) + 2)
        gates = [_function([score >= threshold for score in scores]) for threshold in thresholds]
        steps.update(pairwise(gates))
    first_gates = {gate for step in steps for gate in step}
    return frozenset(harder | (easier & first) for easier, harder in steps for first in first_gates)


def and_or_class(n: int) -> frozenset[int]:
    """Two AND or OR gates. Each reads any literals, and the second may read the first."""
    terms, clauses = {2**2**n - 1}, {0}
    for i, bit in product(range(n), (0, 1)):
        literal = _function([x[i] == bit for x in cube(n)])
        terms |= {term & literal for term in terms}
        clauses |= {clause | literal for clause in clauses}
    conjunctions = frozenset(term & clause for term, clause in product(terms, clauses))
    disjunctions = frozenset(term | clause for term, clause in product(terms, clauses))
    return conjunctions | disjunctions


def _function(outputs: list[bool]) -> int:
    return sum(1 << x for x, output in enumerate(outputs) if output)
