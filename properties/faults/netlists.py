"""Small netlists with what makes faults hard: paths that meet again, redundancy, and odd cells."""

from random import Random

from hypothesis import strategies as st

from exactcert.spec.faults import models
from exactcert.spec.types.circuits import Circuit, Gate, Kind, Wire
from exactcert.spec.types.faults import Fault
from exactcert.spec.types.netlists import Cell, CellKind, Netlist


def _plain(kind: Kind, pins: int, is_negated: bool = False) -> Circuit:
    return Circuit(pins, (Gate(kind, tuple(range(pins))),), (~pins if is_negated else pins,))


_MUX = Circuit(3, (Gate("and", (0, 1)), Gate("and", (~0, 2)), Gate("or", (3, 4))), (5,))
_CELLS: list[tuple[CellKind, Circuit]] = [
    ("and", _plain("and", 2)),
    ("nand", _plain("and", 2, is_negated=True)),
    ("nand", _plain("and", 3, is_negated=True)),
    ("or", _plain("or", 2)),
    ("nor", _plain("or", 2, is_negated=True)),
    ("xor", _plain("xor", 2)),
    ("xnor", _plain("xor", 3, is_negated=True)),
    ("not", _plain("not", 1)),
    ("buffer", Circuit(1, (), (0,))),
    ("constant", _plain("and", 0)),
    ("mux", _MUX),
    ("threshold", Circuit(3, (Gate("threshold", (0, 1, 2), (2, 1, -1), 1),), (3,))),
    ("cover", Circuit(2, (Gate("or", (~0, ~1)),), (2,))),
    ("cover", Circuit(2, (), (~1,))),
]


def random_netlist(random: Random, inputs: int, cells: int) -> Netlist:
    """Most cells that nothing reads become outputs, and so may any other signal."""

    def wire(signals: int) -> Wire:
        signal = max(random.randrange(signals), random.randrange(-signals, signals))
        return ~signal if random.random() < 1 / 8 else signal

    made = []
    for signal in range(inputs, inputs + cells):
        kind, function = random.choice(_CELLS)
        pins = tuple(wire(signal) for _ in range(function.inputs))
        made.append(Cell(f"n{signal}", kind, pins, function))
    read = {pin for cell in made for pin in cell.pins}
    ends = [s for s in range(inputs, inputs + cells) if s not in read and random.random() < 7 / 8]
    outputs = (*ends, wire(inputs + cells))
    input_names = tuple(f"x{place}" for place in range(inputs))
    return Netlist(input_names, tuple(made), outputs, tuple(f"y{at}" for at in range(len(outputs))))


def _with_faults(random: Random) -> tuple[Netlist, list[Fault]]:
    netlist = random_netlist(random, random.randint(2, 4), random.randint(2, 7))
    return netlist, models.hypotheses(netlist, random.choice(["stuck-at", "stuck-at", "gate"]))


# Drawing each wire through Hypothesis would take longer than the checks themselves.
RANDOM = st.randoms(use_true_random=True)
NETLISTS_WITH_FAULTS = RANDOM.map(_with_faults)
NETLISTS = NETLISTS_WITH_FAULTS.map(lambda case: case[0])
