"""Circuits on which a solver would run for hours."""

import random

import exactcert as ec


def multiplier(n, swapped=False):
    """The middle bit of a product, which has no small decision diagram."""
    draft, columns = ec.Draft(2 * n), [[] for _ in range(n + 1)]
    for i in range(n):
        for j in range(n - i):
            columns[i + j].append(draft.add("and", (j, n + i) if swapped else (i, n + j)))
    for place, column in enumerate(columns[:n]):
        while len(column) > 1:
            bits, column[:] = column[:3], column[3:]
            column.append(draft.add("xor", bits))
            columns[place + 1].append(draft.threshold(bits, [1] * len(bits), 2))
    return draft.circuit(columns[n - 1][0])


def two_checks():
    """Always 0, by two small diagrams whose AND overflows the cache and then never ends."""
    draft, generator = ec.Draft(64), random.Random(0)
    odd = draft.add("xor", range(64))
    sides = []
    for passed in (odd, ~odd):
        for _ in range(9):
            passed = draft.add("and", [passed, draft.add("xor", generator.sample(range(64), 32))])
        sides.append(passed)
    return draft.circuit(draft.add("and", sides))


def threshold_gate(n, bits, is_shuffled):
    """One function for each size, with its terms in either of two orders."""
    generator = random.Random(0)
    terms = [(wire, generator.getrandbits(bits)) for wire in range(n)]
    if is_shuffled:
        generator.shuffle(terms)
    wires, weights = zip(*terms, strict=True)
    draft = ec.Draft(n)
    return draft.circuit(draft.threshold(wires, weights, sum(weights) // 2))
