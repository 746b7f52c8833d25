"""What follows from the definitions of costs, kept examples, repeats, telling apart and contest."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from exactcert.properties.declaration import sampled
from exactcert.spec.certificates import questions as spec
from exactcert.spec.certificates.error_sets import certifies
from exactcert.spec.types.certificates import Need, Question, Subject

WIDTH = 7
Examples = frozenset[int]


@dataclass(frozen=True)
class Asked:
    """The errors of some hypotheses, and a question about them."""

    sets: list[Examples]
    question: Question

    def as_array(self) -> NDArray[np.bool_]:
        """What a user would pass."""
        cells = [[example in errors for example in range(WIDTH)] for errors in self.sets]
        return np.array(cells, dtype=bool).reshape(-1, WIDTH)

    def needs(self) -> dict[Subject, Need]:
        """The need of each hypothesis and of each pair, by position."""
        unusable, needs = spec.barred(self.sets, self.question), dict[Subject, Need]()
        for at, errors in enumerate(self.sets):
            needs[at] = spec.need_to_catch(errors, unusable, self.question)
        for (at, one), (other_at, other) in combinations(enumerate(self.sets), 2):
            needs[at, other_at] = spec.need_to_tell_apart(one, other, self.question)
        return needs


COSTS = [
    st.integers(0, 3),
    st.integers(5, 9),
    st.integers(1, 10**17),
    st.integers(10**17, 10**17 + 5),
]
"""With free examples, close, finer than a float, and so close that floats see no difference."""


@st.composite
def asked(draw: st.DrawFn) -> Asked:
    """Mostly sets of two to four examples, which no rule settles, and any mix of conditions."""
    shuffler = draw(st.randoms(use_true_random=True))
    sizes = shuffler.choice([[2], [2], [3], [2, 3, 4], range(WIDTH + 1)])
    hard_for_all = shuffler.choice([[], [], [], [0]])
    sets = [
        frozenset([*hard_for_all, *shuffler.sample(range(WIDTH), shuffler.choice(sizes))])
        for _ in range(shuffler.choice([0, 2, 5, 9, 9, 14, 14]))
    ]
    each = draw(st.sampled_from([None, *COSTS]))
    question = Question(
        mistakes=shuffler.choice([0, 0, 0, 1, 2]),
        times=shuffler.choice([1, 1, 1, 2, 3]),
        distinguish=shuffler.random() < 0.4,
        contested=shuffler.random() < (0.8 if hard_for_all else 0.2),
        keep=frozenset(shuffler.sample(range(WIDTH), shuffler.choice([0, 0, 1, 2]))),
        costs=None if each is None else {example: draw(each) for example in range(WIDTH)},
    )
    return Asked(sets, question)


def _one_too_many(sets: Collection[Examples], question: Question) -> int:
    return spec.fewest_to_tell_apart(sets, question) + 1


@sampled(
    "questions",
    "Section 3",
    st.tuples(asked(), st.frozensets(st.integers(0, WIDTH - 1), max_size=4)),
    broken={
        "a deceiver is caught only once": {
            "answers": lambda sample, sets, question: spec.answers(
                sample, sets, replace(question, times=1)
            )
        },
        "one more example is thought to be needed": {"fewest": _one_too_many},
    },
)
def a_certificate_meets_every_need(
    case: tuple[Asked, Examples],
    answers: Callable[..., bool] = spec.answers,
    fewest: Callable[..., int] = spec.fewest_to_tell_apart,
) -> None:
    """Usable examples answer a question just when they meet the need of each hypothesis and pair. To
    tell n hypotheses apart takes log₂ n of them, and the plain question is that of Section 3."""
    asked, left_out = case
    sets, question = asked.sets, asked.question
    usable = frozenset(range(WIDTH)) - spec.barred(sets, question)
    sample = (usable - left_out) | question.keep
    meets_all = all(len(need.examples & sample) >= need.times for need in asked.needs().values())
    assert answers(sample, sets, question) == meets_all
    plain = Question(question.mistakes)
    assert answers(sample, sets, plain) == certifies(sample, sets, question.mistakes)
    if meets_all:
        cost = spec.cost(sample, question)
        assert spec.least_cost_of_size(len(sample), question) <= cost
        assert spec.least_size_of_cost(cost, question) <= len(sample)
    if meets_all and question.distinguish:
        assert len(set(sets)) <= 2 ** fewest(sets, question) <= 2 ** len(sample)
