"""Write a function to a file."""

from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.attention import write_transformer
from exactcert.formats.circuits import circuit_suffix, write_circuit
from exactcert.formats.files import PathLike, check_destination
from exactcert.models.loading import Function, FunctionLike, load_function
from exactcert.models.transformer import as_circuit
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat


@dataclass(frozen=True)
class Conversion:
    gates: int | None = None
    depth: int | None = None
    dont_cares_dropped: bool = False
    """The function has don't-cares, and the file's format cannot hold them."""


def convert(
    function: FunctionLike, path: PathLike, *, fmt: FloatFormat | str = "e4m3", seed: int = 0
) -> Conversion:
    """Write the function in the format that the suffix names.

    Gates that the format lacks are lowered, and a Transformer is compiled unless it is saved as
    safetensors.
    """
    check_destination(path, [function])
    model = require_writable(load_function(function, fmt, seed), path)
    if isinstance(model, Transformer) and _is_weights(path):
        write_transformer(model, path)
        return Conversion()
    circuit = as_circuit(model) if isinstance(model, Transformer) else model
    written = write_circuit(circuit, path)
    dropped = bool(circuit.dont_cares) and circuit_suffix(path) in (".aag", ".aig", ".bench")
    return Conversion(circuits.size(written), circuits.depth(written), dropped)


def require_writable(function: Function, path: PathLike | None) -> Circuit | Transformer:
    if not isinstance(function, Circuit | Transformer):
        raise InputError("this needs a circuit or a hard-attention Transformer")
    if path is not None and not (isinstance(function, Transformer) and _is_weights(path)):
        circuit_suffix(path)
    return function


def _is_weights(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".safetensors"
