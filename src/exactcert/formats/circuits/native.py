"""Our JSON: the fields of a circuit, and the only format that keeps threshold gates."""

import json
from pathlib import Path

from exactcert.formats.circuits.netlists import MOST_PORTS, require_within
from exactcert.formats.destinations import FileKind
from exactcert.formats.json_documents import read_document
from exactcert.spec.types.circuits import Circuit, Gate

KIND, VERSION = "exactcert circuit", 1
FILE_KIND = FileKind("a circuit", mark=f'"{KIND}"'.encode())


def read(path: Path) -> Circuit:
    """The circuit, with every field checked."""
    circuit = read_document(path, KIND, VERSION, Circuit)
    require_within(circuit.inputs, MOST_PORTS, "inputs", 1)
    return circuit


def as_bytes(circuit: Circuit) -> bytes:
    """The ports on the first line, and then a gate a line."""
    fields = {"format": KIND, "version": VERSION, **vars(circuit), "gates": None}
    head = json.dumps({key: value for key, value in fields.items() if value is not None})
    gates = ",".join(f"\n  {json.dumps(_fields(gate))}" for gate in circuit.gates)
    return f'{head[:-1]}, "gates": [{gates}\n]}}\n'.encode()


def _fields(gate: Gate) -> dict[str, object]:
    fields: dict[str, object] = {"kind": gate.kind, "wires": gate.wires}
    if gate.kind == "threshold":
        fields |= {"weights": gate.weights, "threshold": gate.threshold}
    return fields
