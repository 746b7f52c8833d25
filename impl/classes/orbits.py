"""Classes that are closed under permuting and negating inputs, held as one member of each orbit.

Every named class consists of threshold functions. Such a function is fixed by its number of ones
and each input's influence (Chow's theorem), and inputs of equal influence are interchangeable. So
orbits are told apart, and counted, without writing out any truth table.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import ceil, factorial, isqrt, prod
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.simulation import negate_input
from exactcert.impl.runtime.arrays import Indices, Words, first_of_each, indices, pack
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.threads import stoppable

Weights = tuple[int, ...]
Candidate = tuple[Weights, Sequence[int] | None]
"""Rising weights, none negative, and the thresholds to try with them. None stands for all."""


class Orbits(Protocol):
    """A class of Boolean functions, grouped by the symmetries of the cube."""

    @property
    def inputs(self) -> int:
        """The n of the functions' domain."""

    @property
    def negations(self) -> bool:
        """Whether the class is closed under negating inputs, as well as permuting them."""

    def sizes(self) -> list[int]:
        """How many members each orbit has."""

    def representatives(self) -> NDArray[np.bool_]:
        """The truth table of one member of each orbit."""

    def members(self, deadline: Deadline = NO_LIMIT) -> Words:
        """Every truth table, packed, or `OutOfTime`."""


@dataclass(frozen=True, eq=False)
class ThresholdOrbits:
    """A threshold gate for each orbit, with the rising influences of its inputs."""

    inputs: int
    weights: NDArray[np.int8]
    thresholds: Indices
    influences: NDArray[np.uint32]
    negations: bool

    def sizes(self) -> list[int]:
        """An orbit's size depends only on where its rising influences step up from 0."""
        rises = self.influences[:, 1:] > self.influences[:, :-1]
        shapes = pack(np.column_stack([self.influences[:, 0] > 0, rises]))[:, 0]
        _, first, shape_of = np.unique(shapes, return_index=True, return_inverse=True)
        sizes = [self._orbit_size(row) for row in self.influences[first].tolist()]
        return [sizes[shape] for shape in shape_of.tolist()]

    def _orbit_size(self, influences: list[int]) -> int:
        orders = factorial(self.inputs) // prod(map(factorial, Counter(influences).values()))
        if not self.negations:
            return orders
        relevant_inputs = self.inputs - influences.count(0)
        return orders << relevant_inputs

    def representatives(self) -> NDArray[np.bool_]:
        """The truth table of each gate."""
        return (self.weights @ _cube(self.inputs)) >= self.thresholds[:, None]

    def members(self, deadline: Deadline = NO_LIMIT) -> Words:
        """Each gate under every distinct order and negation of its inputs."""
        return stoppable(self._members, deadline)

    def _members(self) -> Words:
        cube = _cube(self.inputs)
        # Filled in place, since the largest class takes half a gigabyte.
        found = np.empty((sum(self.sizes()), ceil(2**self.inputs / 64)), dtype=np.uint64)
        filled = 0
        negatable = range(self.inputs) if self.negations else ()
        for weights, threshold, influences in zip(
            self.weights, self.thresholds, self.influences, strict=True
        ):
            groups = list(Counter(influences.tolist()).values())
            orders = np.argsort(list(_arrangements(range(self.inputs), groups)), axis=1)
            tables = pack(weights[orders] @ cube >= threshold)
            relevant = influences[orders] > 0
            for i in negatable:
                negated = negate_input(tables[relevant[:, i]], self.inputs - 1 - i)
                tables = np.concatenate([tables, negated])
                relevant = np.concatenate([relevant, relevant[relevant[:, i]]])
            found[filled : filled + len(tables)] = tables
            filled += len(tables)
        return found


def base_threshold_class(n: int) -> ThresholdOrbits:
    """Two unit-weight gates compare (a·x, c·x) in dictionary order, as one gate (n+1)·a + c does."""
    choices = sorted({0, 1, n, n + 1, n + 2})
    return _orbits(n, ((w, None) for w in combinations_with_replacement(choices, n)))


def base_ac0_class(n: int) -> ThresholdOrbits:
    """An OR of some literals and an AND of others, or its dual."""
    candidates: list[Candidate] = [((0,) * n, [0, 1])]
    for inner in range(1, n + 1):
        for outer in range(n - inner + 1):
            weights = (0,) * (n - inner - outer) + (1,) * inner + (inner,) * outer
            candidates.append((weights, [inner, outer * inner + 1]))
    return _orbits(n, candidates)


def threshold_functions(n: int) -> ThresholdOrbits:
    """Weights up to (n+1)^((n+1)/2) / 2^n reach them all (Muroga)."""
    choices = range((isqrt((n + 1) ** (n + 1)) >> n) + 1)
    return _orbits(n, ((w, None) for w in combinations_with_replacement(choices, n)))


def monomials(n: int, negations: bool = True) -> ThresholdOrbits:
    """ANDs of literals, or without `negations` of inputs."""
    conjunctions = [((0,) * (n - k) + (1,) * k, [k]) for k in range(n + 1)]
    return _orbits(n, conjunctions, negations)


def singletons(n: int) -> ThresholdOrbits:
    """The functions that accept at most one input."""
    return _orbits(n, [((1,) * n, [n, n + 1])])


def _orbits(n: int, candidates: Iterable[Candidate], negations: bool = True) -> ThresholdOrbits:
    @cache
    def scores(weights: Weights) -> NDArray[np.uint32]:
        """How many inputs have each score."""
        if not weights:
            return np.ones(1, dtype=np.uint32)
        rest = scores(weights[:-1])
        counts = np.zeros(len(rest) + weights[-1], dtype=np.uint32)
        counts[: len(rest)] = rest
        counts[weights[-1] :] += rest
        return counts

    def ones(weights: Weights, thresholds: Indices) -> NDArray[np.uint32]:
        tails = np.zeros(sum(weights) + 2, dtype=np.uint32)
        np.cumsum(scores(weights)[::-1], out=tails[-2::-1])
        return tails.take(thresholds, mode="clip")

    tried, all_thresholds, parameters = [], [], []
    for weights, given in candidates:
        reached = np.append(np.flatnonzero(scores(weights)), sum(weights) + 1)
        thresholds = reached if given is None else indices(given)
        chow = np.empty((len(thresholds), n + 1), dtype=np.uint32)
        chow[:, n] = ones(weights, thresholds)
        for weight, count in Counter(weights).items():
            at = weights.index(weight)
            with_input_off = ones(weights[:at] + weights[at + 1 :], thresholds)
            chow[:, at : at + count] = (chow[:, n] - 2 * with_input_off)[:, None]
        tried.append(weights)
        all_thresholds.append(thresholds)
        parameters.append(chow)
    owners = np.repeat(np.arange(len(tried)), list(map(len, all_thresholds)))
    chow = np.concatenate(parameters)
    parameters.clear()
    first = first_of_each(chow)
    # The narrowest type, as there are millions of orbits.
    table = np.array(tried, dtype=np.int8)[owners[first]]
    thresholds = np.concatenate(all_thresholds)[first]
    return ThresholdOrbits(n, table, thresholds, chow[first, :n], negations)


def _arrangements(places: Iterable[int], groups: list[int]) -> Iterator[tuple[int, ...]]:
    """The ways to deal the places to groups of interchangeable inputs."""
    if not groups:
        yield ()
        return
    for chosen in combinations(places, groups[0]):
        for rest in _arrangements([p for p in places if p not in chosen], groups[1:]):
            yield chosen + rest


def _cube(n: int) -> Indices:
    """A row for each of x1 … xn, by rising input."""
    places = np.arange(n)[::-1, None]
    return (np.arange(2**n) >> places) & 1
