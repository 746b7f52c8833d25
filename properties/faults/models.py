"""The fault models, against circuits that are built with the fault in them."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from exactcert.properties.declaration import sampled
from exactcert.properties.faults.netlists import NETLISTS, NETLISTS_WITH_FAULTS
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.functions import from_table
from exactcert.spec.circuits.netlists import flattened
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.faults import models, semantics
from exactcert.spec.types.circuits import Circuit, signal_of
from exactcert.spec.types.faults import Fault, StuckAt, WrongGate
from exactcert.spec.types.functions import Bits
from exactcert.spec.types.netlists import Netlist


def _with_bit(x: Bits, place: int, bit: int) -> Bits:
    return (*x[:place], bit, *x[place + 1 :])


def _faulty_outputs(netlist: Netlist, fault: Fault) -> list[Bits]:
    """On each input, those of the netlist with a new truth table for one cell, or one input tied."""
    inputs = len(netlist.input_names)
    if isinstance(fault, StuckAt) and fault.signal < inputs:
        circuit = flattened(netlist)
        return [evaluate(circuit, _with_bit(x, fault.signal, fault.value)) for x in cube(inputs)]
    cells = list(netlist.cells)
    cell = cells[fault.signal - inputs]

    def output(bits: Bits) -> int:
        if isinstance(fault, WrongGate):
            return semantics.plain_gate(fault.kind, bits)
        if fault.pin is None:
            return fault.value
        return evaluate(cell.function, _with_bit(bits, fault.pin, fault.value))[0]

    # A spare pin gives a constant a table too.
    table = tuple(output(bits[:-1]) for bits in cube(len(cell.pins) + 1))
    cells[fault.signal - inputs] = replace(cell, pins=(*cell.pins, 0), function=from_table(table))
    faulty: Circuit = flattened(replace(netlist, cells=tuple(cells)))
    return [evaluate(faulty, x) for x in cube(inputs)]


@sampled(
    "fault-semantics",
    "Fault models",
    NETLISTS_WITH_FAULTS,
    broken={
        "a wrong signal is taken for a wrong output": {
            "shows": lambda netlist, fault, good: (
                semantics.faulty_value(netlist, fault, good) != good[fault.signal]
            )
        }
    },
    effort=0.1,
)
def a_test_tells_the_faulty_circuit_from_the_good_one(
    case: tuple[Netlist, list[Fault]], shows: Callable[..., bool] = semantics.shows
) -> None:
    """An input shows a fault exactly when the circuit that is built with it gives other outputs."""
    netlist, faults = case
    circuit, inputs = flattened(netlist), cube(len(netlist.input_names))
    good = [(semantics.signals(netlist, x), evaluate(circuit, x)) for x in inputs]
    for fault in faults:
        for (signals, outputs), faulty in zip(good, _faulty_outputs(netlist, fault), strict=True):
            assert shows(netlist, fault, signals) == (faulty != outputs), fault


def _last_readers(netlist: Netlist) -> dict[int, models.Pin]:
    cells = enumerate(netlist.cells, len(netlist.input_names))
    return {signal_of(w): (s, pin) for s, cell in cells for pin, w in enumerate(cell.pins)}


@sampled(
    "fault-collapsing",
    "Fault models",
    NETLISTS,
    broken={"a signal is taken for one of its branches": {"only_readers": _last_readers}},
    effort=0.2,
)
def collapsing_keeps_the_error_sets(
    netlist: Netlist,
    only_readers: Callable[[Netlist], Mapping[int, models.Pin]] = models.only_readers,
) -> None:
    """Each stuck-at fault has the same tests as the hypothesis that stands for it."""
    faults, readers = models.stuck_at_faults(netlist), only_readers(netlist)
    tests = dict(zip(faults, semantics.error_sets(netlist, [*faults]), strict=True))
    kept = models.hypotheses(netlist, "stuck-at")
    for fault in faults:
        last = fault
        while nearer := models.next_equivalent(netlist, readers, last):
            last = nearer
        assert last in kept and tests[last] == tests[fault], fault
    assert len(set(models.names(netlist, faults))) == len(faults)
