"""The local search for cheap covers, against the definition."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates import local_search
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import hypergraphs

WIDTH = 7
STEPS_A_RUN, MOST_RUNS = 300, 200
Case = tuple[list[list[int]], list[int], list[int]]


@st.composite
def priced_hypergraphs(draw: st.DrawFn) -> Case:
    """Sets, the cost of each point, and the demand of each set. Often all are 1."""
    sets = draw(hypergraphs(WIDTH))
    dearest, most_demanded = draw(st.sampled_from([(1, 1), (5, 1), (1, 2), (5, 2)]))
    costs = [draw(st.integers(1, dearest)) for _ in range(WIDTH)]
    return sets, costs, [draw(st.integers(1, most_demanded)) for _ in sets]


def _from_one_demand(*given: object) -> local_search.LocalSearch:
    return local_search.LocalSearch(*given[:-1])  # type: ignore[arg-type]


@sampled(
    "fast-local-search",
    "Section 3",
    priced_hypergraphs(),
    broken={
        "each demand is taken as 1": {"start": _from_one_demand},
    },
    effort=0.3,
)
def local_search_gives_ever_cheaper_covers(
    case: Case,
    start: Callable[..., local_search.LocalSearch] = local_search.LocalSearch,
) -> None:
    """Each cover from the local search meets every demand and is cheaper than the last, and on a few
    points it soon reaches the cheapest."""
    sets, costs, demands = case

    def is_cover(points: tuple[int, ...] | list[int]) -> bool:
        met = [len(set(points).intersection(members)) for members in sets]
        return all(count >= demand for count, demand in zip(met, demands, strict=True))

    samples = (some for size in range(WIDTH + 1) for some in combinations(range(WIDTH), size))
    cheapest = min(sum(costs[point] for point in some) for some in samples if is_cover(some))
    everything, cost = list(range(WIDTH)), sum(costs)
    search = start(from_lists(sets, WIDTH), everything, np.array(costs, float), np.array(demands))
    for _ in range(MOST_RUNS):
        cover = search.run(STEPS_A_RUN)
        if cover is not None:
            assert is_cover(cover) and sum(costs[point] for point in cover) < cost
            cost = sum(costs[point] for point in cover)
        if cost == cheapest:
            break
    assert cost == cheapest
