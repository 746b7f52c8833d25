"""The search for the cheapest answer to a question, and for its proof, against the definitions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates import questions
from exactcert.impl.certificates.error_sets import (
    ErrorSets,
    barred_points,
    from_lists,
    from_matrix,
)
from exactcert.impl.certificates.lower_bounds import prove_lower_bound
from exactcert.impl.certificates.needs import TARGET, Needs
from exactcert.impl.certificates.questions import cheapest_cover
from exactcert.impl.certificates.search import BATCH
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.certificates.questions import WIDTH, Asked, asked
from exactcert.properties.declaration import sampled
from exactcert.properties.runtime.countdown import after_looks
from exactcert.spec.certificates import questions as spec
from exactcert.spec.certificates.lower_bounds import proves
from exactcert.spec.types.certificates import Cover, Proof, Question, Subject

Search = Callable[..., Cover]

LIMITS = [
    {"FIRST_ROUND_SECONDS": questions.FIRST_ROUND_SECONDS},
    {"FIRST_ROUND_SECONDS": 1e-4},
    {"FIRST_ROUND_SECONDS": 1e-4, "ENTRIES_AT_ONCE": 40},
]
"""Tight limits make a small problem run out of time and room in its rounds, as a large one does."""


def _forgetting(**defaults: Any) -> dict[str, Search]:
    def search(errors: ErrorSets, question: Question, deadline: Deadline, batch: int) -> Cover:
        return cheapest_cover(errors, replace(question, **defaults), deadline, batch=batch)

    return {"search": search}


def _in_floats(errors: ErrorSets, question: Question, deadline: Deadline, batch: int) -> Cover:
    rounded = {example: int(float(question.cost_of(example))) for example in range(WIDTH)}
    return cheapest_cover(errors, replace(question, costs=rounded), deadline, batch=batch)


@sampled(
    "fast-questions",
    "Section 3",
    st.tuples(asked(), st.booleans(), st.sampled_from([BATCH, 2]), st.sampled_from(LIMITS)),
    broken={
        "costs are ignored": _forgetting(costs=None),
        "costs pass through floats": {"search": _in_floats},
        "nothing is kept": _forgetting(keep=frozenset()),
        "once is enough": _forgetting(times=1),
        "nobody is told apart": _forgetting(distinguish=False),
        "examples that all fail are used": _forgetting(contested=False),
    },
)
def the_search_finds_a_cheapest_answer(
    case: tuple[Asked, bool, int, dict[str, Any]], search: Search = cheapest_cover
) -> None:
    """For any mix of conditions, the search gives a certificate of exactly the least cost, with that
    cost as its bound, and with no example that it could do without."""
    asked, is_packed, batch, limits = case
    sets, question = asked.sets, asked.question
    errors = from_matrix(asked.as_array()) if is_packed else from_lists(sets, WIDTH)
    with patch.multiple(questions, **limits):
        cover = search(errors, question, Deadline(), batch=batch)
    sample = frozenset(cover.points)
    assert spec.answers(sample, sets, question)
    assert spec.cost(cover.points, question) == cover.lower_bound == spec.least_cost(sets, question)
    assert not any(spec.answers(sample - {example}, sets, question) for example in sample)
    if question.distinguish:
        assert cover.fewest_points == spec.fewest_to_tell_apart(sets, question)


def _called_cheapest(errors: ErrorSets, question: Question, *others: Any, **named: Any) -> Cover:
    cover = cheapest_cover(errors, question, *others, **named)
    return replace(cover, lower_bound=spec.cost(cover.points, question) + 1)


@sampled(
    "honest-costs",
    "Section 3",
    st.tuples(asked(), st.integers(0, 30)),
    broken={"the bound is overstated": {"search": _called_cheapest}},
    effort=0.4,
)
def a_stopped_search_brackets_the_least_cost(
    case: tuple[Asked, int], search: Search = cheapest_cover
) -> None:
    """Wherever the search is stopped or abandoned, it has a certificate and a true bound on the cost."""
    asked, looks = case
    sets, question = asked.sets, asked.question
    kept: list[Cover] = []
    last = search(from_lists(sets, WIDTH), question, after_looks(looks), keep=kept.append)
    least = spec.least_cost(sets, question)
    for cover in [*kept, last]:
        assert spec.answers(frozenset(cover.points), sets, question)
        assert cover.lower_bound <= least


@sampled(
    "cost-proofs",
    "Proposition 4.1",
    asked(),
    broken={
        "a proof is sought for one unit less": {
            "prove": lambda problem, bound, *rest: prove_lower_bound(problem, bound - 1, *rest)
        },
        "the checker takes every example to be dear": {
            "check": lambda proof, bound, needs, cost: proves(proof, bound, needs, lambda _: bound)
        },
    },
    effort=0.6,
)
def the_least_cost_has_a_proof_and_no_more_has(
    case: Asked,
    prove: Callable[..., Proof | None] = prove_lower_bound,
    check: Callable[..., bool] = proves,
) -> None:
    """For any question, the least cost is proved to the checker's satisfaction, and never a unit more."""
    question, errors, needs = case.question, from_lists(case.sets, WIDTH), case.needs()
    subjects: list[Subject] = [subject for subject, need in needs.items() if need.times]
    pairs = [subject if isinstance(subject, tuple) else (subject, TARGET) for subject in subjects]
    every_need = Needs(errors, question, barred_points(errors, question))
    problem = every_need.problem(np.array(pairs, dtype=np.int64).reshape(-1, 2), question.keep)
    least = spec.least_cost(case.sets, question)
    proof = prove(problem, least, subjects, range(WIDTH), Deadline())
    besides_the_kept = least - spec.cost(question.keep, question)
    assert proof is not None
    assert check(proof, besides_the_kept, needs, question.cost_of)
    assert not check(proof, besides_the_kept + 1, needs, question.cost_of)
    assert prove(problem, least + 1, subjects, range(WIDTH), Deadline()) is None
