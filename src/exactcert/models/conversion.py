"""Write a function to a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from exactcert.formats.circuits import circuit_file_kind, encode_circuit
from exactcert.formats.destinations import Destination, FileKind, check_destinations
from exactcert.formats.files import PathLike, write_atomically
from exactcert.impl.circuits import structure
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.models.loading import FunctionLike, as_model, files_of
from exactcert.models.protocols import CanBeSaved, HasGates, Model
from exactcert.results import Result
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat


@dataclass(frozen=True)
class Conversion(Result):
    """What was written. Weights have no size in gates and no depth."""

    gates: int | None = None
    depth: int | None = None
    dont_cares_dropped: bool = False
    """The function has don't-cares, and the file's format cannot hold them."""
    path: str = ""

    def lines(self) -> Iterator[str]:
        """The file and its cost."""
        cost = "" if self.gates is None else f": size {self.gates:,}, depth {self.depth:,}"
        yield f"Wrote {self.path}{cost}."
        if self.dont_cares_dropped:
            yield "This format has no don't-cares; .pla, .blif and .json keep them."


@dataclass(frozen=True)
class Prepared:
    """A file for which all the slow work is done. That work may be abandoned, and a write never is."""

    write: Callable[[], None]
    circuit: Circuit | None = None
    """In the gates that the file holds, if it holds gates."""
    drops_dont_cares: bool = False


def convert(
    function: FunctionLike, path: PathLike, *, fmt: FloatFormat | str = "e4m3", seed: int = 0
) -> Conversion:
    """Write the function in the format that the suffix names.

    Gates that the format lacks are lowered, and a Transformer is compiled unless it is saved as
    safetensors.
    """
    model = as_model(function, fmt, seed)
    destination = Destination("path", path, file_kind(model, path))
    check_destinations(destination, inputs=files_of(function, model))
    file = prepared(model, path)
    file.write()
    if file.circuit is None:
        return Conversion(path=str(path))
    return Conversion(
        gates=circuits.size(file.circuit),
        depth=structure.depth(file.circuit),
        dont_cares_dropped=file.drops_dont_cares,
        path=str(path),
    )


def file_kind(model: Model, path: PathLike) -> FileKind:
    """The kind of file that the model would be written as, or a refusal if it cannot be."""
    if own_format := _own_format(model, path):
        return own_format.file_kind
    _with_gates(model)
    return circuit_file_kind(path)


def prepared(model: Model, path: PathLike, deadline: Deadline = NO_LIMIT) -> Prepared:
    """Compile, lower and encode the model, as the path's suffix requires."""
    if own_format := _own_format(model, path):
        return Prepared(partial(own_format.save, path))
    circuit = _with_gates(model).gates()
    written, content = encode_circuit(circuit, path, deadline)
    drops_dont_cares = bool(circuit.dont_cares) and not written.dont_cares
    return Prepared(partial(write_atomically, path, content), written, drops_dont_cares)


def _own_format(model: Model, path: PathLike) -> CanBeSaved | None:
    """The model, if the path names the format that it has for itself."""
    if isinstance(model, CanBeSaved) and Path(path).suffix.lower() == model.suffix:
        return model
    return None


def _with_gates(model: Model) -> HasGates:
    if not isinstance(model, HasGates):
        raise InputError("this needs a circuit or a hard-attention Transformer")
    return model
