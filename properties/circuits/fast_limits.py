"""What the model counter does at the limits of its methods: it hands over, or says nothing."""

import math
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple
from unittest.mock import patch

from exactcert.impl.circuits import covers, diagrams, sat
from exactcert.impl.circuits.plan import (
    UNFINISHED,
    DecisionDiagrams,
    Sat,
    Simulation,
    Step,
    count_models,
)
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.circuits.fast_counting import (
    AN_HOUR,
    CountModels,
    finds_no_errors,
    question_about,
)
from exactcert.properties.circuits.fast_wide_circuits import Known, at_least, needle, pigeons
from exactcert.properties.declaration import exhaustive
from exactcert.properties.runtime.fast_stopping import outcome_of
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits


@exhaustive(
    "fast-counting-limits",
    "Section 6",
    lambda: [at_least(12, 8), pigeons(4)],
    broken={
        "a search that gives up has found nothing": {"accepted_input": lambda circuit: None},
        "there are never any errors": {"count": finds_no_errors},
    },
)
def a_method_that_gives_up_hands_over(
    known: Known,
    count: CountModels = count_models,
    accepted_input: Callable[[Circuit], Bits | None] = sat.accepted_input,
) -> None:
    """When diagrams or a SAT search outgrow their limits, they say nothing, and a child process
    gets the answer (two circuits, with the limits made tiny)."""
    question = question_about(known.circuit)

    def counts(*plan: Step) -> list[int] | None:
        return count(question, Deadline(), plan).counts

    exact = [known.count] * 2
    with patch.object(diagrams, "MOST_SAFE_PAIRS", 4), patch.object(sat, "BRIEF_CONFLICTS", 1):
        assert counts(DecisionDiagrams(), Sat()) is None
        assert counts(DecisionDiagrams(in_child=True)) == exact
        assert counts(Sat(in_child=True)) == (None if known.count else exact)
        example = accepted_input(known.circuit)
    assert (example is None) == (known.count == 0)
    assert example is None or evaluate(known.circuit, example) == (1,)
    with patch.object(diagrams, "MOST_VARIABLES", known.circuit.inputs):
        assert counts(DecisionDiagrams()) == exact
    with patch.object(diagrams, "MOST_VARIABLES", known.circuit.inputs - 1):
        assert counts(DecisionDiagrams(), DecisionDiagrams(in_child=True)) is None
    with patch.object(sat, "MOST_BRIEF_NODES", 0):
        assert count(question, Deadline(), [Sat()]) == UNFINISHED
    assert counts(DecisionDiagrams(nodes=known.circuit.inputs + 8)) is None


class _Budgeted(NamedTuple):
    step: Simulation
    inputs: int
    time_limit: float
    runs: bool


@exhaustive(
    "fast-simulation-budget",
    "Section 6",
    lambda: [
        _Budgeted(Simulation(most_seconds=0), 8, math.inf, runs=False),
        _Budgeted(Simulation(most_seconds=0), 8, AN_HOUR, runs=False),
        _Budgeted(Simulation(0, may_fill_a_time_limit=True), 8, math.inf, runs=False),
        _Budgeted(Simulation(0, may_fill_a_time_limit=True), 8, AN_HOUR, runs=True),
        _Budgeted(Simulation(most_seconds=0.02), 22, math.inf, runs=True),
        _Budgeted(Simulation(most_seconds=0.001), 26, math.inf, runs=False),
    ],
    broken={"there are never any errors": {"count": finds_no_errors}},
)
def simulation_runs_only_within_its_budget(
    case: _Budgeted, count: CountModels = count_models
) -> None:
    """Simulation counts exactly when its estimate fits its budget, or a time limit that it may
    fill (six budgets)."""
    question = question_about(needle(case.inputs).circuit)
    found = count(question, Deadline().share(1, at_most=case.time_limit), [case.step])
    assert found.counts == ([1, 1] if case.runs else None)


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
