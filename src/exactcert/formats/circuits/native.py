"""Our JSON: the fields of a circuit, and the only format that keeps threshold gates."""

import json
from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.circuits.designs import Design, PlainDesign
from exactcert.formats.circuits.limits import MOST_PORTS, require_within
from exactcert.formats.destinations import FileKind
from exactcert.formats.json_documents import read_fields, validated
from exactcert.impl.circuits.gate_table import GateTable, Row, as_gates, rows_of
from exactcert.spec.types.circuits import Circuit, Gate, Wire
from exactcert.spec.types.errors import InputError

KIND, VERSION = "exactcert circuit", 1
FILE_KIND = FileKind("a circuit", mark=f'"{KIND}"'.encode())


_GATES_AT_ONCE = 20_000
"""Checking a gate takes many times the memory that it needs afterwards."""


@dataclass(frozen=True)
class _Head:
    """A circuit's fields, with its gates left out."""

    inputs: int
    gates: tuple[()]
    outputs: tuple[Wire, ...]
    input_names: tuple[str, ...] | None = None
    output_names: tuple[str, ...] | None = None
    dont_cares: tuple[Wire, ...] | None = None


def read(path: Path) -> Design:
    """The circuit, with every field checked."""
    _, fields = read_fields(path, KIND, [VERSION])
    entries = []
    if isinstance(fields.get("gates"), list):
        entries, fields["gates"] = fields["gates"], []
    head = validated(fields, _Head)
    require_within(abs(head.inputs), MOST_PORTS, "inputs", 1)
    tables = [_table(entries, first) for first in range(0, len(entries), _GATES_AT_ONCE)]
    gates = as_gates(GateTable.joined(*tables)) if tables else ()
    names = head.input_names, head.output_names
    return PlainDesign(Circuit(head.inputs, gates, head.outputs, *names, head.dont_cares))


def _table(entries: list[object], first: int) -> GateTable:
    """Some of the gates. They are checked under their numbers, which a refusal then names."""
    numbered = dict(enumerate(entries[first : first + _GATES_AT_ONCE], first))
    checked = validated({"gates": numbered}, dict[str, dict[str, Gate]])
    try:
        return GateTable.of(list(checked["gates"].values()))
    except OverflowError:
        raise InputError("a gate reads a signal that is not defined") from None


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
