"""Our JSON: the fields of a circuit, and the only format that keeps threshold gates."""

import json
from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.circuits.designs import Design, PlainDesign
from exactcert.formats.circuits.limits import MOST_PORTS, require_within
from exactcert.formats.destinations import FileKind
from exactcert.formats.json_documents import read_document
from exactcert.impl.circuits.gate_table import Row, rows_of
from exactcert.spec.types.circuits import Circuit, Gate

KIND, VERSION = "exactcert circuit", 1
FILE_KIND = FileKind("a circuit", mark=f'"{KIND}"'.encode())


@dataclass(frozen=True)
class _Stored(Circuit):
    gates: tuple[Gate, ...]


def read(path: Path) -> Design:
    """The circuit, with every field checked."""
    circuit = read_document(path, KIND, VERSION, _Stored)
    require_within(circuit.inputs, MOST_PORTS, "inputs", 1)
    return PlainDesign(Circuit(**vars(circuit)))


def as_bytes(circuit: Circuit) -> bytes:
    """The ports on the first line, and then a gate a line."""
    fields = {"format": KIND, "version": VERSION, **vars(circuit), "gates": None}
    head = json.dumps({key: value for key, value in fields.items() if value is not None})
    gates = ",".join(map(_line, rows_of(circuit)))
    return f'{head[:-1]}, "gates": [{gates}\n]}}\n'.encode()


def _line(gate: Row) -> str:
    """Python prints a list of integers as JSON does, and several times faster."""
    kind, wires, weights, threshold = gate
    fields = f'"kind": "{kind}", "wires": {list(map(int, wires))}'
    if kind == "threshold":
        fields += f', "weights": {list(map(int, weights))}, "threshold": {threshold:d}'
    return f"\n  {{{fields}}}"
