"""`coverage` from end to end, against brute force by the spec."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from unittest.mock import patch

from hypothesis import strategies as st

from exactcert.certificates import survivors
from exactcert.certificates.coverage import coverage
from exactcert.impl.certificates import search
from exactcert.impl.certificates.error_sets import from_lists, missed_by
from exactcert.impl.certificates.reductions import ReducedProblem, greedy_packing
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import hypergraphs
from exactcert.sources.listed import listed_source
from exactcert.sources.oracles import Hypotheses, OracleSource
from exactcert.spec.certificates import coverage as spec
from exactcert.spec.certificates.error_sets import certifies
from exactcert.spec.types.certificates import Name

WIDTH = 7
ErrorsByName = dict[Name, frozenset[int]]


@st.composite
def tested_hypotheses(draw: st.DrawFn) -> tuple[ErrorsByName, frozenset[int]]:
    """Error sets that need a solver, among others of any size, and a sample of a few points."""
    points = st.integers(0, WIDTH - 1)
    sets = [*draw(hypergraphs(WIDTH)), *draw(st.lists(st.frozensets(points), max_size=3))]
    named = {f"h{row}": frozenset(errors) for row, errors in enumerate(draw(st.permutations(sets)))}
    return dict(named.items()), draw(st.frozensets(points, max_size=4))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Unlisted(OracleSource):
    """Hypotheses that are given away one at a time, as those of a large class are."""

    hidden: ErrorsByName

    def escaping(self, sample: Collection[int], mistakes: int, deadline: Deadline) -> Hypotheses:
        first = spec.survivors(self.hidden, frozenset(sample))[:1]
        return {name: self.hidden[name] for name in first}

    def errors_of(self, hypothesis: Name) -> Collection[int] | None:
        return self.hidden.get(hypothesis)


@sampled(
    "coverage",
    "Section 3",
    tested_hypotheses(),
    broken={
        "the last example is not run": {
            "miss": lambda errors, points: missed_by(errors, points[:-1])
        },
        "every point is an addition": {
            "cover": lambda problem, deadline: list(problem.points),
            "pack": lambda sets: [*sets] * WIDTH,
        },
    },
    effort=0.25,
)
def coverage_names_the_survivors_and_the_fewest_additions(
    case: tuple[ErrorsByName, frozenset[int]],
    miss: Callable[..., object] = missed_by,
    cover: Callable[..., object] = ReducedProblem.greedy_cover,
    pack: Callable[..., object] = greedy_packing,
) -> None:
    """`coverage` is true exactly when the sample is a certificate, names the hypotheses that survive
    it, and adds the fewest examples that make it one, whether the hypotheses are listed or not."""
    errors, sample = case
    table = listed_source(
        from_lists(list(errors.values()), WIDTH), list(errors), range(WIDTH), WIDTH
    )
    oracle = _Unlisted(hidden=errors, examples=range(WIDTH), population=WIDTH, title="")
    with (
        patch.object(survivors, "missed_by", miss),
        patch.object(ReducedProblem, "greedy_cover", cover),
        patch.object(search, "greedy_packing", pack),
    ):
        listed, unlisted = coverage(table, sample), coverage(oracle, sample)
    assert listed.hypotheses == len(errors)
    assert listed.caught == len(spec.caught(errors, sample))
    assert listed.survivors == spec.survivors(errors, sample)
    assert listed.indistinguishable == spec.indistinguishable(errors)
    assert set(unlisted.survivors) <= set(listed.survivors)
    fewest = spec.fewest_additions(errors.values(), sample)
    for found in (listed, unlisted):
        assert bool(found) == certifies(sample, errors.values(), 0) == (not found.survivors)
        assert certifies(sample.union(map(int, found.additions)), errors.values(), 0)
        assert found.optimal and len(found.additions) == found.lower_bound == fewest
