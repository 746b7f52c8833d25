"""Targets with their classes."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

from exactcert.spec.certificates.definitions import errors

LABELS = ("a", "b", "c")


@dataclass(frozen=True)
class Problem:
    """A target and a class, on the domain 0, 1, 2, …"""

    target: dict[int, str]
    hypotheses: list[dict[int, str]]

    @property
    def error_sets(self) -> list[frozenset[int]]:
        """E_h for each hypothesis, in order."""
        return [errors(self.target, hypothesis) for hypothesis in self.hypotheses]


@st.composite
def problems(draw: st.DrawFn, max_points: int = 6, max_hypotheses: int = 8) -> Problem:
    """Problems with three labels. Many have only small error sets, which no reduction settles."""
    size = draw(st.integers(1, max_points))
    target = dict(enumerate(draw(st.lists(st.sampled_from(LABELS), min_size=size, max_size=size))))
    fewest, most = draw(st.sampled_from([(0, size), (1, 2), (2, 2), (2, 3), (3, 3)]))
    orders = st.permutations(range(size))
    hypotheses = []
    for _ in range(draw(st.integers(0, max_hypotheses))):
        wrong = draw(orders)[: draw(st.integers(fewest, most))]
        shift = draw(st.integers(1, len(LABELS) - 1))
        changes = {x: LABELS[LABELS.index(target[x]) - shift] for x in wrong}
        hypotheses.append(target | changes)
    return Problem(target, hypotheses)


@st.composite
def sampled_problems(draw: st.DrawFn) -> tuple[Problem, frozenset[int]]:
    """A problem and some of its points."""
    problem = draw(problems())
    return problem, draw(st.frozensets(st.sampled_from(list(problem.target))))


@st.composite
def hypergraphs(draw: st.DrawFn, max_points: int = 11) -> list[list[int]]:
    """Many error sets of two to four points each, where a solver must branch to prove a minimum."""
    points = draw(st.sampled_from(range(4, max_points + 1)))
    sizes = draw(st.sampled_from([[2], [3], [2, 3], [3, 4]]))
    possible = [list(errors) for size in sizes for errors in combinations(range(points), size)]
    count = draw(st.sampled_from([points // 2, points, 2 * points, 3 * points]))
    shuffler = draw(st.randoms(use_true_random=True))
    return shuffler.sample(possible, min(count, len(possible)))


def tolerances() -> st.SearchStrategy[Fraction]:
    """Values of ε, often exactly a share of a small domain."""
    return st.fractions(0, 1, max_denominator=12)
