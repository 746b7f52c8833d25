"""Circuits and netlists as arrays, against the spec's object for each gate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from hypothesis import strategies as st

from exactcert.impl.circuits import cells, structure
from exactcert.impl.circuits.gate_table import KINDS, GateTable, signals_of
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.runtime.arrays import indices, offsets_of
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import netlists, overrides
from exactcert.spec.circuits import semantics as spec
from exactcert.spec.types.circuits import Circuit, Gate, Wire, ports, signal_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits
from exactcert.spec.types.netlists import Cell, Netlist

_MOST_GATES = 8
_WEIGHTS = (-2, -1, 1, 2, 2**64)


def _wires(random: Random, signals: int, count: int) -> tuple[Wire, ...]:
    return tuple(random.randrange(-signals, signals) for _ in range(count if signals else 0))


def _gate(random: Random, signals: int) -> Gate:
    kind = random.choice(KINDS) if signals else "or"
    wires = _wires(random, signals, 1 if kind == "not" else random.randint(0, 3))
    if kind != "threshold":
        return Gate(kind, wires)
    return Gate(kind, wires, tuple(random.choices(_WEIGHTS, k=len(wires))), random.randint(-1, 2))


def _circuit(random: Random, inputs: int, ands: int, others: int, outputs: int) -> Circuit:
    """Two-wire ANDs and then any gates. Some repeat, read one signal twice, or feed nothing."""
    gates = [Gate("and", _wires(random, inputs + at, 2)) for at in range(ands)]
    gates += [_gate(random, inputs + ands + at) for at in range(others)]
    return Circuit(inputs, tuple(gates), _wires(random, inputs + len(gates), outputs))


def _any_circuit(random: Random) -> Circuit:
    ands, others = random.randint(0, _MOST_GATES), random.randint(0, _MOST_GATES)
    circuit = _circuit(random, random.randint(1, 3), ands, others, outputs=2)
    dont_cares = _wires(random, circuit.inputs + ands + others, 2)
    return replace(circuit, dont_cares=random.choice([None, dont_cares]))


def _any_netlist(random: Random) -> Netlist:
    """Its cells share a few functions, of which some are constant and some have no gate."""
    fan_ins = [random.randint(0, 3) for _ in range(3)]
    functions = [_circuit(random, n, 0, random.randint(0 if n else 1, 2), 1) for n in fan_ins]
    inputs, made = ("a", "b"), list[Cell]()
    for signal in range(len(inputs), len(inputs) + random.randint(0, _MOST_GATES)):
        function = random.choice(functions)
        made.append(Cell(f"n{signal}", "cover", _wires(random, signal, function.inputs), function))
    return Netlist(inputs, tuple(made), _wires(random, len(inputs) + len(made), 2), ("y", "z"))


# Drawing each wire through Hypothesis would take twenty times as long as the checks themselves.
_RANDOM = st.randoms(use_true_random=True)
_CIRCUITS = _RANDOM.map(_any_circuit)


def _packed(circuit: Circuit) -> Circuit:
    return replace(circuit, gates=GateTable.of(circuit.gates))


def _without_negations(gates: Sequence[Gate]) -> GateTable:
    table = GateTable.of(gates)
    return replace(table, wires=signals_of(table.wires))


def _at_ports(circuit: Circuit, x: Bits) -> Bits:
    return spec.evaluate(Circuit(circuit.inputs, circuit.gates, tuple(ports(circuit))), x)


def _is_accepted(inputs: int, gates: Sequence[Gate]) -> bool:
    try:
        Circuit(inputs, gates, ())
    except InputError:
        return False
    return True


@sampled(
    "gate-tables",
    "Section 3",
    _CIRCUITS,
    broken={"negations are lost": {"pack": _without_negations}},
)
def a_table_is_its_gates(
    circuit: Circuit, pack: Callable[[Sequence[Gate]], GateTable] = GateTable.of
) -> None:
    """Gates held as arrays are equal to the gates, make the same circuits, and lower to the same
    graph."""
    gates, table = tuple(circuit.gates), pack(circuit.gates)
    assert table == gates and hash(table) == hash(gates) and repr(table) == repr(gates)
    assert [table[at] for at in range(-len(gates), 0)] == list(gates)
    assert table[1::2] == gates[1::2] and table + gates == gates + table == gates * 2
    assert table != (*gates, Gate("or", ())) and table != list(gates)
    as_nots = tuple(replace(gate, kind="not") for gate in gates[-1:])
    for changed in (gates[::-1], gates[:-1] + as_nots):
        assert pack(changed).are_well_formed(circuit.inputs) == _is_accepted(
            circuit.inputs, changed
        )

    at_once, one_by_one = XorAndGraph(circuit.inputs), XorAndGraph(circuit.inputs)
    for _ in ("into an empty graph", "where every node is known"):
        assert at_once.add(replace(circuit, gates=table)) == one_by_one.add(circuit)
        assert at_once.to_bytes() == one_by_one.to_bytes()


@sampled(
    "gate-tables",
    None,
    _CIRCUITS,
    broken={
        "don't-cares are pruned": {
            "pruned": lambda c: structure.pruned(replace(c, dont_cares=None))
        },
        "only the first output has a depth": {
            "depth": lambda c: structure.depth(Circuit(c.inputs, c.gates, c.outputs[:1]))
        },
        "inputs move the wrong way": {
            "with_inputs_at": lambda c, places: structure.with_inputs_at(
                c, [places.index(at) for at in range(c.inputs)]
            )
        },
    },
)
def arrays_give_the_same_structure(
    circuit: Circuit,
    pruned: Callable[[Circuit], Circuit] = structure.pruned,
    depth: Callable[[Circuit], int] = structure.depth,
    with_inputs_at: Callable[[Circuit, list[int]], Circuit] = structure.with_inputs_at,
) -> None:
    """On arrays, a circuit's depth, its pruned form, its counted NOTs and its inputs in another order
    are the spec's."""
    packed = _packed(circuit)
    assert pruned(packed) == spec.pruned(circuit)
    assert depth(packed) == spec.depth(circuit)

    counted, expected = structure.with_not_gates(packed), spec.with_not_gates(circuit)
    assert (spec.size(counted), spec.depth(counted)) == (spec.size(expected), spec.depth(expected))
    assert min([*ports(counted), *(wire for gate in counted.gates for wire in gate.wires)]) >= 0
    places = [*range(1, circuit.inputs), 0]
    rotated = with_inputs_at(packed, places)
    for x in cube(circuit.inputs):
        assert _at_ports(counted, x) == _at_ports(circuit, x)
        assert _at_ports(rotated, x) == _at_ports(circuit, tuple(x[place] for place in places))


@sampled(
    "gate-tables",
    None,
    st.tuples(_CIRCUITS, st.tuples(*[st.sampled_from([0, 1, None])] * 3), st.integers(0, 1)),
    broken={
        "the outputs change places": {
            "rebuilt": lambda c, at, *rest: structure.with_output_rebuilt(
                replace(c, outputs=c.outputs[::-1]), 1 - at, *rest
            )
        }
    },
)
def a_stand_in_is_overridden_as_the_whole_would_be(
    case: tuple[Circuit, tuple[int | None, ...], int],
    rebuilt: Callable[..., Circuit] = structure.with_output_rebuilt,
) -> None:
    """Each construction of appendix B, given only an output's own gate and grafted back, makes the
    very circuit that it makes of the whole."""
    circuit, marks, label = case
    trigger = marks[: circuit.inputs]
    forced = partial(overrides.threshold_override, trigger=trigger, label=label)
    widened = partial(overrides.one_sided_override, trigger=trigger)
    for at, wire in enumerate(circuit.outputs):
        for construction in (overrides.unbounded_override, overrides.fan_in_two_override):
            override = partial(construction, trigger=trigger, label=label)
            assert rebuilt(_packed(circuit), at, override, False) == override(circuit, output=at)
        index = signal_of(wire) - circuit.inputs
        kind = circuit.gates[index].kind if index >= 0 else None
        if kind == "threshold":
            assert rebuilt(_packed(circuit), at, forced, True) == forced(circuit, output=at)
        if kind in ("and", "or") and wire >= 0:
            assert rebuilt(_packed(circuit), at, widened, True) == widened(circuit, output=at)


@sampled(
    "cell-tables",
    "Section 3",
    _RANDOM.map(_any_netlist),
    broken={
        "a pin's negation is lost": {
            "flattened": lambda table: cells.flattened(replace(table, pins=signals_of(table.pins)))
        }
    },
)
def cells_are_copied_all_at_once(
    netlist: Netlist, flattened: Callable[[cells.CellTable], Circuit] = cells.flattened
) -> None:
    """A netlist held as arrays flattens to the spec's circuit, gate for gate."""
    functions = list(dict.fromkeys(cell.function for cell in netlist.cells))
    table = cells.CellTable(
        inputs=len(netlist.input_names),
        functions=functions,
        types=indices(functions.index(cell.function) for cell in netlist.cells),
        starts=offsets_of(indices(len(cell.pins) for cell in netlist.cells)),
        pins=indices(pin for cell in netlist.cells for pin in cell.pins),
        outputs=indices(netlist.outputs),
    )
    expected = netlists.flattened(netlist)
    assert flattened(table) == replace(expected, input_names=None, output_names=None)
