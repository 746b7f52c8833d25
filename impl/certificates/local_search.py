"""Cheaper covers by local search with a weight on each set (after Gao et al., 2015).

The search stays just below the cost of the best cover. It adds the best point of a set that is
short, and drops the points that are missed least. Sets that stay short gain weight, which drives it
out of local minima. It proves nothing.
"""

from collections.abc import Collection, Iterator
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.certificates.error_sets import IndexedErrors
from exactcert.impl.runtime.arrays import Floats, Indices, indices, offsets_of
from exactcert.impl.runtime.compiled import Loop, loop_helper

STEPS_A_TURN = 5_000_000
"""About 10 ms."""

FIRST_PATIENCE = 10
"""Old weights make the search rigid. It starts afresh after so many turns with no gain, or after as
many as any gain has taken."""

MOST_POINTS_COMPARED = 256
"""Of a larger cover, only so many are looked at to find one to drop."""

ADDITIONS_TO_A_RANDOM_ONE = 30
"""One in so many takes any point of the set, or the search could go round in a cycle."""

LEHMER_MULTIPLIER, LEHMER_MODULUS = 48_271, 2**31 - 1
"""Park and Miller's random numbers, which are the same whether the loop is compiled or not."""

# The places in `_State.counters`, and in `_State.totals`.
CHOSEN, SHORT, CLOCK, RANDOM, ADDED, DROPPED = range(6)
COST, BEST_COST = range(2)


class _State(NamedTuple):
    set_starts: Indices
    points: NDArray[np.uint32]
    point_starts: Indices
    sets: NDArray[np.uint32]
    costs: Floats
    inverse_costs: Floats
    wants_one: NDArray[np.bool_]
    """For each set, whether its demand is 1."""
    chosen_xor: NDArray[np.uint32]
    """For each set, the XOR of its chosen points, which names the point if there is only one."""
    surplus: NDArray[np.int32]
    """For each set, how many of its points are chosen beyond its demand. Below 0 it is short."""
    weights: Indices
    scores: Indices
    """For each point, the weight of its sets that are short, or would be if it were dropped."""
    flipped_at: Indices
    is_chosen: NDArray[np.bool_]
    is_in_best: NDArray[np.bool_]
    chosen: NDArray[np.uint32]
    short: NDArray[np.uint32]
    place_in_short: NDArray[np.uint32]
    counters: Indices
    totals: Floats


def local_search(sets: Collection[list[int]], bounds: Bounds) -> Iterator[None]:
    """Improve the cover of `bounds` a turn at a time, without end."""
    points, columns = np.unique(indices(chain.from_iterable(sets)), return_inverse=True)
    errors = IndexedErrors(offsets_of(indices(map(len, sets))), columns, len(points))
    patience = FIRST_PATIENCE
    for seed in count(1):
        start = np.flatnonzero(np.isin(points, bounds.cover)).tolist()
        search = LocalSearch(errors, start, seed=seed)
        turns = last_gain = 0
        while turns - last_gain < patience:
            turns += 1
            if cover := search.run(STEPS_A_TURN):
                bounds.improve(points[cover].tolist())
                last_gain, patience = turns, max(patience, turns)
            yield


class LocalSearch:
    """Starts from a cover that meets each set's demand. Costs are above 0; both default to 1."""

    def __init__(
        self,
        errors: IndexedErrors,
        cover: list[int],
        costs: Floats | None = None,
        demands: Indices | None = None,
        seed: int = 1,
    ) -> None:
        width, rows = errors.width, len(errors)
        costs = np.ones(width) if costs is None else costs
        demands = np.ones(rows, dtype=np.int64) if demands is None else demands
        owners = errors.owners()
        is_chosen = np.zeros(width, dtype=bool)
        is_chosen[cover] = True
        is_met_here = is_chosen[errors.points]
        met = np.bincount(owners[is_met_here], minlength=rows)
        surplus = met - demands
        chosen_xor = np.zeros(rows, dtype=np.int64)
        np.bitwise_xor.at(chosen_xor, owners[is_met_here], errors.points[is_met_here])
        is_needed_here = is_met_here & (surplus[owners] == 0)
        self._state = _State(
            set_starts=errors.offsets,
            points=errors.points.astype(np.uint32),
            point_starts=offsets_of(np.bincount(errors.points, minlength=width)),
            sets=owners[np.argsort(errors.points)].astype(np.uint32),
            costs=costs,
            inverse_costs=1 / costs,
            wants_one=demands == 1,
            chosen_xor=chosen_xor.astype(np.uint32),
            surplus=surplus.astype(np.int32),
            weights=np.ones(rows, dtype=np.int64),
            # Any XOR of points must be a valid place here.
            scores=np.bincount(errors.points[is_needed_here], minlength=1 << width.bit_length()),
            flipped_at=np.zeros(width, dtype=np.int64),
            is_chosen=is_chosen,
            is_in_best=is_chosen.copy(),
            chosen=np.argsort(~is_chosen, kind="stable").astype(np.uint32),
            short=np.zeros(rows, dtype=np.uint32),
            place_in_short=np.zeros(rows, dtype=np.uint32),
            counters=np.array([is_chosen.sum(), 0, 0, seed, -1, -1]),
            totals=np.full(2, costs[is_chosen].sum()),
        )

    def run(self, steps: int) -> list[int] | None:
        """Carry on for about so many steps, and give the best cover if it has become cheaper.

        Costs are summed in floating point, so a caller
        with exact ones must compare the covers itself.
        """
        best_cost = self._state.totals[BEST_COST]
        _search.sized_for(steps)(self._state, steps)
        if self._state.totals[BEST_COST] == best_cost:
            return None
        cover: list[int] = np.flatnonzero(self._state.is_in_best).tolist()
        return cover


@Loop
def _search(state: _State, steps: int) -> None:
    counters, totals = state.counters, state.totals
    while steps > 0 and (counters[CHOSEN] > 0 or counters[SHORT] > 0):
        counters[CLOCK] += 1
        counters[RANDOM] = counters[RANDOM] * LEHMER_MULTIPLIER % LEHMER_MODULUS
        if counters[SHORT] == 0 and totals[COST] < totals[BEST_COST]:
            _keep_as_best(state)
        if counters[CHOSEN] > 0 and totals[COST] >= totals[BEST_COST]:
            steps -= min(counters[CHOSEN], MOST_POINTS_COMPARED)
            steps -= _flip(state, _take_least_missed(state))
        else:
            steps -= _add_weight(state)
            steps -= _flip(state, _put_most_wanted(state))


@loop_helper
def _keep_as_best(state: _State) -> None:
    state.totals[BEST_COST] = state.totals[COST]
    for point in range(len(state.is_chosen)):
        state.is_in_best[point] = state.is_chosen[point]


@loop_helper
def _take_least_missed(state: _State) -> int:
    """Take off the list the point with least score for its cost, but not the one just added."""
    size, chosen = state.counters[CHOSEN], state.chosen
    stride = 1 + size // MOST_POINTS_COMPARED
    start = state.counters[RANDOM] % stride
    best_place, least, oldest = start, np.inf, 0
    for place in range(start, size, stride):
        point = chosen[place]
        loss = state.scores[point] * state.inverse_costs[point]
        is_better = loss < least or (loss == least and state.flipped_at[point] < oldest)
        if is_better and point != state.counters[ADDED]:
            best_place, least, oldest = place, loss, state.flipped_at[point]
    dropped = int(chosen[best_place])
    chosen[best_place] = chosen[size - 1]
    state.counters[CHOSEN] -= 1
    state.counters[DROPPED] = dropped
    return dropped


@loop_helper
def _put_most_wanted(state: _State) -> int:
    """Put on the list a random short set's best point. The one just dropped comes last."""
    random, place = divmod(state.counters[RANDOM], state.counters[SHORT])
    start, end = state.set_starts[state.short[place]], state.set_starts[state.short[place] + 1]
    lucky_entry = start + random % (ADDITIONS_TO_A_RANDOM_ONE * (end - start))
    added, most, oldest = -1, -1.0, 0
    for entry in range(start, end):
        point = int(state.points[entry])
        gain = state.scores[point] * state.inverse_costs[point]
        if entry == lucky_entry:
            gain = np.inf
        elif point == state.counters[DROPPED]:
            gain = 0.0
        is_better = gain > most or (gain == most and state.flipped_at[point] < oldest)
        if is_better and not state.is_chosen[point]:
            added, most, oldest = point, gain, state.flipped_at[point]
    state.chosen[state.counters[CHOSEN]] = added
    state.counters[CHOSEN] += 1
    state.counters[ADDED] = added
    return added


@loop_helper
def _add_weight(state: _State) -> int:
    """Make each short set count for more, and return the steps taken."""
    steps = 0
    for place in range(state.counters[SHORT]):
        row = state.short[place]
        state.weights[row] += 1
        for entry in range(state.set_starts[row], state.set_starts[row + 1]):
            state.scores[state.points[entry]] += 1
            steps += 1
    return steps


@loop_helper
def _flip(state: _State, point: int) -> int:
    """Add or drop the point, whose own score stays as it is, and return the steps taken."""
    change = -1 if state.is_chosen[point] else 1
    own_score, steps = state.scores[point], 1
    own_xor = point if change == -1 else 0
    for place in range(state.point_starts[point], state.point_starts[point + 1]):
        row = state.sets[place]
        weight = change * state.weights[row]
        surplus_without = state.surplus[row] + min(change, 0)
        state.surplus[row] += change
        others_xor = state.chosen_xor[row] ^ own_xor
        state.chosen_xor[row] ^= point
        steps += 1
        if state.wants_one[row] and surplus_without >= 0:
            # The common case takes no branch, which makes the search three times as fast.
            state.scores[others_xor] -= weight * (surplus_without == 0)
        elif -1 <= surplus_without <= 0:
            # A set that hangs on this point matters to those outside, and else to the chosen.
            matters_to_chosen = surplus_without == 0
            for entry in range(state.set_starts[row], state.set_starts[row + 1]):
                other = state.points[entry]
                state.scores[other] -= weight * (state.is_chosen[other] == matters_to_chosen)
                steps += 1
            if surplus_without == -1 and change == -1:
                state.short[state.counters[SHORT]] = row
                state.place_in_short[row] = state.counters[SHORT]
                state.counters[SHORT] += 1
            elif surplus_without == -1:
                state.counters[SHORT] -= 1
                last = state.short[state.counters[SHORT]]
                state.short[state.place_in_short[row]] = last
                state.place_in_short[last] = state.place_in_short[row]
    state.scores[point] = own_score
    state.is_chosen[point] = change == 1
    state.flipped_at[point] = state.counters[CLOCK]
    state.totals[COST] += change * state.costs[point]
    return steps
