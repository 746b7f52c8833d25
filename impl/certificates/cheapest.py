"""Solve one problem with costs and demands, by ever stronger and slower means."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from exactcert.impl.certificates.branching import BranchAndBound, GaveUp
from exactcert.impl.certificates.costs import Incumbent
from exactcert.impl.certificates.dominance import reduced
from exactcert.impl.certificates.integer_programs import branch_and_cut_with_costs
from exactcert.impl.certificates.local_search import STEPS_A_TURN, LocalSearch
from exactcert.impl.certificates.multicovers import LEAST_PRICE, Flags, Multicover, greedy_cover
from exactcert.impl.certificates.relaxation import good_weights, narrowed
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover

MOST_SECONDS_TO_REDUCE = 3.0
HEAD_START_SECONDS = 0.15
"""Most problems are solved by then, and need not load Numba."""

MOST_DEPTH = 400
"""Two calls a level stay within Python's limit on recursion."""


def solve(problem: Multicover, best: Incumbent, deadline: Deadline) -> None:
    """Improve `best` until it is known to be the cheapest, or time runs out."""
    has_one_cost = len(set(problem.costs[:1]) | set(problem.costs[-1:])) == 1
    if has_one_cost and problem.costs[0] > 0 and problem.demands_one_each:
        _solve_by_size(problem, best, deadline)
        return
    problem = _reduced(problem, best, deadline)
    if not best.is_cheapest:
        weights = good_weights(problem, best, deadline.share(0.3))
        problem = narrowed(problem, weights, best)
    if not best.is_cheapest:
        problem = _reduced(problem, best, deadline)
    if not best.is_cheapest and not deadline.expired:
        _race(problem, best, deadline)
    if not best.is_cheapest and not deadline.expired:
        _settle_exactly(problem, best, deadline)


def _solve_by_size(problem: Multicover, best: Incumbent, deadline: Deadline) -> None:
    """Where every column costs the same and one is enough, the plain search does better."""
    cost = problem.costs[0]

    def take(cover: Cover) -> None:
        best.offer((*problem.taken, *problem.points[list(cover.points)].tolist()))
        best.raise_bound(problem.paid + cost * cover.lower_bound)

    def report(lower: int, _: int) -> None:
        best.raise_bound(problem.paid + cost * lower)

    known = (best.bound - problem.paid) // cost
    take(minimum_cover(problem.rows, 0, deadline, report, keep=take, at_least=max(known, 0)))


def _reduced(problem: Multicover, best: Incumbent, deadline: Deadline) -> Multicover:
    """The rules may settle it. If not, a greedy cover of what they leave is worth a try."""
    problem = reduced(problem, deadline.share(0.3, at_most=MOST_SECONDS_TO_REDUCE))
    best.offer(problem.cover_of(greedy_cover(problem)))
    best.raise_bound(problem.paid)
    return problem


def _race(problem: Multicover, best: Incumbent, deadline: Deadline) -> None:
    """Branch and cut, and beside it local search, which finds far better covers but proves nothing."""
    is_over = threading.Event()

    def search_locally() -> None:
        if is_over.wait(HEAD_START_SECONDS):
            return
        start = greedy_cover(problem, np.isin(problem.points, best.points))
        prices = problem.prices + LEAST_PRICE
        search = LocalSearch(problem.rows, np.flatnonzero(start).tolist(), prices, problem.demands)
        while not (is_over.is_set() or deadline.expired):
            if cover := search.run(STEPS_A_TURN):
                best.offer((*problem.taken, *problem.points[cover].tolist()))

    pool = ThreadPoolExecutor(max_workers=1)
    beside = pool.submit(search_locally)
    try:
        branch_and_cut_with_costs(problem, best, deadline)
    finally:
        is_over.set()
        pool.shutdown(wait=False)
    if beside.done():
        beside.result()


def _settle_exactly(problem: Multicover, best: Incumbent, deadline: Deadline) -> None:
    """Close a gap that is too narrow for HiGHS's floats."""

    def take(is_chosen: Flags) -> None:
        best.offer(problem.cover_of(is_chosen))

    search = BranchAndBound(problem, best.cost, take, lambda depth: depth < MOST_DEPTH, deadline)
    with suppress(GaveUp):
        search.proof()
        best.raise_bound(search.bound)
