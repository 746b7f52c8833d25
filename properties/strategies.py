"""Hypothesis strategies for the objects of the theory. Each builds valid values; none filters."""

from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st

from exactcert.spec.blocks import cube
from exactcert.spec.certificates import errors
from exactcert.spec.circuits import pruned
from exactcert.spec.types.circuits import Circuit, Family, Gate, Kind
from exactcert.spec.types.functions import Trigger, TruthTable

LABELS = ("a", "b", "c")


@dataclass(frozen=True)
class Problem:
    """A target and a class, on the domain 0, 1, 2, …"""

    target: dict[int, str]
    hypotheses: list[dict[int, str]]

    @property
    def error_sets(self) -> list[frozenset[int]]:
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


def tolerances() -> st.SearchStrategy[Fraction]:
    """Values of ε, often exactly a share of a small domain."""
    return st.fractions(0, 1, max_denominator=12)


def triggers(n: int) -> st.SearchStrategy[Trigger]:
    """Triggers on n inputs with t ≥ 1, and often t = n."""
    bits, slots = st.sampled_from([0, 1]), st.sampled_from([None, 0, 1])
    some = st.tuples(bits, *[slots] * (n - 1)).flatmap(st.permutations).map(tuple)
    return some | st.tuples(*[bits] * n)


def truth_tables(n: int) -> st.SearchStrategy[TruthTable]:
    return st.fixed_dictionaries(dict.fromkeys(cube(n), st.integers(0, 1)))


def triggered_tables(max_inputs: int = 3) -> st.SearchStrategy[tuple[TruthTable, Trigger]]:
    return st.integers(1, max_inputs).flatmap(lambda n: st.tuples(truth_tables(n), triggers(n)))


@st.composite
def urns(draw: st.DrawFn) -> tuple[int, int, int]:
    """(population, errors, samples), with populations to 2^200 and one of the others small."""
    bits = draw(st.integers(1, 200))
    population = draw(st.integers(2 ** (bits - 1), 2**bits))
    few = draw(st.integers(0, min(population, 150)))
    # Near the top the probability underflows, and past it the sample cannot miss.
    near_the_top = st.integers(max(0, population - few - 3), population)
    shares = st.integers(0, 1000).map(lambda thousandths: population * thousandths // 1000)
    many = draw(st.integers(0, population) | shares | near_the_top)
    return draw(st.sampled_from([(population, few, many), (population, many, few)]))


def weights() -> st.SearchStrategy[int]:
    """Mostly small, so that sums land on thresholds; sometimes past 64 bits."""
    huge = st.builds(
        lambda sign, near: sign * 2**64 + near, st.sampled_from([-1, 1]), st.integers(-2, 2)
    )
    return st.integers(-3, 3) | st.integers(-20, 20) | huge


@st.composite
def gates(draw: st.DrawFn, inputs: int, signals: int, family: Family | None) -> Gate:
    kinds: dict[Family | None, list[Kind]] = {
        "tc0": ["threshold"],
        "ac0": ["and", "or"],
        "fan-in-2": ["and", "or", "not"],
        None: ["and", "or", "not", "xor", "threshold"],
    }
    kind = draw(st.sampled_from(kinds[family]))
    lowest = {"ac0": -inputs, None: -signals}.get(family, 0)
    fewest, most = (1, 1) if kind == "not" else (2, 2) if family == "fan-in-2" else (0, 5)
    fan_in = draw(st.integers(min(2, most), most) | st.integers(fewest, most))
    wires = draw(st.tuples(*[st.integers(lowest, signals - 1) | st.just(signals - 1)] * fan_in))
    if kind != "threshold":
        return Gate(kind, wires)
    drawn = draw(st.tuples(*[weights()] * fan_in))
    reachable = sum(weight for weight in drawn if draw(st.booleans()))
    return Gate(kind, wires, drawn, reachable + draw(st.integers(-1, 1)))


@st.composite
def circuits(
    draw: st.DrawFn, family: Family | None = None, max_inputs: int = 4, max_gates: int = 6
) -> Circuit:
    """Circuits of one family with one output, or of any gates with up to three."""
    n = draw(st.integers(1, max_inputs))
    size = draw(st.integers(1, max_gates))
    body = tuple(draw(gates(n, n + index, family)) for index in range(size))
    others = draw(st.lists(st.integers(-n - size, n + size - 1), max_size=0 if family else 2))
    return pruned(Circuit(n, body, (n + size - 1, *others)))


@st.composite
def triggered_circuits(
    draw: st.DrawFn, family: Family | None, max_inputs: int = 4
) -> tuple[Circuit, Trigger, int]:
    """A circuit, a trigger and a label."""
    circuit = draw(circuits(family, max_inputs))
    return circuit, draw(triggers(circuit.inputs)), draw(st.integers(0, 1))
