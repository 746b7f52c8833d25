"""From whatever a user gives as a function to a `Model`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from exactcert.formats import attention, circuits
from exactcert.formats import recogniser as recogniser_files
from exactcert.formats.circuits import verilog
from exactcert.formats.files import PathLike, blaming
from exactcert.formats.precision import FormatLike
from exactcert.formats.tensors import read_tensors
from exactcert.models import built_ins, circuit, labels, onnx, python, recogniser, transformer
from exactcert.models.built_ins import size_in as size_in
from exactcert.models.protocols import BuiltInOptions, Model
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import Recogniser

Function = Circuit | Transformer | Recogniser | Model | Callable[..., Any]
FunctionLike = Function | PathLike | ArrayLike

KINDS: list[Callable[[Any, BuiltInOptions], Model | None]] = [
    circuit.recognise,
    transformer.recognise,
    recogniser.recognise,
    onnx.recognise,
    built_ins.recognise,
    python.recognise,
    labels.recognise,
]
"""Each is asked in turn whether the argument is one of its kind. A new kind is one more entry."""

SUFFIXES = (*circuits.SUFFIXES, ".safetensors", ".onnx", ".npy")


def as_model(function: FunctionLike, fmt: FormatLike = "e4m3", seed: int = 0) -> Model:
    """The model. The format and the seed are for the built-in Transformers."""
    if isinstance(function, Model):
        return function
    options = BuiltInOptions(fmt, seed)
    path = file_of(function)
    if path is None:
        is_text = isinstance(function, str | os.PathLike)
        return _recognised(str(function).strip() if is_text else function, options)
    if path.suffix.lower() != ".safetensors":
        return _recognised(path, options)
    with blaming(path):
        return _recognised(read_tensors(path, attention.KIND, recogniser_files.KIND), options)


def load_function(function: FunctionLike, fmt: FormatLike = "e4m3", seed: int = 0) -> Function:
    """A file, a built-in such as `or:5`, or a callable named as `file.py:name` or `module:name`.

    The format and the seed are for the built-in Transformers.
    """
    definition: Function = as_model(function, fmt, seed).definition
    return definition


def file_of(function: object) -> Path | None:
    """The file of data that a function is read from, if any."""
    if isinstance(function, str | os.PathLike) and Path(function).suffix.lower() in SUFFIXES:
        return Path(function)
    return None


def is_verilog(function: object) -> bool:
    """Whether Yosys must read it, which takes time."""
    path = file_of(function)
    return path is not None and path.suffix.lower() == verilog.SUFFIX


def files_of(*functions: object) -> list[Path]:
    """What no result may replace. A loaded `Model` adds the files that only it knows of."""
    files: list[Path] = []
    for function in functions:
        if isinstance(function, Model):
            files += function.files()
        elif isinstance(function, str | os.PathLike):
            home = str(function).rpartition(":")[0]
            files += [Path(function), Path(home), Path(f"{home.replace('.', '/')}.py")]
            if is_verilog(function):
                files += verilog.files_of(Path(function))
    return list(filter(os.path.isfile, files))


def _recognised(given: Any, options: BuiltInOptions) -> Model:
    for recognise in KINDS:
        if (model := recognise(given, options)) is not None:
            return model
    named = " ".join(f"{name}:N" for name in built_ins.BUILT_INS)
    raise InputError(
        f"{str(given)[:200]}: expected a file ({' '.join(SUFFIXES)}), a callable (file.py:name), "
        f"or a built-in ({named} table:0111)"
    )
