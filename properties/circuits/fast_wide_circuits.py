"""The model counter on circuits too wide to enumerate, whose counts the theory gives."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from unittest.mock import patch

from exactcert.impl.circuits import covers, diagrams, sat
from exactcert.impl.circuits.plan import (
    PLAN,
    DecisionDiagrams,
    Sampling,
    Sat,
    Simulation,
    Step,
    count_models,
)
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.circuits.fast_counting import CountModels, finds_no_errors, question_about
from exactcert.properties.declaration import exhaustive
from exactcert.properties.runtime.fast_stopping import outcome_of
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.recogniser import addition
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits


@dataclass(frozen=True)
class _Known:
    """A circuit with one output, and the number of inputs that it accepts."""

    name: str
    circuit: Circuit = field(repr=False)
    count: int = field(repr=False)


def _at_least(n: int, k: int) -> _Known:
    count = sum(math.comb(n, ones) for ones in range(k, n + 1))
    return _Known(f"at least {k} of {n}", functions.at_least(n, k), count)


def _needle(n: int) -> _Known:
    draft = Draft(n)
    literals = [~i if i % 3 else i for i in range(n)]
    return _Known(f"one input of 2^{n}", draft.circuit(draft.add("and", literals)), 1)


def _pigeons(holes: int) -> _Known:
    """Each of holes + 1 pigeons has a hole to itself: impossible, and hard for a SAT solver."""
    draft = Draft((holes + 1) * holes)
    pigeons = [range(first, first + holes) for first in range(0, draft.inputs, holes)]
    housed = [draft.add("or", pigeon) for pigeon in pigeons]
    pairs = [pair for hole in zip(*pigeons, strict=True) for pair in combinations(hole, 2)]
    apart = [~draft.add("and", pair) for pair in pairs]
    return _Known(f"{holes} holes", draft.circuit(draft.add("and", [*housed, *apart])), 0)


def _wide_circuits() -> Iterator[_Known]:
    yield _at_least(23, 12)
    yield _at_least(40, 31)
    yield _Known("parity of 1,100", functions.parity(1100), 2**1099)
    yield _Known("sums of 10 bits", addition.recogniser(10), 4**10)
    yield _needle(70)
    yield _pigeons(6)


@exhaustive(
    "fast-wide-counting",
    "Section 6",
    _wide_circuits,
    broken={"there are never any errors": {"count": finds_no_errors}},
)
def the_counter_is_exact_past_enumeration(known: _Known, count: CountModels = count_models) -> None:
    """The counter gives the exact count, and true examples, for thresholds, parity, addition, a
    single input and the pigeonhole principle (six circuits of 23 to 1,100 inputs)."""
    found = count(question_about(known.circuit), Deadline(), PLAN)
    assert found.counts == [known.count] * 2
    assert bool(found.examples) == bool(known.count)
    assert all(evaluate(known.circuit, x) == (1,) for x in found.examples)


@exhaustive(
    "fast-counting-steps",
    "Section 6",
    lambda: [(step, known) for step in PLAN for known in (_needle(20), _pigeons(3))],
    broken={"there are never any errors": {"count": finds_no_errors}},
)
def each_step_of_our_plan_does_its_part(
    case: tuple[Step, _Known], count: CountModels = count_models
) -> None:
    """Each step of the counter's plan is right on its own, those in a child process too (a circuit
    that accepts one input of 2^20, and one that accepts none)."""
    step, known = case
    if isinstance(step, Sat | DecisionDiagrams):  # A busy machine must not fail the check.
        step = replace(step, most_seconds=math.inf)
    found = count(question_about(known.circuit), Deadline(), [step])
    assert all(evaluate(known.circuit, x) == (1,) for x in found.examples)
    if isinstance(step, Sampling):
        assert found.counts is None
        return
    assert len(found.examples) == known.count
    only_searches = isinstance(step, Sat) and known.count > 0
    assert found.counts == (None if only_searches else [known.count] * 2)


@exhaustive(
    "fast-counting-limits",
    "Section 6",
    lambda: [_at_least(30, 20), _pigeons(5)],
    broken={
        "a search that gives up has found nothing": {"accepted_input": lambda circuit: None},
        "there are never any errors": {"count": finds_no_errors},
    },
)
def a_method_that_gives_up_hands_over(
    known: _Known,
    count: CountModels = count_models,
    accepted_input: Callable[[Circuit], Bits | None] = sat.accepted_input,
) -> None:
    """When diagrams or a SAT search outgrow their limits, they say nothing, and a child process
    gets the answer (two circuits, with the limits made tiny)."""
    question = question_about(known.circuit)
    without_simulation = [step for step in PLAN if not isinstance(step, Simulation)]
    counting_here = [step for step in without_simulation if not getattr(step, "in_child", False)]
    with patch.object(diagrams, "MOST_SAFE_PAIRS", 4), patch.object(sat, "BRIEF_CONFLICTS", 1):
        assert count(question, Deadline(), counting_here).counts is None
        assert count(question, Deadline(), without_simulation).counts == [known.count] * 2
        example = accepted_input(known.circuit)
    assert (example is None) == (known.count == 0)
    assert example is None or evaluate(known.circuit, example) == (1,)


@exhaustive(
    "fast-large-covers",
    "Section 3",
    lambda: [(6, 3)],
    broken={"a cover that is too large is cut short": {"cubes_of": lambda *_: [["1" * 6]]}},
)
def a_large_cover_is_whole_or_refused(
    case: tuple[int, int], cubes_of: Callable[..., list[list[str]]] = covers.cubes_of
) -> None:
    """A two-level form that a child process finds has every prime implicant of a threshold, and
    one of too many inputs is refused (at least 3 of 6, with the limits made tiny)."""
    n, k = case
    question = question_about(functions.at_least(n, k))
    graph, roots = question.graph, question.roots[:1]
    with patch.object(diagrams, "MOST_SAFE_PAIRS", 4):
        [cubes] = cubes_of(graph, roots)
    assert sorted(cubes) == sorted(set(map("".join, permutations("1" * k + "-" * (n - k)))))
    with patch.object(covers, "MOST_COVER_INPUTS", n - 1):
        assert outcome_of(lambda: cubes_of(graph, roots)) is InputError
