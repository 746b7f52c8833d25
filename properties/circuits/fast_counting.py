"""The model counter: each method on its own, and every plan of them, against the spec's evaluator."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from unittest.mock import patch

from hypothesis import strategies as st

from exactcert.impl.audit.loop import MOST_EXAMPLES
from exactcert.impl.circuits import counting, simulation
from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.circuits.plan import (
    PLAN,
    DecisionDiagrams,
    Question,
    Sampling,
    Sat,
    Simulation,
    Step,
    count_models,
)
from exactcert.impl.circuits.sat import Search
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.progress import silent
from exactcert.properties.declaration import sampled
from exactcert.properties.runtime.countdown import after_looks
from exactcert.properties.strategies import circuits
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Bits

CountModels = Callable[[Question, Deadline, Sequence[Step]], ModelCount]

METHODS = ("structure", "simulation", "sampling", "bdd", "sat", "unfinished search")
AN_HOUR = 3600.0


def question_about(circuit: Circuit) -> Question:
    """On how many inputs is some output true, and on how many is each?"""
    graph = XorAndGraph(circuit.inputs)
    outputs = graph.add(circuit)
    return Question(graph, [graph.any(outputs), *outputs])


def finds_no_errors(question: Question, *_: object) -> ModelCount:
    """A broken counter, which would call every model exact."""
    return ModelCount("structure", [0] * len(question.roots), [])


@dataclass(frozen=True)
class _Truth:
    counts: list[int]
    accepted: list[Bits]

    @classmethod
    def of(cls, circuit: Circuit) -> "_Truth":
        outputs = {x: evaluate(circuit, x) for x in cube(circuit.inputs)}
        accepted = [x for x in outputs if any(outputs[x])]
        each = map(sum, zip(*outputs.values(), strict=True))
        return cls([len(accepted), *each], accepted)

    def assert_allows(self, found: ModelCount) -> None:
        assert found.method in METHODS
        assert found.counts in (None, self.counts)
        assert set(found.examples) <= set(self.accepted)
        assert len(found.examples) <= MOST_EXAMPLES


def _never_true(circuit: Circuit) -> Circuit:
    """(f ⊕ x) ∧ f ∧ x, which is 0 everywhere although its structure does not show it."""
    draft = Draft(circuit.inputs, list(circuit.gates))
    wires = circuit.outputs[0], 0
    return draft.circuit(draft.add("and", [draft.add("xor", wires), *wires]))


def _questions(max_inputs: int) -> st.SearchStrategy[Circuit]:
    usual = circuits(max_inputs=max_inputs)
    return st.one_of(usual, circuits("tc0", max_inputs), usual.map(_never_true))


@sampled(
    "fast-counting",
    "Section 6",
    _questions(max_inputs=8),
    broken={
        "the count is always 1": {"by_diagrams": lambda *_: ModelCount("bdd", [1], [])},
        "SAT never finds an input": {
            "by_sat": lambda search, roots, deadline: ModelCount("sat", [0] * roots, [])
        },
    },
    effort=0.8,
)
def every_method_finds_the_same_inputs(
    circuit: Circuit,
    by_diagrams: Callable[..., ModelCount | None] = counting.by_diagrams,
    by_sat: Callable[..., ModelCount] = counting.by_sat,
) -> None:
    """Simulation and decision diagrams count the inputs that a circuit accepts, and SAT and
    sampling find one exactly when there is one."""
    truth, question = _Truth.of(circuit), question_about(circuit)
    graph, roots = question.graph, question.roots
    # In blocks of one word, a small circuit is shared among threads as a large one is.
    for block_words in (simulation.BLOCK_WORDS, 1):
        with patch.object(simulation, "BLOCK_WORDS", block_words):
            simulated = counting.by_simulation(question.program, Deadline(), _assert_is_progress)
        assert simulated == ModelCount("simulation", truth.counts, truth.accepted[:MOST_EXAMPLES])
    stopped = counting.by_simulation(question.program, Deadline(end=0), silent)
    assert stopped == ModelCount("simulation", None, [])
    drawn = by_diagrams(graph, roots, 1 << 12, Deadline())
    assert drawn is not None
    assert (drawn.method, drawn.counts) == ("bdd", truth.counts)
    solved = by_sat(Search(graph, roots[0]), len(roots), Deadline())
    assert (solved.method, solved.counts) == ("sat", None if truth.accepted else truth.counts)
    [guessed] = Sampling().run(question, [], Deadline())
    assert isinstance(guessed, ModelCount)
    assert (guessed.method, guessed.counts) == ("sampling", None)
    for found in (drawn, solved, guessed):
        truth.assert_allows(found)
        assert bool(found.examples) == bool(truth.accepted)


_COUNTING: Sequence[Step] = (
    Simulation(),
    Simulation(0.5, may_fill_a_time_limit=True),
    DecisionDiagrams(1 << 12),
)
_SEARCHING: Sequence[Step] = (Sampling(), Sat())
_STARVED: Sequence[Step] = (
    Simulation(most_seconds=0),
    DecisionDiagrams(share=0),
    Sat(most_seconds=0),
)
_PLANS = st.lists(st.sampled_from([*_STARVED, *_SEARCHING, *_COUNTING]), max_size=4)


def _assert_is_progress(activity: str, share: float | None) -> None:
    assert activity
    assert share is None or 0 <= share <= 1


def _counts_what_it_saw(question: Question, deadline: Deadline, plan: Sequence[Step]) -> ModelCount:
    found = count_models(question, deadline, plan)
    return replace(found, counts=found.counts or [len(found.examples)] * len(question.roots))


@sampled(
    "fast-counting-plan",
    "Section 6",
    st.tuples(
        _questions(max_inputs=5), _PLANS, st.integers(0, 12), st.sampled_from([math.inf, AN_HOUR])
    ),
    broken={
        "there are never any errors": {"count": finds_no_errors},
        "an unfinished search counts what it saw": {"count": _counts_what_it_saw},
    },
    effort=1.2,
)
def any_plan_says_only_what_is_true(
    case: tuple[Circuit, list[Step], int, float], count: CountModels = count_models
) -> None:
    """Whichever steps a plan has, and whichever run out of time, the counter gives true counts or
    none. With time, it gives all that its steps can find, and our own plan always counts."""
    circuit, plan, looks, seconds = case
    truth = _Truth.of(circuit)
    question = replace(question_about(circuit), progress=_assert_is_progress)
    truth.assert_allows(count(question, after_looks(looks), plan))
    deadline = Deadline().share(1, at_most=seconds)
    found = count(question, deadline, plan)
    truth.assert_allows(found)
    if found.counts is not None:
        assert bool(found.examples) == bool(truth.accepted)
    can_count = any(step in _COUNTING for step in plan)
    can_refute = Sat() in plan and not truth.accepted
    if can_count or can_refute:
        assert found.counts == truth.counts
    searching = [step for step in plan if step in _SEARCHING]
    if searching:
        assert bool(found.examples) == bool(truth.accepted)
    if searching and truth.accepted and not can_count:
        first = "sat" if searching[0] == Sat() else "sampling"
        assert found.method == first, "once there is an example, no step looks for another"
    assert count(question, deadline, PLAN).counts == truth.counts
