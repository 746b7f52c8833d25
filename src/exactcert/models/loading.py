"""From a FUNCTION on the command line to the object that it names."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeGuard

from exactcert.formats import attention, circuits, recogniser
from exactcert.formats.files import PathLike, blaming
from exactcert.formats.precision import parse_format
from exactcert.formats.tensors import read_tensors
from exactcert.models.onnx import OnnxModel
from exactcert.models.python import PythonFunction
from exactcert.models.transformer import random_transformer
from exactcert.spec.ceiling import ladder
from exactcert.spec.circuits import functions
from exactcert.spec.recogniser import addition
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat
from exactcert.spec.types.recogniser import Recogniser

Function = Circuit | Transformer | Recogniser | Callable[[Any], Any]
FunctionLike = Function | PathLike

SUFFIXES = (*circuits.SUFFIXES, ".safetensors", ".onnx")
MOST_TABLE_INPUTS = 16
MOST_TOKENS = 100_000
_CIRCUITS: dict[str, tuple[Callable[[int], Circuit], int]] = {
    "or": (functions.any_of, 100_000),
    "and": (functions.all_of, 100_000),
    "zero": (functions.zero, 100_000),
    "parity": (functions.parity, 100_000),
    "majority": (functions.majority, 100_000),
    "addition": (addition.recogniser, 4_096),
}


def load_function(
    function: FunctionLike, fmt: FloatFormat | str = "e4m3", seed: int = 0
) -> Function:
    """A file, a built-in such as `or:5`, or a callable named as `file.py:name` or `module:name`.

    The format and the seed are for the built-in Transformers.
    """
    if not isinstance(function, str | os.PathLike):
        return function
    if path := file_of(function):
        return _from_file(path)
    text = str(function).strip()
    name, _, argument = text.lower().partition(":")
    if name == "table" and not argument.isidentifier():
        return _from_table(argument)
    if name in _CIRCUITS:
        build, largest = _CIRCUITS[name]
        return build(size_in(text, largest))
    if name == "ahat-majority":
        return ladder.majority_transformer(size_in(text, MOST_TOKENS), parse_format(fmt))
    if name == "ahat-random":
        return random_transformer(size_in(text, MOST_TOKENS), fmt, seed=seed)
    home, _, attribute = text.rpartition(":")
    if home and all(part.isidentifier() for part in attribute.split(".")):
        return PythonFunction(home, attribute, Path.cwd()).loaded()
    raise InputError(
        f"{function}: expected a file ({' '.join(SUFFIXES)}), a callable (file.py:name), or a built-in "
        f"({' '.join(f'{name}:N' for name in _CIRCUITS)} table:0111 ahat-majority:N ahat-random:N)"
    )


def size_in(text: str, largest: int) -> int:
    """The N of `name:N`."""
    name, _, size = text.partition(":")
    if not re.fullmatch(r"[0-9]{1,18}", size) or not 1 <= int(size) <= largest:
        raise InputError(f"{text[:40]}: expected {name}:N with N from 1 to {largest:,}")
    return int(size)


def file_of(function: object) -> Path | None:
    """The file of data that a function is read from, if any."""
    if isinstance(function, str | os.PathLike) and Path(function).suffix.lower() in SUFFIXES:
        return Path(function)
    return None


def _from_file(path: Path) -> Function:
    if path.suffix.lower() in circuits.SUFFIXES:
        return circuits.read_circuit(path)
    if path.suffix.lower() == ".onnx":
        return OnnxModel(path.absolute()).loaded()
    with blaming(path):
        tensors = read_tensors(path, attention.KIND, recogniser.KIND)
        if tensors.kind == recogniser.KIND:
            return recogniser.recogniser_from(tensors)
        return attention.transformer_from(tensors)


def _from_table(outputs: str) -> Circuit:
    if outputs.strip("01") or len(outputs).bit_count() != 1 or len(outputs) > 2**MOST_TABLE_INPUTS:
        raise InputError(
            f"table:{outputs[:40]}: expected 2^n outputs, each 0 or 1, with n up to {MOST_TABLE_INPUTS}"
        )
    return functions.from_table(tuple(map(int, outputs)))


def shape_of(function: Function) -> tuple[int | None, int | None]:
    """How many inputs the function has and how many values each may take, where it knows."""
    if isinstance(function, Circuit):
        return function.inputs, 2
    if isinstance(function, Transformer):
        return function.inputs, function.alphabet
    if isinstance(function, Recogniser):
        return 3 * function.bits + 1, 2
    return function.inputs if isinstance(function, OnnxModel) else None, None


def is_users(function: Function) -> TypeGuard[Callable[[Any], Any]]:
    return not isinstance(function, Circuit | Transformer | Recogniser)
