"""Faults of which no two share a test. Each needs a vector of its own (Proposition 4.1).

A tabu search takes two faults to be apart until simulation has shown a test for both. Only a family
that would be a record goes to the solver, and each test that refutes one is simulated in turn.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.faults.simulation import LANES, Simulator, Vectors
from exactcert.impl.faults.solving import Solver, Undecided
from exactcert.impl.runtime.arrays import Indices, count_bits

MOST_CANDIDATES = 3_000
FIRST_WORDS, WORDS_REMEMBERED = 16, 256
"""Of simulations, 64 vectors to a word: those that choose the candidates, and those that are kept."""

CONFLICTS_A_PAIR = 5_000
"""A pair that takes more is treated as if it shared a test."""

TABU_MOVES = 10
"""A fault that leaves the family stays out for up to so many moves."""

KICKS = 0.005
"""The share of moves that force some fault in, whichever others must then leave."""

STEPS_A_MOVE = 8_000
"""What it costs, as `Effort`."""


class Independence:
    """No two faults of `best` share a test, as the solver has proved for each pair."""

    def __init__(self, simulator: Simulator, solver: Solver) -> None:
        self._simulator, self._solver, self._random = simulator, solver, simulator.random
        self.best: list[int] = []

    def steps(self, vectors: Vectors, faults: Indices) -> Iterator[None]:
        """Search among faults that the vectors catch, for ever, with a pause after each step."""
        self._start(vectors, faults)
        while True:
            self._move()
            yield
            if len(self._family) > len(self.best):
                yield from self._prove()

    def _start(self, vectors: Vectors, faults: Indices) -> None:
        """The candidates are the faults with the fewest tests."""
        simulator = self._simulator
        shuffled = self._random.permutation(vectors)[: FIRST_WORDS * LANES]
        others = simulator.variations(shuffled[np.arange(LANES) % len(shuffled)])
        words = simulator.errors(np.vstack((shuffled, others)), faults)
        rarest = np.sort(np.argsort(count_bits(words), kind="stable")[:MOST_CANDIDATES])
        self._candidates, count = faults[rarest], len(rarest)
        self._words = np.zeros((WORDS_REMEMBERED, count), dtype=np.uint64)
        """A ring of the latest simulations."""
        self._words[: words.shape[1]] = words[rarest].T
        self._words_made = words.shape[1]
        self._words_read = np.zeros(count, dtype=np.int64)
        self._shares = np.eye(count, dtype=bool)
        self._are_apart = np.eye(count, dtype=bool)
        self._tests = count_bits(words[rarest])
        self._family: list[int] = []
        self._clashes = np.zeros(count, dtype=np.int16)
        """For each candidate, the members with which it is known to share a test."""
        self._free_from = np.zeros(count)
        self._moves = 0

    def _move(self) -> None:
        """Add a fault that clashes with no member, or else swap one in for the member that it meets."""
        self._simulator.effort.steps += STEPS_A_MOVE + len(self._candidates)
        self._moves += 1
        is_allowed = self._free_from <= self._moves
        choices = np.flatnonzero(is_allowed & (self._clashes == 0))
        if not len(choices):
            choices = np.flatnonzero(is_allowed & (self._clashes == 1))
            if not len(choices) or self._random.random() < KICKS:
                choices = np.flatnonzero(is_allowed)
        if not len(choices):
            return
        few = choices[self._random.integers(len(choices), size=3)]
        newcomer = int(few[self._tests[few].argmin()])
        shares = self._refreshed(newcomer)
        for member in np.compress(shares[self._family], self._family).tolist():
            self._remove(member)
        self._family.append(newcomer)
        self._clashes += shares
        self._free_from[newcomer] = np.inf

    def _remove(self, member: int) -> None:
        self._family.remove(member)
        self._clashes -= self._shares[member]
        self._free_from[member] = self._moves + self._random.integers(2, TABU_MOVES)

    def _refreshed(self, candidate: int) -> NDArray[np.bool_]:
        """Those with which it shares a test, after a look at the simulations that are new to it."""
        oldest = max(self._words_read[candidate], self._words_made - WORDS_REMEMBERED)
        if oldest < self._words_made:
            words = self._words[np.arange(oldest, self._words_made) % WORDS_REMEMBERED]
            self._shares[candidate] |= (words & words[:, [candidate]]).any(axis=0)
            self._words_read[candidate] = self._words_made
            self._simulator.effort.steps += STEPS_A_MOVE + words.size
        shares: NDArray[np.bool_] = self._shares[candidate]
        return shares

    def _prove(self) -> Iterator[None]:
        """Make the family the best, or take out a member that is not apart from all the others."""
        family = list(self._family)
        unproved = np.argwhere(np.tril(~self._are_apart[np.ix_(family, family)]))
        for later, earlier in unproved[::-1].tolist():
            pair = [family[later], family[earlier]]
            if not self._is_proved_apart(pair):
                self._shares[pair, pair[::-1]] = True
                self._clashes = self._shares[family].sum(axis=0, dtype=np.int16)
                self._remove(max(pair, key=self._tests.__getitem__))
                return
            self._are_apart[pair, pair[::-1]] = True
            yield
        self.best = self._candidates[family].tolist()

    def _is_proved_apart(self, pair: list[int]) -> bool:
        try:
            tests = self._solver.tests_for(self._candidates[pair].tolist(), CONFLICTS_A_PAIR)
        except Undecided:
            return False
        if tests is not None:
            self._learn_from(self._simulator.variations(tests[0]))
        return tests is None

    def _learn_from(self, vectors: Vectors) -> None:
        [found] = self._simulator.errors(vectors, self._candidates).T
        self._words[self._words_made % WORDS_REMEMBERED] = found
        self._words_made += 1
        self._tests += np.bitwise_count(found)
        self._shares[self._family] |= (found[self._family, None] & found) != 0
        self._simulator.effort.steps += len(self._family) * len(found)
