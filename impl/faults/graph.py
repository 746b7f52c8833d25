"""A netlist and its faults as flat arrays, in the literals of an XOR-AND graph.

A stem is a node that is an output or has several readers. From any other node one path leads to a
stem, and a change gets there exactly when the other operand of each AND on the way is 1. So every
fault comes down to a stem and some conditions on the good circuit: an input is a test for it when
the conditions hold, and flipping the stem changes an output.

Equal nodes of different cells are not merged, since a fault in one must leave the other whole.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.graph import AND, FALSE, TRUE, XOR, Node, XorAndGraph
from exactcert.impl.runtime.arrays import Indices, indices, offsets_of
from exactcert.impl.runtime.memory import collector_paused
from exactcert.spec.types.circuits import Circuit, Gate, Kind, Wire
from exactcert.spec.types.faults import Fault, PlainKind, WrongGate
from exactcert.spec.types.netlists import Netlist

LONGEST_PATH = 32
"""A longer path gets a stem in its middle, so that a chain's conditions do not grow as its square."""

_PLAIN_GATES: dict[PlainKind, tuple[Kind, bool]] = {
    "and": ("and", False),
    "nand": ("and", True),
    "or": ("or", False),
    "nor": ("or", True),
    "xor": ("xor", False),
    "xnor": ("xor", True),
    "buffer": ("and", False),
    "not": ("and", True),
}
"""Each kind as a circuit's gate, and whether that is negated."""


class FaultGraph(NamedTuple):
    """Node 0 is false, the inputs follow it, and each other node reads two earlier literals."""

    inputs: int
    operands: Indices
    is_xor: NDArray[np.bool_]
    outputs: Indices
    """Their literals."""
    is_output: NDArray[np.bool_]
    levels: Indices
    """The most nodes on a path from an input."""
    reader_starts: Indices
    readers: Indices
    """Node by node, those that read it and lead to an output."""
    stems: Indices
    """One for each fault."""
    condition_starts: Indices
    conditions: Indices
    """Fault by fault, the literals that must be true."""


@collector_paused()
def fault_graph(netlist: Netlist, faults: Sequence[Fault]) -> FaultGraph:
    """The graph, with the faults in the given order."""
    draft = _Draft(netlist)
    sites = [draft.site_of(fault) for fault in faults]
    nodes, inputs = draft.nodes, len(netlist.input_names)
    outputs = {literal >> 1 for literal in draft.outputs}
    paths = _paths_to_stems(nodes, _live_readers(nodes, inputs, outputs), outputs)
    stems = [paths[node].stem for node, _ in sites]
    conditions = [(active, *paths[node].conditions) for node, active in sites]

    # A copy that is no stem has done its job, and would only slow the simulation down.
    kept, literals = list(range(inputs + 1)), list(range(2 * inputs + 2))
    for node, (_, first, second) in enumerate(nodes[inputs + 1 :], inputs + 1):
        if second == TRUE and paths[node].stem != node:
            literals += [literals[first], literals[first] ^ 1]
        else:
            literals += [2 * len(kept), 2 * len(kept) + 1]
            kept.append(node)
    nodes = [(op, literals[a], literals[b]) for op, a, b in map(nodes.__getitem__, kept)]
    outputs = {literals[literal] >> 1 for literal in draft.outputs}
    readers = _live_readers(nodes, inputs, outputs)
    table, renamed = np.array(nodes, dtype=np.int64), indices(literals)
    return FaultGraph(
        inputs=inputs,
        operands=table[:, 1:].copy(),
        is_xor=table[:, 0] == XOR,
        outputs=renamed[indices(draft.outputs)],
        is_output=np.isin(np.arange(len(nodes)), list(outputs)),
        levels=_levels(nodes, inputs),
        reader_starts=offsets_of(indices(map(len, readers))),
        readers=indices(chain.from_iterable(readers)),
        stems=renamed[2 * indices(stems)] >> 1,
        condition_starts=offsets_of(indices(map(len, conditions))),
        conditions=renamed[indices(chain.from_iterable(conditions))],
    )


class _Draft:
    """The netlist as nodes. Each pin and each signal has a copy of its own, where a fault can sit."""

    def __init__(self, netlist: Netlist) -> None:
        self._inputs = len(netlist.input_names)
        self.nodes: list[Node] = [(AND, FALSE, FALSE)] * (self._inputs + 1)
        self._templates: dict[Circuit, tuple[list[Node], int]] = {}
        self._signals = list(range(2, 2 * self._inputs + 2, 2))
        self._pins: list[list[int]] = [[]] * self._inputs
        self._wrong_gates: dict[tuple[int, Kind], int] = {}
        for cell in netlist.cells:
            pins = [self._add(AND, self._literal_of(wire), TRUE) for wire in cell.pins]
            self._pins.append(pins)
            self._signals.append(self._add(AND, self._instance(cell.function, pins), TRUE))
        self.outputs = list(map(self._literal_of, netlist.outputs))

    def site_of(self, fault: Fault) -> tuple[int, int]:
        """The node that the fault flips, and the literal that says when it does."""
        output = self._signals[fault.signal]
        if isinstance(fault, WrongGate):
            kind, is_negated = _PLAIN_GATES[fault.kind]
            return output >> 1, self._differs_from(fault.signal, kind) ^ is_negated
        stuck = output if fault.pin is None else self._pins[fault.signal][fault.pin]
        return stuck >> 1, stuck ^ fault.value

    def _differs_from(self, signal: int, kind: Kind) -> int:
        """Whether a gate of that kind would give another value. It leads to no output."""
        if (signal, kind) not in self._wrong_gates:
            pins = self._pins[signal]
            gate = Circuit(len(pins), (Gate(kind, tuple(range(len(pins)))),), (len(pins),))
            other = self._instance(gate, pins)
            self._wrong_gates[signal, kind] = self._add(XOR, self._signals[signal], other)
        return self._wrong_gates[signal, kind]

    def _literal_of(self, wire: Wire) -> int:
        return self._signals[wire] if wire >= 0 else self._signals[~wire] ^ 1

    def _add(self, operation: int, first: int, second: int) -> int:
        self.nodes.append((operation, first, second))
        return 2 * len(self.nodes) - 2

    def _instance(self, function: Circuit, pins: list[int]) -> int:
        template = self._templates.get(function)
        if template is None:
            graph = XorAndGraph(function.inputs)
            [root] = graph.add(function)
            gates = range(function.inputs + 1, len(graph.nodes))
            template = self._templates[function] = [graph.nodes[node] for node in gates], root
        nodes, root = template
        made = [FALSE, *pins]
        for operation, a, b in nodes:
            made.append(self._add(operation, made[a >> 1] ^ (a & 1), made[b >> 1] ^ (b & 1)))
        return made[root >> 1] ^ (root & 1)


def _live_readers(nodes: list[Node], inputs: int, outputs: set[int]) -> list[list[int]]:
    readers: list[list[int]] = [[] for _ in nodes]
    for node in range(len(nodes) - 1, inputs, -1):
        if readers[node] or node in outputs:
            _, first, second = nodes[node]
            readers[first >> 1].append(node)
            readers[second >> 1].append(node)
    readers[0] = []  # The constant has no fault, and nothing before it.
    return readers


class _Path(NamedTuple):
    stem: int
    conditions: tuple[int, ...]


def _paths_to_stems(nodes: list[Node], readers: list[list[int]], outputs: set[int]) -> list[_Path]:
    """A node that leads to no output gets a condition that never holds."""
    paths = [_Path(0, (FALSE,))] * len(nodes)
    for node in range(len(nodes) - 1, 0, -1):
        if node in outputs or len(readers[node]) > 1:
            paths[node] = _Path(node, ())
        elif readers[node]:
            [reader] = readers[node]
            operation, first, second = nodes[reader]
            other = second if first >> 1 == node else first
            stem, conditions = paths[reader]
            if operation == XOR or other == TRUE:
                paths[node] = paths[reader]
            elif len(conditions) < LONGEST_PATH:
                paths[node] = _Path(stem, (other, *conditions))
            else:
                paths[node] = _Path(node, ())
    return paths


def _levels(nodes: list[Node], inputs: int) -> Indices:
    levels = [0] * (inputs + 1)
    for _, first, second in nodes[inputs + 1 :]:
        levels.append(1 + max(levels[first >> 1], levels[second >> 1]))
    return indices(levels)
