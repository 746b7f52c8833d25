"""Circuits of each family."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

from hypothesis import strategies as st

from exactcert.properties.strategies._blocks import triggers
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.semantics import fires, pruned
from exactcert.spec.types.circuits import Circuit, Family, Gate, Kind
from exactcert.spec.types.functions import Bits, Trigger

_KINDS: dict[Family | None, list[Kind]] = {
    "tc0": ["threshold"],
    "ac0": ["and", "or"],
    "fan-in-2": ["and", "or", "not"],
    None: ["and", "or", "not", "xor", "threshold"],
}
_MOST_WIRES = 5
_PROBED_INPUTS = 4
"""To tell whether a gate is constant, it is tried on as many inputs as a cube of this size has."""


def weights() -> st.SearchStrategy[int]:
    """Mostly small, so that sums land on thresholds; sometimes past 64 bits."""
    small = st.sampled_from([1, -1, 2, -2, 3, -3, 0])
    huge = st.sampled_from([sign * 2**64 + near for sign in (1, -1) for near in range(-2, 3)])
    return small | st.integers(-20, 20) | huge


@st.composite
def gates(draw: st.DrawFn, inputs: int, signals: int, family: Family | None) -> Gate:
    """A gate over so many signals. It usually reads the latest, so that circuits grow deep."""
    kind = draw(st.sampled_from(_KINDS[family]))
    if kind == "not":
        fan_in = 1
    elif family == "fan-in-2":
        fan_in = 2
    else:
        fan_in = draw(st.sampled_from([*range(2, _MOST_WIRES + 1), 2, 3, 1, 0]))
    negatable = {"ac0": inputs, None: signals}.get(family, 0)
    # Counting down from the latest signal, the simplest draw reads distinct neighbours.
    choices = signals + negatable
    steps = draw(st.tuples(*[st.integers(0, choices - 1)] * fan_in))
    wires = [signals - 1 - (place + step) % choices for place, step in enumerate(steps)]
    reads_latest = draw(st.sampled_from([True, True, False]))
    if wires and reads_latest:
        wires[0] = signals - 1
    if kind != "threshold":
        return Gate(kind, tuple(wires))
    drawn = draw(st.tuples(*[weights()] * fan_in))
    reachable = sum(compress(drawn, draw(st.tuples(*[st.booleans()] * fan_in))))
    return Gate(kind, tuple(wires), drawn, reachable + draw(st.integers(-1, 1)))


@st.composite
def circuits(
    draw: st.DrawFn, family: Family | None = None, max_inputs: int = 4, max_gates: int = 6
) -> Circuit:
    """Circuits of one family with one output, or of any gates with up to three. Few are constant."""
    # Two draws of a size favour the large ones, and still shrink to the smallest.
    n = max(draw(st.tuples(*[st.integers(1, max_inputs)] * 2)))
    size = draw(st.integers(1, max_gates))
    allows_constants = draw(st.sampled_from([False] * 5 + [True]))
    rows = [list(x) for x in _probes(n)]
    body = []
    for signal in range(n, n + size):
        gate = draw(gates(n, signal, family))
        if not allows_constants:
            varying = (g for g in _neighbours(gate, rows) if len(set(_column(g, rows))) > 1)
            gate = next(varying, gate)
        for row, value in zip(rows, _column(gate, rows), strict=True):
            row.append(value)
        body.append(gate)
    wires = st.integers(-n - size, n + size - 1)
    others = draw(st.lists(wires, max_size=0 if family else 2))
    return pruned(Circuit(n, tuple(body), (n + size - 1, *others)))


@st.composite
def triggered_circuits(
    draw: st.DrawFn, family: Family | None, max_inputs: int = 4
) -> tuple[Circuit, Trigger, int]:
    """A circuit, a trigger and a label."""
    circuit = draw(circuits(family, max_inputs))
    return circuit, draw(triggers(circuit.inputs)), draw(st.integers(0, 1))


def _probes(n: int) -> list[Bits]:
    if n <= _PROBED_INPUTS:
        return cube(n)
    generator = random.Random(0)
    return [tuple(generator.choices((0, 1), k=n)) for _ in range(2**_PROBED_INPUTS)]


def _neighbours(gate: Gate, rows: list[list[int]]) -> Iterator[Gate]:
    """The gate, and then gates like it: with a threshold that its sums reach, or fewer wires."""
    yield gate
    if gate.kind == "threshold":
        sums = sorted({sum(compress(gate.weights, _read(gate, row))) for row in rows})
        yield replace(gate, threshold=sums[len(sums) // 2])
        yield replace(gate, wires=(0,), weights=(1,), threshold=1)
    else:
        for kept in reversed(range(1, len(gate.wires))):
            yield replace(gate, wires=gate.wires[:kept])
        yield replace(gate, wires=(0,))


def _column(gate: Gate, rows: list[list[int]]) -> list[int]:
    return [int(fires(gate, _read(gate, row))) for row in rows]


def _read(gate: Gate, signals: list[int]) -> list[int]:
    return [signals[wire] if wire >= 0 else 1 - signals[~wire] for wire in gate.wires]
