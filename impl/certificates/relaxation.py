"""Bound a problem with costs and demands by Lagrangian relaxation, and drop its hopeless columns.

Any weights on the rows give a bound. Good ones are found with floats, by subgradient steps, and what
follows from them is then worked out in whole numbers.
"""

import numpy as np

from exactcert.impl.certificates.costs import Incumbent, Integers
from exactcert.impl.certificates.multicovers import Multicover, greedy_cover, rounded_down
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.deadline import Deadline

MOST_STEPS = 400
PATIENCE = 12
"""After so many steps without a higher bound, the steps become half as long."""

SHORTEST_STEP = 0.004
STEPS_BETWEEN_COVERS = 50
SCALE = 1 << 20
"""Weights are rounded down to this fraction of a unit of cost."""


def first_weights(problem: Multicover) -> Floats:
    """Each column's price is shared among its rows, and a row weighs the least of its shares."""
    shares = problem.prices / problem.columns.counts()
    return np.minimum.reduceat(shares[problem.rows.points], problem.rows.offsets[:-1])


def good_weights(problem: Multicover, best: Incumbent, deadline: Deadline) -> Floats:
    """Weights in prices, for a high bound. Covers that they suggest on the way go to `best`."""
    weights = best_weights = first_weights(problem)
    highest, length, stalled = -np.inf, 1.0, 0
    for step in range(1, MOST_STEPS + 1):
        reduced = problem.prices - problem.columns.sums(weights)
        is_worthwhile = reduced < 0
        bound = (weights * problem.demands).sum() + reduced[is_worthwhile].sum()
        stalled += 1
        if bound > highest:
            highest, best_weights, stalled = bound, weights, 0
        if stalled == PATIENCE:
            length, stalled = length / 2, 0
        slope = problem.demands - problem.times_met(is_worthwhile)
        slope[(weights == 0) & (slope < 0)] = 0
        gap = (best.cost - problem.paid) / problem.price_unit - highest
        is_last = gap < 1 / problem.price_unit or length < SHORTEST_STEP or not slope.any()
        if is_last or step % STEPS_BETWEEN_COVERS == 0:
            cover = greedy_cover(problem, is_worthwhile, np.maximum(reduced, 0))
            best.offer(problem.cover_of(cover))
        if is_last or deadline.expired:
            break
        weights = np.maximum(weights + length * gap / (slope**2).sum() * slope, 0)
    return best_weights


def raise_bound(problem: Multicover, weights: Floats, best: Incumbent) -> tuple[int, Integers]:
    """Give `best` the bound of these weights. Returns it, and the reduced costs, both times `SCALE`."""
    whole = rounded_down(weights * float(SCALE * problem.price_unit))
    reduced = SCALE * problem.costs - problem.columns.sums(whole)
    scaled_bound = (whole * problem.demands).sum() + reduced[reduced < 0].sum()
    best.raise_bound(problem.paid - (-scaled_bound // SCALE))  # Rounded up.
    return scaled_bound, reduced


def narrowed(problem: Multicover, weights: Floats, best: Incumbent) -> Multicover:
    """Raise the bound. Then keep of the problem only what a cover cheaper than `best` could use."""
    scaled_bound, reduced = raise_bound(problem, weights, best)
    # To take a column adds its reduced cost to the bound, and to leave it out takes that off.
    room = SCALE * (best.cost - 1 - problem.paid) - scaled_bound
    is_possible = reduced <= room
    if room < 0 or not problem.is_met_by(is_possible):
        best.raise_bound(best.cost)
        return problem
    is_certain = -reduced > room
    return problem.with_only(columns=is_possible).taking(is_certain[is_possible])
