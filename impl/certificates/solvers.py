"""Close the gap on a reduced covering problem with existing solvers.

Core-guided MaxSAT (RC2) and branch and cut (HiGHS) each beat the other a hundredfold on some
problems, so they race, a thread each, and share their bounds.
"""

import math
import time
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from pysat.solvers import Minicard

from exactcert.impl.certificates.bounds import Bounds, Report
from exactcert.impl.certificates.integer_programs import branch_and_cut
from exactcert.impl.runtime.deadline import Deadline

HEAD_START_PROPAGATIONS = 50_000
"""The work that RC2 may do alone: about what it costs to start HiGHS."""

GRACE = 0.2
"""The share of its own time that RC2 waits for a cover from HiGHS, so that close races end alike."""

WITNESS_CONFLICTS = 2_000
POLL_SECONDS = 0.05

MOST_PAIRS_TO_GROUP = 20_000
"""RC2 first merges two-point sets into cliques, a step that cannot be stopped."""


def close_gap(
    sets: Collection[list[int]], bounds: Bounds, deadline: Deadline, report: Report
) -> None:
    """Improve `bounds` until they meet or time runs out."""
    if bounds.finished.is_set() or deadline.expired:
        return
    cores = CoreSearch(sets, bounds)
    bounds.improve(cores.cover(HEAD_START_PROPAGATIONS))
    if bounds.finished.is_set():
        return

    def finish_cores() -> None:
        start, cover = time.monotonic(), cores.cover()
        bounds.finished.wait(min(GRACE * (time.monotonic() - start), deadline.seconds_left / 2))
        bounds.improve(cover)

    pool = ThreadPoolExecutor(max_workers=2)
    racers = [pool.submit(finish_cores), pool.submit(branch_and_cut, sets, bounds, deadline)]
    try:
        while not (bounds.finished.wait(POLL_SECONDS) or deadline.expired):
            for racer in racers:
                if racer.done():
                    racer.result()
            report(bounds.lower, len(bounds.cover))
    finally:
        bounds.finished.set()
        cores.interrupt()
        pool.shutdown(wait=False)


class _OutOfBudget(Exception):
    """The SAT solver stopped without an answer."""


class CoreSearch(RC2):  # type: ignore[misc]
    """RC2 that reports each lower bound, and can be paused."""

    def __init__(self, sets: Collection[list[int]], bounds: Bounds) -> None:
        self.bounds = bounds
        # Numbered as they appear, points of one set are neighbours, and the cores stay small.
        self.points = dict(enumerate(dict.fromkeys(chain(*sets)), 1))
        variables = {point: variable for variable, point in self.points.items()}
        formula = WCNF()
        formula.hard = [[variables[point] for point in points] for points in sets]
        formula.nv = len(variables)
        for variable in self.points:
            formula.append([-variable], weight=1)
        super().__init__(formula, solver="glucose3")
        if 0 < sum(len(points) == 2 for points in sets) <= MOST_PAIRS_TO_GROUP:
            self.adapt_am1()
            bounds.improve(lower=self.cost)

    def cover(self, propagations: int = -1) -> list[int] | None:
        """A smallest cover, or None if stopped first. Another call carries on from there."""
        self.oracle.prop_budget(propagations)
        self._limit = math.inf if propagations < 0 else self._propagations() + propagations
        try:
            model = self.compute(expect_interrupt=True)
        except _OutOfBudget:
            return None
        if model is None:
            return None
        return [self.points[literal] for literal in model if literal in self.points]

    def get_core(self) -> None:
        """Called by RC2 after each SAT call that finds no cover."""
        # Once stopped, RC2 would count its previous core again and overstate the bound.
        if self.oracle.get_status() is None or self.bounds.finished.is_set():
            raise _OutOfBudget
        super().get_core()

    def process_core(self) -> None:
        """Called by RC2 with each core, which raises the bound."""
        super().process_core()
        self.bounds.improve(lower=self.cost)
        # Glucose looks at its budget only when it restarts, which an easy call never does.
        if self._propagations() >= self._limit:
            raise _OutOfBudget

    def _propagations(self) -> int:
        return int(self.oracle.accum_stats()["propagations"])


def tight_packing(sets: dict[int, list[int]], cover: list[int]) -> list[int] | None:
    """Disjoint sets, one for each point of the cover, if a short SAT search finds them."""
    chosen = set(cover)
    sets_at: defaultdict[int, list[int]] = defaultdict(list)
    for row, points in sets.items():
        if len(chosen.intersection(points)) == 1:
            for point in points:
                sets_at[point].append(row + 1)
    with Minicard(bootstrap_with=[sets_at[point] for point in cover]) as solver:
        for variables in sets_at.values():
            solver.add_atmost(variables, 1)
        solver.conf_budget(WITNESS_CONFLICTS)
        if not solver.solve_limited(expect_interrupt=True):
            return None
        model = set(solver.get_model())
    return [min(model.intersection(sets_at[point])) - 1 for point in cover]
