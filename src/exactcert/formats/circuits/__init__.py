"""Circuit files, each by its own specification. The suffix says which."""

from pathlib import Path

from exactcert.formats.circuits import aiger, bench, blif, native, pla
from exactcert.formats.files import PathLike, blaming, require_content, write_atomically
from exactcert.impl.runtime.memory import collector_paused
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

_READERS = {
    ".aag": aiger.read,
    ".aig": aiger.read,
    ".bench": bench.read,
    ".blif": blif.read,
    ".json": native.read,
    ".pla": pla.read,
}
_WRITERS = {
    ".aag": aiger.as_ascii,
    ".aig": aiger.as_binary,
    ".bench": bench.as_bytes,
    ".blif": blif.as_bytes,
    ".json": native.as_bytes,
    ".pla": pla.as_bytes,
}
SUFFIXES = tuple(_READERS)


def circuit_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a circuit's file name ends in one of {' '.join(SUFFIXES)}")
    return suffix


@collector_paused()
def read_circuit(path: PathLike) -> Circuit:
    read = _READERS[circuit_suffix(path)]
    with blaming(path):
        require_content(Path(path))
        return read(Path(path))


@collector_paused()
def write_circuit(circuit: Circuit, path: PathLike) -> Circuit:
    """Write the circuit, and return it in the gates that the file holds."""
    as_bytes = _WRITERS[circuit_suffix(path)]
    with blaming(path):
        written, content = as_bytes(circuit)
    write_atomically(path, content)
    return written
