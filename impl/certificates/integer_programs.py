"""Covering problems as linear and integer programs, solved by HiGHS."""

import math
from collections.abc import Callable, Collection
from itertools import chain
from typing import Any

import numpy as np

from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.certificates.costs import Incumbent
from exactcert.impl.certificates.error_sets import IndexedErrors
from exactcert.impl.certificates.multicovers import Flags, Multicover, trimmed
from exactcert.impl.runtime.arrays import Floats, Indices, indices, offsets_of
from exactcert.impl.runtime.deadline import Deadline

DUAL_TOLERANCE = 1e-5
"""Ten times HiGHS's `mip_feasibility_tolerance`, taken off its bound before rounding up."""

RELATIVE_TOLERANCE = 1e-6
"""HiGHS counts a column this near to 1 as taken, which may make a cover seem cheaper by that share."""

_LEAN_SEARCH = {
    "mip_pscost_minreliable": 0,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
"""On unit-cost covers, strong branching, cuts in the tree and sub-searches cost more than they save."""

_WITH_COSTS = {"mip_allow_restart": False, "mip_pool_soft_limit": 10, "mip_lp_age_limit": 2}
"""Hopeless columns are gone before HiGHS starts, so restarts and old cuts only slow it severalfold."""


def covering_program(
    sets: IndexedErrors, most: float, prices: Floats | None = None, demands: Indices | None = None
) -> Any:
    """HiGHS, set to find the cheapest columns in [0, `most`] that sum to each set's demand.

    By default each price and each demand is 1.
    """
    import highspy  # Slow to load, and most problems never get this far.

    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.silent()
    width, rows, entries = sets.width, len(sets), len(sets.points)
    highs.addVars(width, np.zeros(width), np.full(width, most))
    highs.changeColsCost(width, np.arange(width), np.ones(width) if prices is None else prices)
    limits = np.ones(rows) if demands is None else demands, np.full(rows, np.inf)
    highs.addRows(rows, *limits, entries, sets.offsets[:-1], sets.points, np.ones(entries))
    return highs


def branch_and_cut(sets: Collection[list[int]], bounds: Bounds, deadline: Deadline) -> None:
    """Improve `bounds` with HiGHS alone, until they meet or time runs out."""
    points, columns = np.unique(indices(chain(*sets)), return_inverse=True)
    offsets = offsets_of(indices(map(len, sets)))
    highs = covering_program(IndexedErrors(offsets, columns, len(points)), most=1.0)

    def take_cover(is_chosen: Flags) -> None:
        if np.logical_or.reduceat(is_chosen[columns], offsets[:-1]).all():
            bounds.improve(points[is_chosen].tolist())

    def take_bound(dual_bound: float) -> None:
        bounds.improve(lower=math.ceil(dual_bound - DUAL_TOLERANCE))

    _solve_in_integers(highs, take_cover, take_bound, bounds.finished.is_set, deadline)


def branch_and_cut_with_costs(problem: Multicover, best: Incumbent, deadline: Deadline) -> None:
    """Improve `best` with HiGHS, as far as its floats can be trusted.

    That closes the gap only while the cost that is left is under a million units.
    """
    highs = covering_program(problem.rows, 1.0, problem.prices, problem.demands)
    for name, value in _WITH_COSTS.items():
        highs.setOptionValue(name, value)
    handed_over: set[int] = set()

    def hand_over(event: Any) -> None:
        """Covers from elsewhere let HiGHS prune sooner."""
        if best.cost not in handed_over:
            handed_over.add(best.cost)
            is_chosen = np.isin(problem.points, best.points)
            if problem.is_met_by(is_chosen):
                event.data_in.setSolution(is_chosen.astype(np.float64))

    highs.cbMipUserSolution.subscribe(hand_over)

    def take_cover(is_chosen: Flags) -> None:
        if problem.is_met_by(is_chosen):
            best.offer(problem.cover_of(trimmed(problem, is_chosen)))

    def take_bound(dual_bound: float) -> None:
        doubt = DUAL_TOLERANCE + RELATIVE_TOLERANCE * max(dual_bound, problem.prices[-1])
        best.raise_bound(problem.paid + math.ceil((dual_bound - doubt) * problem.price_unit))

    def is_over() -> bool:
        return best.is_cheapest or deadline.expired

    _solve_in_integers(highs, take_cover, take_bound, is_over, deadline)


def _solve_in_integers(
    highs: Any,
    take_cover: Callable[[Flags], None],
    take_bound: Callable[[float], None],
    is_over: Callable[[], bool],
    deadline: Deadline,
) -> None:
    import highspy

    width = highs.getNumCol()
    highs.changeColsIntegrality(width, np.arange(width), np.ones(width, dtype=np.uint8))
    options = {"mip_rel_gap": 0.0, "time_limit": deadline.seconds_left, **_LEAN_SEARCH}
    for name, value in options.items():
        highs.setOptionValue(name, value)

    def improved(event: Any) -> None:
        take_cover(np.asarray(event.data_out.mip_solution) > 0.5)

    def poll(event: Any) -> None:
        if math.isfinite(event.data_out.mip_dual_bound):
            take_bound(event.data_out.mip_dual_bound)
        event.interrupt(is_over())

    highs.cbMipImprovingSolution.subscribe(improved)
    highs.cbMipInterrupt.subscribe(poll)
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        take_cover(np.asarray(highs.getSolution().col_value) > 0.5)
        take_bound(highs.getInfo().mip_dual_bound)
