"""Ask a SAT solver whether a cover and a family of disjoint sets can be of one size.

If they are, the cover is minimum and the family is its witness (Proposition 4.1). Each set of the
family then has exactly one point of the cover, which leaves the solver little choice.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain

from pysat.solvers import Minicard

from exactcert.impl.certificates.bounds import Bounds

WITNESS_CONFLICTS = 2_000
CONFLICTS_A_TURN = 2_000
"""About 10 ms."""


def tight_cover(
    sets: Collection[list[int]], packing: Collection[list[int]], bounds: Bounds
) -> Iterator[None]:
    """Find, a turn at a time, a cover as small as the packing, or raise the bound past that."""
    if bounds.lower > len(packing):
        return
    points = list(chain.from_iterable(packing))
    variables = {point: variable for variable, point in enumerate(points, 1)}
    with Minicard() as solver:
        for members in sets:
            solver.add_clause([variables[point] for point in members if point in variables])
        for members in packing:
            solver.add_atmost([variables[point] for point in members], 1)
        while bounds.lower <= len(packing):
            solver.conf_budget(CONFLICTS_A_TURN)
            exists = solver.solve_limited(expect_interrupt=True)
            if exists:
                bounds.improve(
                    [points[literal - 1] for literal in solver.get_model() if literal > 0]
                )
                return
            if exists is not None:
                bounds.improve(lower=len(packing) + 1)
            yield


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
