"""A netlist with its faults, and its inputs as text."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exactcert.formats.bits import parse_inputs
from exactcert.impl.faults.graph import FaultGraph, fault_graph
from exactcert.impl.faults.simulation import UNCAUGHT, Simulator, Vectors
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.memory import collector_paused
from exactcert.results import counted
from exactcert.spec.faults import models, semantics
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.faults import FaultModel
from exactcert.spec.types.netlists import Netlist

MOST_CELLS_FOR_THE_SPEC = 40_000_000
"""How many cells the spec looks at, over all faults, to confirm their tests: about ten seconds."""

LOOKS_AN_EVALUATION = 20
"""Evaluating a cell takes the spec as long as so many looks at cells that have not changed."""

_WITH_OUTPUTS = re.compile(r"([01]+)[\s,;|]+([01xX-]+)")


class FaultyCircuit:
    """What does not change between the sources that are made of one circuit."""

    @collector_paused()
    def __init__(self, netlist: Netlist, model: FaultModel) -> None:
        self.netlist, self.model = netlist, model
        self.inputs = len(netlist.input_names)
        self.faults = models.hypotheses(netlist, model)
        self.names = models.names(netlist, self.faults)

    @cached_property
    def graph(self) -> FaultGraph:
        """The form that is simulated and solved."""
        return fault_graph(self.netlist, self.faults)

    @property
    def title(self) -> str:
        """Which hypotheses these are, and on which domain."""
        faults = counted(len(self.faults), f"{self.model} fault")
        collapsed = ", collapsed by equivalence," if self.model == "stuck-at" else ""
        gates = counted(len(self.netlist.cells), "gate")
        return f"{faults}{collapsed} of a circuit with {counted(self.inputs, 'input')} and {gates}"

    def fingerprint(self) -> str:
        """A digest of the gates, their wiring and their names."""
        netlist, cells = self.netlist, self.netlist.cells
        functions = list(dict.fromkeys(cell.function for cell in cells))
        numbers = {function: number for number, function in enumerate(functions)}
        parts = [
            self.model,
            netlist.input_names,
            netlist.outputs,
            [(cell.name, cell.kind, cell.pins, numbers[cell.function]) for cell in cells],
            [[(g.kind, g.wires, g.weights, g.threshold) for g in f.gates] for f in functions],
            [function.outputs for function in functions],
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def vectors(self, examples: Sequence[Name]) -> Vectors:
        """A row for each bit string."""
        texts = [(f"example {str(example)[:40]!r}", str(example)) for example in examples]
        return parse_inputs(texts, self.inputs, 2).astype(bool)

    def with_outputs(self, examples: Sequence[Name]) -> list[str]:
        """Each bit string, a space, and the outputs that it must give."""
        outputs = as_texts(self._simulator.outputs(self.vectors(examples)))
        return [f"{x} {y}" for x, y in zip(examples, outputs, strict=True)]

    def vector_in(self, line: str) -> str:
        """The bit string on a line. Outputs that follow it must be the circuit's, or x for any."""
        text = line.partition("#")[0].strip()
        if not text:
            return ""
        found = _WITH_OUTPUTS.fullmatch(text)
        if found is None or len(found[1]) != self.inputs:
            return as_texts(self.vectors([text]))[0]
        [actual] = as_texts(self._simulator.outputs(self.vectors([found[1]])))
        if not re.fullmatch(re.sub("[xX-]", ".", found[2]), actual):
            raise InputError(f"the circuit gives {actual[:80]} there, and not {found[2][:80]}")
        return found[1]

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(self.graph)

    def confirm(self, vectors: Vectors, first_tests: Indices) -> tuple[str, ...]:
        """Simulate each fault on its test with the spec. Returns what was too much for that."""
        cells = max(len(self.netlist.cells), 1)
        budget = MOST_CELLS_FOR_THE_SPEC // cells
        unconfirmed = int(np.count_nonzero(first_tests != UNCAUGHT))
        for place, vector in enumerate(vectors):
            rows = np.flatnonzero(first_tests == place)[: max(budget, 0)].tolist()
            if not rows:
                continue
            good = semantics.signals(self.netlist, tuple(map(int, vector)))
            for row in rows:
                if not semantics.shows(self.netlist, self.faults[row], good):
                    raise RuntimeError(f"the spec and fast simulation differ on {self.names[row]}")
            budget -= LOOKS_AN_EVALUATION + len(rows)
            unconfirmed -= len(rows)
        if not unconfirmed:
            return ()
        return (f"fast simulation, that the examples catch {unconfirmed:,} of the faults",)


def as_texts(vectors: Vectors) -> list[str]:
    """Each row as a bit string."""
    characters = vectors.astype(np.uint8) + ord("0")
    return [row.tobytes().decode() for row in characters]
