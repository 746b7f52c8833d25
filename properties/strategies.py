"""Hypothesis strategies for the objects of the theory. Each builds valid values; none filters."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import get_args

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.attention import Forward
from exactcert.impl.backends import NUMPY
from exactcert.spec.blocks import cube
from exactcert.spec.certificates import errors
from exactcert.spec.circuits import pruned
from exactcert.spec.types.attention import (
    Affine,
    Attention,
    Feedforward,
    Head,
    Layer,
    Matrix,
    Transformer,
)
from exactcert.spec.types.circuits import Circuit, Family, Gate, Kind
from exactcert.spec.types.functions import Trigger, TruthTable
from exactcert.spec.types.precision import FloatFormat, Rounding
from exactcert.spec.types.recogniser import Recogniser, weight_shapes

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


def formats() -> st.SearchStrategy[FloatFormat]:
    """Formats of the IEEE layout with a mantissa, from 4 bits to float32, in both rounding modes."""
    usual = st.sampled_from([(4, 3), (3, 2), (2, 2), (5, 10), (8, 7), (8, 23)])
    sizes = usual | st.tuples(st.integers(2, 8), st.integers(1, 23))
    return st.builds(
        lambda size, rounding: FloatFormat(size[0], size[1], rounding), sizes, roundings()
    )


def roundings() -> st.SearchStrategy[Rounding]:
    return st.sampled_from(get_args(Rounding))


def format_values(fmt: FloatFormat) -> st.SearchStrategy[float]:
    """Members of D_p: often near 1, where sums tie, and often at either end of the range."""
    one = min((1 - fmt.least_exponent) << fmt.mantissa_bits, fmt.top_code)
    unit = 1 << fmt.mantissa_bits
    near_one = st.integers(max(0, one - 3 * unit), min(fmt.top_code, one + unit))
    codes = st.sampled_from([0, one, 1, fmt.top_code]) | near_one | st.integers(0, fmt.top_code)
    return st.builds(
        lambda code, sign: sign * fmt.magnitude(code) + 0.0, codes, st.sampled_from([1, -1])
    )


def awkward_floats(fmt: FloatFormat) -> st.SearchStrategy[float]:
    """Members of D_p, the midpoints between them, the floats beside those, and any others."""

    def near(code: int, share: float, step: int, sign: int) -> float:
        x = (1 - share) * fmt.magnitude(code) + share * fmt.magnitude(code + 1)
        return sign * (math.nextafter(x, step * math.inf) if step else x)

    codes = (
        st.integers(0, fmt.top_code) | st.integers(0, min(fmt.top_code, 9)) | st.just(fmt.top_code)
    )
    choices = st.sampled_from([0.5, 0.0]), st.sampled_from([0, 1, -1]), st.sampled_from([1, -1])
    return st.builds(near, codes, *choices) | st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def transformers(
    draw: st.DrawFn,
    fmts: st.SearchStrategy[FloatFormat] | None = None,
    max_inputs: int = 3,
    max_layers: int = 2,
    max_alphabet: int = 3,
) -> Transformer:
    """Small Transformers. A few distinct weights make ties likely, and extreme ones saturate."""
    fmt, width = draw(formats() if fmts is None else fmts), draw(st.integers(2, 3))
    palette = [0.0, 1.0, -1.0, *draw(st.lists(format_values(fmt), min_size=2, max_size=6))]

    def matrix(rows: int, columns: int) -> Matrix:
        picks = iter(draw(st.binary(min_size=rows * columns, max_size=rows * columns)))
        # The offset keeps the simplest draw from being a matrix of zeros.
        return tuple(
            tuple(palette[(next(picks) + i + j * j) % len(palette)] for j in range(columns))
            for i in range(rows)
        )

    def affine(rows: int, columns: int) -> Affine:
        return Affine(matrix(rows, columns), matrix(1, rows)[0])

    def layer() -> Layer:
        view, keys, heads = (draw(st.integers(*limits)) for limits in ((2, 3), (1, 2), (1, 2)))
        return Layer(
            tuple(
                Head(matrix(view, width), affine(keys, view), affine(keys, view), affine(1, view))
                for _ in range(heads)
            ),
            affine(width, heads),
            Feedforward(matrix(view, width), affine(2, view), affine(width, 2))
            if draw(st.booleans())
            else None,
        )

    n, alphabet = draw(st.integers(1, max_inputs)), draw(st.integers(2, max_alphabet))
    table = matrix(alphabet * n, width)
    model = Transformer(
        fmt,
        embedding=tuple(table[token::alphabet] for token in range(alphabet)),
        layers=tuple(layer() for _ in range(draw(st.integers(1, max_layers)))),
        readout=affine(draw(st.integers(1, 2)), width),
        attention=draw(st.sampled_from(get_args(Attention))),
        causal=draw(st.booleans()),
    )
    return _balanced(model) if draw(st.integers(0, 3)) else model


def _balanced(model: Transformer) -> Transformer:
    """With one more stage that takes off the highest logit, so that most models give both labels."""
    highest = float(Forward(model, NUMPY).logits(np.array(token_rows(model))).max())
    weight, bias = model.readout.weight, model.readout.bias
    return replace(model, readout=Affine((*weight, (0.0,) * model.width), (*bias, 0.0 - highest)))


def token_rows(model: Transformer) -> list[tuple[int, ...]]:
    """Every input of the model."""
    return list(product(range(model.alphabet), repeat=model.inputs))


@st.composite
def recognisers(draw: st.DrawFn, max_bits: int = 2) -> Recogniser:
    """Untrained addition recognisers, narrow enough for the spec to run."""
    bits, generator = (
        draw(st.integers(1, max_bits)),
        np.random.default_rng(draw(st.integers(0, 999))),
    )
    shapes = weight_shapes(bits, layers=draw(st.integers(1, 2)), width=4, hidden=6)
    return Recogniser(
        bits,
        {name: generator.normal(size=shape).astype(np.float32) for name, shape in shapes.items()},
    )
