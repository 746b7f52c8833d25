"""Covering problems as linear and integer programs, solved by HiGHS."""

import math
from collections.abc import Collection
from itertools import chain
from typing import Any

import numpy as np

from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.certificates.error_sets import IndexedErrors
from exactcert.impl.runtime.arrays import indices, offsets_of
from exactcert.impl.runtime.deadline import Deadline

DUAL_TOLERANCE = 1e-5
"""Ten times HiGHS's `mip_feasibility_tolerance`, taken off its bound before rounding up."""

_LEAN_SEARCH = {
    "mip_pscost_minreliable": 0,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}
"""On unit-cost covers, strong branching, cuts in the tree and sub-searches cost more than they save."""


def covering_program(sets: IndexedErrors, most: float) -> Any:
    """HiGHS, set to minimise the sum of columns in [0, `most`] that sum to 1 or more on each set."""
    import highspy  # Slow to load, and most problems never get this far.

    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.silent()
    width, rows, entries = sets.width, len(sets), len(sets.points)
    highs.addVars(width, np.zeros(width), np.full(width, most))
    highs.changeColsCost(width, np.arange(width), np.ones(width))
    at_least_one = np.ones(rows), np.full(rows, np.inf)
    highs.addRows(rows, *at_least_one, entries, sets.offsets[:-1], sets.points, np.ones(entries))
    return highs


def branch_and_cut(sets: Collection[list[int]], bounds: Bounds, deadline: Deadline) -> None:
    """Improve `bounds` with HiGHS alone, until they meet or time runs out."""
    import highspy

    points, columns = np.unique(indices(chain(*sets)), return_inverse=True)
    offsets, width = offsets_of(indices(map(len, sets))), len(points)
    highs = covering_program(IndexedErrors(offsets, columns, width), most=1.0)
    highs.changeColsIntegrality(width, np.arange(width), np.ones(width, dtype=np.uint8))
    options = {"mip_rel_gap": 0.0, "time_limit": deadline.seconds_left, **_LEAN_SEARCH}
    for name, value in options.items():
        highs.setOptionValue(name, value)

    def take_cover(values: list[float]) -> None:
        chosen = np.asarray(values) > 0.5
        if np.logical_or.reduceat(chosen[columns], offsets[:-1]).all():
            bounds.improve(points[chosen].tolist())

    def take_bound(dual_bound: float) -> None:
        if math.isfinite(dual_bound):
            bounds.improve(lower=math.ceil(dual_bound - DUAL_TOLERANCE))

    def poll(event: Any) -> None:
        take_bound(event.data_out.mip_dual_bound)
        event.interrupt(bounds.finished.is_set())

    highs.cbMipImprovingSolution.subscribe(lambda event: take_cover(event.data_out.mip_solution))
    highs.cbMipInterrupt.subscribe(poll)
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        take_cover(highs.getSolution().col_value)
        take_bound(highs.getInfo().mip_dual_bound)
