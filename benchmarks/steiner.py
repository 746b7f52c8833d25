"""Steiner triple systems: small covering problems that are known to be hard."""

import random
from itertools import combinations, permutations

Triples = list[list[int]]


def steiner_triples(points: int) -> Triples:
    """The system on 3·3^k or 15·3^k points."""
    if points == 1:
        return []
    third = points // 3
    across = [[p, third + p, 2 * third + p] for p in range(third)]
    if points == 15:  # Bose's construction, in which 3(i + j) is the midpoint modulo 5.
        return across + [
            [5 * copy + i, 5 * copy + j, 5 * ((copy + 1) % 3) + 3 * (i + j) % 5]
            for copy in range(3)
            for i, j in combinations(range(5), 2)
        ]
    smaller = steiner_triples(third)
    within = [[copy * third + p for p in triple] for copy in range(3) for triple in smaller]
    mixed = [[a, third + b, 2 * third + c] for t in smaller for a, b, c in permutations(t)]
    return within + across + mixed


def shuffled(points: int, seed: int) -> Triples:
    generator = random.Random(seed)
    names = generator.sample(range(points), points)
    triples = [[names[p] for p in triple] for triple in steiner_triples(points)]
    return generator.sample(triples, len(triples))
