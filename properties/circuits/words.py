"""Words: the circuits for a + b and a·b, and the measures of error against their definitions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any
from unittest.mock import patch

from hypothesis import strategies as st

from exactcert.impl.circuits import distances, plan, simulation
from exactcert.impl.circuits.distances import DecisionDiagrams, Distances, Simulation
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.circuits.questions import Question
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.runtime.countdown import after_looks
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import arithmetic, words
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Bits

SOURCE = "Approximate arithmetic"
ENOUGH_NODES = 1 << 16

Operation = Callable[[int, bool], Circuit]
DistanceBits = Callable[[XorAndGraph, Sequence[int], Sequence[int], bool], list[int]]


def _word(number: int, width: int) -> Bits:
    """Python's integers are in two's complement, so this shares nothing with `words.value`."""
    return tuple((number >> place) & 1 for place in reversed(range(width)))


@exhaustive(
    "word-arithmetic",
    SOURCE,
    lambda: product(range(1, 4), (False, True)),
    broken={
        "the sum ignores signs": {"adder": lambda n, signed: arithmetic.adder(n)},
        "the product ignores signs": {"multiplier": lambda n, signed: arithmetic.multiplier(n)},
        "the sign bit counts positively": {"value": lambda word, signed: words.value(word, False)},
    },
)
def sums_and_products_are_those_of_the_integers(
    case: tuple[int, bool],
    adder: Operation = arithmetic.adder,
    multiplier: Operation = arithmetic.multiplier,
    value: Callable[[Bits, bool], int] = words.value,
) -> None:
    """`sum:N` gives a + b and `product:N` gives a·b, unsigned and in two's complement (N ≤ 3)."""
    n, signed = case
    least = -(2 ** (n - 1)) if signed else 0
    adding, multiplying = adder(n, signed), multiplier(n, signed)
    for a, b in product(range(least, least + 2**n), repeat=2):
        x = _word(a, n) + _word(b, n)
        assert value(evaluate(adding, x), signed) == a + b
        assert value(evaluate(multiplying, x), signed) == a * b


@dataclass(frozen=True)
class _Pair:
    """A model and its target."""

    model: Circuit
    target: Circuit
    signed: bool

    def distance(self, x: Bits) -> int:
        return words.distance(evaluate(self.model, x), evaluate(self.target, x), self.signed)

    def question(self, distance_bits: DistanceBits = distances.distance_bits) -> Question:
        graph = XorAndGraph(self.model.inputs)
        got, expected = graph.add(self.model), graph.add(self.target)
        return Question(graph, distance_bits(graph, got, expected, self.signed))


_OPERATIONS: list[tuple[Operation, int]] = [
    *product([arithmetic.adder, arithmetic.multiplier], [1, 2]),
    (arithmetic.adder, 3),
    (arithmetic.adder, 4),  # Its inputs fill several words of a simulation.
]


@st.composite
def _approximations(draw: st.DrawFn) -> _Pair:
    """A sum or a product with some outputs rewired, repeated until its words may pass 64 bits."""
    operation, n = draw(st.sampled_from(_OPERATIONS))
    signed = draw(st.booleans())
    target = operation(n, signed)
    signals = target.inputs + len(target.gates)
    wires = st.integers(-signals, signals - 1)
    outputs = tuple(draw(st.just(output) | wires) for output in target.outputs)
    copies = draw(st.sampled_from([1, 24])) if n == 2 else 1
    model = replace(target, outputs=outputs * copies)
    return _Pair(model, replace(target, outputs=target.outputs * copies), signed)


def _by_bits_that_differ(
    graph: XorAndGraph, got: Sequence[int], expected: Sequence[int], signed: bool
) -> list[int]:
    return list(map(graph.differ, got, expected))[::-1]


def _without_signs(
    graph: XorAndGraph, got: Sequence[int], expected: Sequence[int], signed: bool
) -> list[int]:
    return distances.distance_bits(graph, got, expected, signed=False)


@sampled(
    "fast-word-errors",
    SOURCE,
    _approximations(),
    broken={
        "the distance is the XOR of the words": {"distance_bits": _by_bits_that_differ},
        "signs are ignored": {"distance_bits": _without_signs},
        "the worst error is the last": {"worst_error": lambda apart: apart[-1]},
        "the mean is over the wrong inputs alone": {
            "mean_absolute_error": lambda apart: Fraction(sum(apart), sum(map(bool, apart)) or 1)
        },
        "the mean is squared, and not each error": {
            "mean_squared_error": lambda apart: words.mean_absolute_error(apart) ** 2
        },
    },
    effort=0.25,
)
def the_measures_are_those_of_the_definitions(
    pair: _Pair,
    distance_bits: DistanceBits = distances.distance_bits,
    worst_error: Callable[[Sequence[int]], int] = words.worst_error,
    mean_absolute_error: Callable[[Sequence[int]], Fraction] = words.mean_absolute_error,
    mean_squared_error: Callable[[Sequence[int]], Fraction] = words.mean_squared_error,
) -> None:
    """Simulation and decision diagrams give the worst, mean absolute and mean squared error of the
    definitions, the number of errors, and an input on which the error is worst."""
    apart = list(map(pair.distance, cube(pair.model.inputs)))
    question = pair.question(distance_bits)
    # In blocks of one word, a small circuit is shared among threads as a large one is.
    with patch.object(simulation, "BLOCK_WORDS", 1):
        simulated = distances.by_simulation(question, Deadline())
    with patch.object(distances, "PAIRS_WORTH_A_LOOP", 0):
        looped = distances.by_simulation(question, Deadline())
    drawn = distances.by_diagrams(question.graph, question.roots, ENOUGH_NODES)
    assert drawn is not None
    for found in (simulated, looped, drawn):
        assert found.errors == len(apart) - apart.count(0)
        assert found.worst == worst_error(apart)
        assert Fraction(found.total, len(apart)) == mean_absolute_error(apart)
        assert Fraction(found.total_of_squares, len(apart)) == mean_squared_error(apart)
        assert (0 if found.worst_at is None else pair.distance(found.worst_at)) == found.worst


def _without_low_bits(n: int, dropped: int) -> _Pair:
    """An adder whose lowest outputs are 0."""
    target = arithmetic.adder(n)
    draft = Draft(target.inputs, list(target.gates))
    zeros = [draft.add("or", [])] * dropped
    return _Pair(draft.circuit(*target.outputs[:-dropped], *zeros), target, signed=False)


def _takes_no_answer_for_no_error(*arguments: Any) -> tuple[str, Distances]:
    return distances.measure(*arguments) or ("simulation", Distances())


@exhaustive(
    "fast-word-limits",
    SOURCE,
    lambda: [(72, 66)],
    broken={"giving up means no error": {"measure": _takes_no_answer_for_no_error}},
)
def a_measure_is_exact_or_missing(
    case: tuple[int, int], measure: Callable[..., tuple[str, Distances] | None] = distances.measure
) -> None:
    """An adder that drops its k lowest bits errs equally often by each of 0 … 2^k − 1. A method
    that runs out of time or nodes gives nothing, and the next gives that (72 bits, k = 66)."""
    n, k = case
    wide, small = _without_low_bits(n, k).question(), _without_low_bits(4, 2).question()
    assert measure(small, after_looks(2), [Simulation(plan.Simulation())]) is None
    assert measure(wide, Deadline(end=0)) is None
    starved = [Simulation(plan.Simulation(600)), DecisionDiagrams(4 * n, most_seconds=600)]
    measured = measure(wide, Deadline(), [*starved, DecisionDiagrams(1 << 20, most_seconds=600)])
    assert measured is not None
    method, found = measured
    each, worst = 2 ** (2 * n - k), 2**k - 1
    assert (method, found.errors, found.worst) == ("bdd", each * worst, worst)
    assert found.total == each * worst * (worst + 1) // 2
    assert found.total_of_squares == each * worst * (worst + 1) * (2 * worst + 1) // 6
