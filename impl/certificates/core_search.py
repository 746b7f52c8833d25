"""A minimum cover by core-guided MaxSAT: the OLL algorithm (Morgado et al., 2014) on a SAT solver.

The search assumes that no point is chosen. A *core* is some assumptions that cannot all hold, which
costs one point. It is then relaxed to "at most one of these fails", and later to two, and so on.
Once all assumptions can hold, the cover is as small as the cost.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from pysat.card import ITotalizer
from pysat.solvers import Glucose3

from exactcert.impl.certificates.bounds import Bounds

PROPAGATIONS_A_TURN = 40_000
"""About 10 ms."""

CLAUSES_A_TURN = 20_000

FEW_POINTS = 64
"""Among so few the cores are small anyway, and relaxing each at once saves calls to the solver."""


class _AtMost(NamedTuple):
    """The assumption that no more than `limit` of a core fail."""

    failures: ITotalizer
    limit: int


def core_search(sets: Collection[list[int]], bounds: Bounds) -> Iterator[None]:
    """Improve `bounds` a turn at a time, until they meet."""
    # Numbered as they appear, points of one set are neighbours, and the cores stay small.
    points = list(dict.fromkeys(chain.from_iterable(sets)))
    variables = {point: variable for variable, point in enumerate(points, 1)}
    with Glucose3() as solver:
        clauses = []
        for members in sets:
            clauses.append([variables[point] for point in members])
            solver.add_clause(clauses[-1])
            if len(clauses) % CLAUSES_A_TURN == 0:
                yield
        cores = Cores(solver, len(points))
        cores.take_the_obvious(clauses)
        end_of_turn = PROPAGATIONS_A_TURN
        while True:
            bounds.improve(lower=cores.cost)
            if bounds.finished.is_set():
                return
            # Glucose looks at its budget only when it restarts, which an easy call never does.
            if (done := solver.accum_stats()["propagations"]) >= end_of_turn:
                end_of_turn = done + PROPAGATIONS_A_TURN
                yield
            solver.prop_budget(end_of_turn - done)
            can_hold = solver.solve_limited(list(cores.assumptions), expect_interrupt=True)
            if can_hold:
                model = zip(points, solver.get_model(), strict=False)
                bounds.improve([point for point, literal in model if literal > 0])
                if not cores.unrelaxed:
                    return
                cores.relax()
            elif can_hold is not None:
                cores.take(solver.get_core())
                if len(points) <= FEW_POINTS:
                    cores.relax()


class Cores:
    """The assumptions and their cost. Relaxing cores many at a time keeps the next ones small."""

    def __init__(self, solver: Glucose3, points: int) -> None:
        self.assumptions: dict[int, _AtMost | None] = dict.fromkeys(range(-1, -points - 1, -1))
        self.cost = 0
        self._solver, self._last_variable = solver, points
        self.unrelaxed: list[dict[int, _AtMost | None]] = []

    def take_the_obvious(self, clauses: list[list[int]]) -> None:
        """Cliques of pairs, and then disjoint sets, need no solver to be found."""
        for clique in disjoint_cliques([clause for clause in clauses if len(clause) == 2]):
            # All but one of a clique must be chosen, and it is assumed that the last is not.
            self.cost += len(clique) - 1
            self._last_variable += 1
            self._solver.add_clause([self._last_variable, *(-variable for variable in clique)])
            self.assumptions[-self._last_variable] = None
            for variable in clique:
                del self.assumptions[-variable]
        for clause in sorted(clauses, key=len):
            core = [-variable for variable in clause]
            if all(map(self.assumptions.__contains__, core)):
                self.take(core)
        self.relax()

    def take(self, core: list[int]) -> None:
        """Pay for a core, and assume nothing of it until it is relaxed."""
        self.cost += 1
        self.unrelaxed.append({literal: self.assumptions.pop(literal) for literal in core})

    def relax(self) -> None:
        """Assume of each core that was taken that only one of it fails, and that by only one."""
        for core in self.unrelaxed:
            for failures, limit in filter(None, core.values()):
                if limit + 1 < len(failures.lits):
                    failures.increase(limit + 1, self._last_variable)
                    self._assume_at_most(failures, limit + 1)
            negations = [-literal for literal in core]
            if len(core) == 1:
                self._solver.add_clause(negations)
            else:
                self._assume_at_most(ITotalizer(negations, 1, self._last_variable), 1)
        self.unrelaxed.clear()

    def _assume_at_most(self, failures: ITotalizer, limit: int) -> None:
        clauses = failures.cnf.clauses
        self._solver.append_formula(clauses[len(clauses) - failures.nof_new :])
        self._last_variable = max(self._last_variable, failures.top_id)
        self.assumptions[-failures.rhs[limit]] = _AtMost(failures, limit)


def disjoint_cliques(pairs: list[list[int]]) -> Iterator[list[int]]:
    """Groups in which every two are a pair, taken greedily from those in fewest pairs."""
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for one, other in pairs:
        neighbours[one].add(other)
        neighbours[other].add(one)
    degrees = {point: len(others) for point, others in neighbours.items()}
    left = set(degrees)
    for first in sorted(degrees, key=degrees.__getitem__):
        if first not in left:
            continue
        clique = [first]
        for point in sorted(neighbours[first] & left, key=degrees.__getitem__):
            if neighbours[point].issuperset(clique):
                clique.append(point)
        if len(clique) > 1:
            left.difference_update(clique)
            yield clique
