"""Circuit files, each by its own specification. The suffix says which."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from exactcert.formats.circuits import aiger, bench, blif, lowering, native, pla
from exactcert.formats.destinations import FileKind
from exactcert.formats.files import PathLike, blaming, require_content, write_atomically
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

_TOLD_BY_SUFFIX = FileKind("a circuit")


@dataclass(frozen=True)
class _Format:
    read: Callable[[Path], Circuit]
    lower: Callable[[Circuit, Deadline], Circuit]
    """The same function, in the gates that the format has."""
    as_bytes: Callable[[Circuit], bytes]
    """The file of a circuit that has been lowered."""
    kind: FileKind = _TOLD_BY_SUFFIX


_FORMATS = {
    ".aag": _Format(aiger.read, lowering.in_and_gates, aiger.as_ascii),
    ".aig": _Format(aiger.read, lowering.in_and_gates, aiger.as_binary),
    ".bench": _Format(bench.read, lowering.in_plain_gates_and_nots, bench.as_bytes),
    ".blif": _Format(blif.read, lowering.in_plain_gates, blif.as_bytes),
    ".json": _Format(native.read, lowering.unchanged, native.as_bytes, native.FILE_KIND),
    ".pla": _Format(pla.read, lowering.in_two_levels, pla.as_bytes),
}
SUFFIXES = tuple(_FORMATS)


class Encoded(NamedTuple):
    """A circuit in the gates that its file holds, and the file's content."""

    circuit: Circuit
    content: bytes


def circuit_suffix(path: PathLike) -> str:
    """The path's suffix in lower case, or a refusal if it names no format."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a circuit's file name ends in one of {' '.join(SUFFIXES)}")
    return suffix


def circuit_file_kind(path: PathLike) -> FileKind:
    """The kind of file that a circuit written to this path may replace."""
    return _FORMATS[circuit_suffix(path)].kind


@collector_paused()
def read_circuit(path: PathLike) -> Circuit:
    """The circuit in the file. A refusal names the file and the place in it."""
    read = _FORMATS[circuit_suffix(path)].read
    with blaming(path):
        require_content(Path(path))
        return read(Path(path))


@collector_paused()
def encode_circuit(circuit: Circuit, path: PathLike, deadline: Deadline = NO_LIMIT) -> Encoded:
    """What `write_circuit` would write. The deadline is for any solver that lowering needs."""
    chosen = _FORMATS[circuit_suffix(path)]
    with blaming(path):
        lowered = chosen.lower(circuit, deadline)
        return Encoded(lowered, chosen.as_bytes(lowered))


def write_circuit(circuit: Circuit, path: PathLike) -> Circuit:
    """Write the circuit, and return it in the gates that the file holds."""
    encoded = encode_circuit(circuit, path)
    write_atomically(path, encoded.content)
    return encoded.circuit
