"""The search for a counterexample, against the spec's error sets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.audit.batches import Batch, Outputs
from exactcert.impl.audit.comparison import Comparison, Outcome, Reading
from exactcert.impl.audit.decisions import Decision
from exactcert.impl.audit.grids import Grid, Rows
from exactcert.impl.audit.sides import Side
from exactcert.impl.search.hunt import Hunt
from exactcert.impl.search.shrinking import IsWrong, with_lower_columns
from exactcert.impl.search.spaces import GridSpace, ListSpace, Space, TableSpace
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates.definitions import errors

SOURCE = "Section 6"

Point = tuple[int, ...]
Table = dict[Point, float]


@dataclass
class _Recorded:
    """A black box that gives a score to each input, and notes all that it is asked."""

    score: Callable[[Point], float]
    in_batches: Callable[[Point], float] | None = None
    asked: list[Point] = field(default_factory=list)

    def __call__(self, batch: Batch) -> Outputs:
        points = list(map(tuple, batch.inputs.tolist()))
        self.asked += points
        score = self.in_batches if self.in_batches and len(points) > 1 else self.score
        return Outputs(np.array(list(map(score, points)), dtype=float), "float64")


def _against_acceptance(model: _Recorded) -> Comparison:
    """The target accepts everything, so an error is a negative score."""
    target = Side("the target", lambda batch: Outputs(np.ones(len(batch), dtype=bool), "bool"))
    side = Side("the model", model, is_black_box=True, may_give_scores=True)
    return Comparison(side, target, Reading(Decision(threshold=0)))


@dataclass(frozen=True)
class SmallSearch:
    """A domain small enough to list, the points on which a model errs, and how it is searched."""

    sizes: tuple[int, ...]
    kind: Literal["grid", "table", "list"]
    wrong: frozenset[int]
    wrong_in_batches: frozenset[int]
    """Further errors, which the model does not make on one input alone."""
    has_margins: bool
    budget: int
    batch_size: int
    seed: int


@st.composite
def small_searches(draw: st.DrawFn) -> SmallSearch:
    """Budgets that end at any step of a search, and budgets that outlast the domain."""
    sizes = draw(st.sampled_from([(2,) * 7, (3, 40), (1, 100), (7, 1, 5), (2,), (1,)]))
    points = st.integers(0, Grid(sizes).size - 1)
    return SmallSearch(
        sizes=sizes,
        kind=draw(st.sampled_from(["table", "grid", "list"])),
        wrong=draw(st.frozensets(points, max_size=2)),
        wrong_in_batches=draw(st.just(frozenset[int]()) | st.frozensets(points, max_size=40)),
        has_margins=draw(st.sampled_from([True, True, False])),
        budget=draw(st.just(1000) | st.integers(1, 60)),
        batch_size=draw(st.sampled_from([64, 5, 1])),
        seed=draw(st.integers(0, 99)),
    )


def _scores(case: SmallSearch, wrong: frozenset[int]) -> Table:
    points = product(*map(range, case.sizes))
    sizes = {x: 1 + case.has_margins * (sum(x) % 5) for x in points}
    return {x: -size if at in wrong else size for at, (x, size) in enumerate(sizes.items())}


def _space(case: SmallSearch) -> Space:
    grid, generator = Grid(case.sizes), np.random.default_rng(case.seed)
    if case.kind == "grid":
        return GridSpace(grid, generator)
    listed = TableSpace if case.kind == "table" else ListSpace
    return listed(grid.size, lambda points: Batch(grid.rows_at(points), points), generator)


class _TrustsBatches(Hunt):
    def _confirmed(self, row: Rows, together: Outcome, place: int) -> Outcome:
        return together


class _ConfirmsForFree(Hunt):
    def _confirmed(self, row: Rows, together: Outcome, place: int) -> Outcome:
        self.spent -= 1
        return super()._confirmed(row, together, place)


@sampled(
    "fast-search",
    SOURCE,
    small_searches(),
    broken={
        "an error in a batch is believed": {"new_hunt": _TrustsBatches},
        "running an input alone is not counted": {"new_hunt": _ConfirmsForFree},
    },
    effort=0.5,
)
def a_search_reports_only_true_errors(case: SmallSearch, new_hunt: type[Hunt] = Hunt) -> None:
    """On a grid, a table or a list, a search stays in the domain and within its budget, counts every
    evaluation, reports only what is an error on its own, and misses none if it stops early."""
    alone, together = _scores(case, case.wrong), _scores(case, case.wrong | case.wrong_in_batches)
    model = _Recorded(alone.__getitem__, together.__getitem__)
    hunt = new_hunt(_against_acceptance(model), lambda: _space(case), case.budget, case.batch_size)
    hunt.run()
    wrong = errors(dict.fromkeys(alone, True), {x: score >= 0 for x, score in alone.items()})
    assert set(model.asked) <= set(alone)
    assert len(model.asked) == hunt.spent <= case.budget
    if hunt.catch is not None:
        [caught] = hunt.space.batch(hunt.catch.row[None]).inputs.tolist()
        assert tuple(caught) in wrong
        assert hunt.catch.after <= hunt.spent
    elif hunt.spent < case.budget:
        assert set(model.asked) == set(alone)
        assert not wrong


_SIZES = st.sampled_from([2, 1, 10, 113, 10**10, 2**32, 2**63 - 1])


@st.composite
def floors(draw: st.DrawFn) -> tuple[Point, Point]:
    """Ranges up to the longest, and a row in them that is 0 in all but a few columns."""
    sizes = tuple(draw(st.lists(_SIZES, min_size=1, max_size=12)))
    columns = draw(st.sets(st.integers(0, len(sizes) - 1), min_size=1, max_size=2))
    floor = (
        draw(st.integers(0, size - 1)) if at in columns else 0 for at, size in enumerate(sizes)
    )
    return sizes, tuple(floor)


class _OnePastTheEnd(GridSpace):
    def corners(self) -> Rows:
        return np.vstack([super().corners(), self.sizes])


class _OnlyHalvesOnce(GridSpace):
    def shrink(self, row: Rows, is_wrong: IsWrong) -> None:
        with_lower_columns(row, lambda lower: 2 * lower.max() >= row.max() and is_wrong(lower))


@sampled(
    "fast-shrinking",
    SOURCE,
    floors(),
    broken={
        "a range includes its size": {"space": _OnePastTheEnd},
        "shrinking gives up halfway": {"space": _OnlyHalvesOnce},
    },
    effort=0.15,
)
def a_search_shrinks_an_error_to_where_it_begins(
    case: tuple[Point, Point], space: Callable[..., Any] = GridSpace
) -> None:
    """On ranges of any length a search never leaves the grid. If the errors are the rows that are
    nowhere below some row, it reports that very row."""
    sizes, floor = case

    def hunted(model: _Recorded, budget: int) -> Hunt:
        grid, generator = Grid(sizes), np.random.default_rng(0)
        hunt = Hunt(_against_acceptance(model), lambda: space(grid, generator), budget, 64)
        hunt.run()
        assert all(
            0 <= value < size for x in model.asked for value, size in zip(x, sizes, strict=True)
        )
        return hunt

    assert hunted(_Recorded(lambda x: 1 + sum(x) % 7), budget=200).catch is None

    def score(x: Point) -> float:
        return -1 if all(value >= least for value, least in zip(x, floor, strict=True)) else 1

    catch = hunted(_Recorded(score), budget=3000).catch
    assert catch is not None
    assert tuple(catch.row.tolist()) == floor
