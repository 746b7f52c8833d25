"""Circuits of each family."""

from hypothesis import strategies as st

from exactcert.properties.strategies._blocks import triggers
from exactcert.spec.circuits.semantics import pruned
from exactcert.spec.types.circuits import Circuit, Family, Gate, Kind
from exactcert.spec.types.functions import Trigger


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
