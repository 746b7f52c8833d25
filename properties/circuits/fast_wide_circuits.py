"""The model counter on circuits too wide to enumerate, whose counts the theory gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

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
from exactcert.properties.circuits.fast_counting import (
    CountModels,
    finds_no_errors,
    question_about,
)
from exactcert.properties.declaration import exhaustive
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.recogniser import addition
from exactcert.spec.types.circuits import Circuit, Draft


@dataclass(frozen=True)
class Known:
    """A circuit with one output, and the number of inputs that it accepts."""

    name: str
    circuit: Circuit = field(repr=False)
    count: int = field(repr=False)


def at_least(n: int, k: int) -> Known:
    """One threshold gate, whose count is a sum of binomials."""
    count = sum(math.comb(n, ones) for ones in range(k, n + 1))
    return Known(f"at least {k} of {n}", functions.at_least(n, k), count)


def needle(n: int) -> Known:
    """A circuit that accepts a single input, which sampling will not find."""
    draft = Draft(n)
    literals = [~i if i % 3 else i for i in range(n)]
    return Known(f"one input of 2^{n}", draft.circuit(draft.add("and", literals)), 1)


def pigeons(holes: int) -> Known:
    """Each of holes + 1 pigeons has a hole to itself: impossible, and hard for a SAT solver."""
    draft = Draft((holes + 1) * holes)
    pigeons = [range(first, first + holes) for first in range(0, draft.inputs, holes)]
    housed = [draft.add("or", pigeon) for pigeon in pigeons]
    pairs = [pair for hole in zip(*pigeons, strict=True) for pair in combinations(hole, 2)]
    apart = [~draft.add("and", pair) for pair in pairs]
    return Known(f"{holes} holes", draft.circuit(draft.add("and", [*housed, *apart])), 0)


def _wide_circuits() -> Iterator[Known]:
    yield at_least(23, 12)
    yield at_least(40, 31)
    yield Known("parity of 1,100", functions.parity(1100), 2**1099)
    yield Known("sums of 10 bits", addition.recogniser(10), 4**10)
    yield needle(70)
    yield pigeons(6)


@exhaustive(
    "fast-wide-counting",
    "Section 6",
    _wide_circuits,
    broken={"there are never any errors": {"count": finds_no_errors}},
)
def the_counter_is_exact_past_enumeration(known: Known, count: CountModels = count_models) -> None:
    """The counter gives the exact count, and true examples, for thresholds, parity, addition, a
    single input and the pigeonhole principle (six circuits of 23 to 1,100 inputs)."""
    found = count(question_about(known.circuit), Deadline(), PLAN)
    assert found.counts == [known.count] * 2
    assert bool(found.examples) == bool(known.count)
    assert all(evaluate(known.circuit, x) == (1,) for x in found.examples)


_METHODS = [s for s in PLAN if isinstance(s, Simulation | Sampling | DecisionDiagrams | Sat)]


@exhaustive(
    "fast-counting-steps",
    "Section 6",
    lambda: [(step, known) for step in _METHODS for known in (needle(20), pigeons(3))],
    broken={"there are never any errors": {"count": finds_no_errors}},
)
def each_step_of_our_plan_does_its_part(
    case: tuple[Step, Known], count: CountModels = count_models
) -> None:
    """Each method in the counter's plan is right on its own, those in a child process too (a circuit
    that accepts one input of 2^20, and one that accepts none)."""
    step, known = case
    if isinstance(step, Sat | DecisionDiagrams):  # A busy machine must not fail the check.
        step = replace(step, most_seconds=math.inf)
    if isinstance(step, Simulation):
        step = replace(step, fewest_gates=0)
    found = count(question_about(known.circuit), Deadline(), [step])
    assert all(evaluate(known.circuit, x) == (1,) for x in found.examples)
    if isinstance(step, Sampling):
        assert found.counts is None
        return
    assert len(found.examples) == known.count
    only_searches = isinstance(step, Sat) and known.count > 0
    assert found.counts == (None if only_searches else [known.count] * 2)


def _equal_words(n: int) -> Known:
    """The inputs are all of a and then all of b, an order in which a diagram needs 2^n nodes."""
    draft = Draft(2 * n)
    agree = [~draft.add("xor", [i, n + i]) for i in range(n)]
    return Known(f"equal words of {n} bits", draft.circuit(draft.add("and", agree)), 2**n)


@exhaustive(
    "fast-diagram-order",
    "Section 6",
    lambda: [_equal_words(40), Known("sums of 16 bits", addition.recogniser(16), 4**16)],
    broken={"there are never any errors": {"count": finds_no_errors}},
)
def diagrams_find_an_order_that_fits(known: Known, count: CountModels = count_models) -> None:
    """Diagrams alone count in few nodes where the inputs' own order needs exponentially many
    (equality of 40-bit words, and addition of 16-bit ones)."""
    found = count(question_about(known.circuit), Deadline(), [DecisionDiagrams(nodes=1 << 15)])
    assert found.counts == [known.count] * 2
