"""Circuit files, each by its own specification. The suffix says which."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from exactcert.formats.circuits import aiger, bench, blif, lowering, native, pla, verilog
from exactcert.formats.circuits.designs import Design
from exactcert.formats.circuits.designs import netlist_of as netlist_of
from exactcert.formats.destinations import FileKind
from exactcert.formats.files import PathLike, blaming, require_content, write_atomically
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.netlists import Netlist

Choice = TypeVar("Choice")

_TOLD_BY_SUFFIX = FileKind("a circuit")


@dataclass(frozen=True)
class _Writer:
    lower: Callable[[Circuit, Deadline], Circuit]
    """The same function, in the gates that the format has."""
    as_bytes: Callable[[Circuit], bytes]
    """The file of a circuit that has been lowered."""
    kind: FileKind = _TOLD_BY_SUFFIX


_READERS: dict[str, Callable[[Path], Design]] = {
    ".aag": aiger.read,
    ".aig": aiger.read,
    ".bench": bench.read,
    ".blif": blif.read,
    ".eblif": blif.read,
    ".json": native.read,
    ".pla": pla.read,
    verilog.SUFFIX: verilog.read,
}
_WRITERS = {
    ".aag": _Writer(lowering.in_and_gates, aiger.as_ascii),
    ".aig": _Writer(lowering.in_and_gates, aiger.as_binary),
    ".bench": _Writer(lowering.in_plain_gates_and_nots, bench.as_bytes),
    ".blif": _Writer(lowering.in_plain_gates, blif.as_bytes),
    ".eblif": _Writer(lowering.in_plain_gates, blif.as_bytes),
    ".json": _Writer(lowering.unchanged, native.as_bytes, native.FILE_KIND),
    ".pla": _Writer(lowering.in_two_levels, pla.as_bytes),
}
SUFFIXES = tuple(_READERS)
WRITTEN_SUFFIXES = tuple(_WRITERS)


class Encoded(NamedTuple):
    """A circuit in the gates that its file holds, and the file's content."""

    circuit: Circuit
    content: bytes


def _by_suffix(path: PathLike, choices: Mapping[str, Choice]) -> Choice:
    suffix = Path(path).suffix.lower()
    if suffix not in choices:
        raise InputError(f"{path}: a circuit's file name ends in one of {' '.join(choices)}")
    return choices[suffix]


def circuit_file_kind(path: PathLike) -> FileKind:
    """The kind of file that a circuit written to this path may replace."""
    return _by_suffix(path, _WRITERS).kind


@collector_paused()
def read_circuit(path: PathLike) -> Circuit:
    """The circuit in the file. A refusal names the file and the place in it."""
    return _read_design(path).circuit()


@collector_paused()
def read_netlist(path: PathLike) -> Netlist:
    """The circuit in the file as its author's own gates, under their own names."""
    return _read_design(path).netlist()


def _read_design(path: PathLike) -> Design:
    read = _by_suffix(path, _READERS)
    with blaming(path):
        require_content(Path(path))
        return read(Path(path))


@collector_paused()
def encode_circuit(circuit: Circuit, path: PathLike, deadline: Deadline = NO_LIMIT) -> Encoded:
    """What `write_circuit` would write. The deadline is for any solver that lowering needs."""
    chosen = _by_suffix(path, _WRITERS)
    with blaming(path):
        lowered = chosen.lower(circuit, deadline)
        return Encoded(lowered, chosen.as_bytes(lowered))


def write_circuit(circuit: Circuit, path: PathLike) -> Circuit:
    """Write the circuit, and return it in the gates that the file holds."""
    encoded = encode_circuit(circuit, path)
    write_atomically(path, encoded.content)
    return encoded.circuit
