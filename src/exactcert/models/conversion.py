"""Write a function to a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from exactcert.formats.attention import write_transformer
from exactcert.formats.circuits import circuit_file_kind, encode_circuit
from exactcert.formats.destinations import Destination, FileKind, check_destinations
from exactcert.formats.files import PathLike, write_atomically
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.models.loading import FunctionLike, file_of, load_function
from exactcert.models.transformer import as_circuit
from exactcert.results import Result
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.attention import Transformer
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
    model = load_function(function, fmt, seed)
    destination = Destination("path", path, file_kind(model, path))
    check_destinations(destination, inputs=[f for f in [file_of(function)] if f])
    file = prepared(model, path)
    file.write()
    if file.circuit is None:
        return Conversion(path=str(path))
    return Conversion(
        gates=circuits.size(file.circuit),
        depth=circuits.depth(file.circuit),
        dont_cares_dropped=file.drops_dont_cares,
        path=str(path),
    )


def file_kind(model: object, path: PathLike) -> FileKind:
    """The kind of file that the model would be written as, or a refusal if it cannot be."""
    if not isinstance(model, Circuit | Transformer):
        raise InputError("this needs a circuit or a hard-attention Transformer")
    if isinstance(model, Transformer) and Path(path).suffix.lower() == ".safetensors":
        return FileKind("a Transformer's weights", mark=rb"\"kind\": \"transformer\"")
    return circuit_file_kind(path)


def prepared(model: object, path: PathLike, deadline: Deadline = NO_LIMIT) -> Prepared:
    """Compile, lower and encode the model, as the path's suffix requires."""
    assert isinstance(model, Circuit | Transformer)
    if isinstance(model, Transformer) and Path(path).suffix.lower() == ".safetensors":
        return Prepared(partial(write_transformer, model, path))
    circuit = as_circuit(model) if isinstance(model, Transformer) else model
    written, content = encode_circuit(circuit, path, deadline)
    drops_dont_cares = bool(circuit.dont_cares) and not written.dont_cares
    return Prepared(partial(write_atomically, path, content), written, drops_dont_cares)
