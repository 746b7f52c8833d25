"""From a FUNCTION on the command line to an object, and the jobs that need only one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.bits import as_text, parse_inputs
from exactcert.formats.circuits import SUFFIXES, circuit_suffix, read_circuit, write_circuit
from exactcert.formats.files import PathLike, check_destination
from exactcert.impl.circuits import compiled
from exactcert.spec import addition, circuits, functions
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

FunctionLike = Circuit | PathLike

MOST_TABLE_INPUTS = 16
_BUILT_IN: dict[str, tuple[Callable[[int], Circuit], int]] = {
    "or": (functions.any_of, 100_000),
    "and": (functions.all_of, 100_000),
    "zero": (functions.zero, 100_000),
    "parity": (functions.parity, 100_000),
    "majority": (functions.majority, 100_000),
    "addition": (addition.recogniser, 4_096),
}


@dataclass(frozen=True)
class Evaluation:
    outputs: list[str]


@dataclass(frozen=True)
class Conversion:
    gates: int
    depth: int
    dont_cares_dropped: bool
    """The function has don't-cares, and the file's format cannot hold them."""


def load_function(function: FunctionLike) -> Circuit:
    """A circuit file, or a built-in such as `or:5`, `addition:8` or `table:0111`."""
    if isinstance(function, Circuit):
        return function
    if Path(function).suffix.lower() in SUFFIXES:
        return read_circuit(function)
    name, _, argument = str(function).strip().lower().partition(":")
    if name == "table":
        return _from_table(argument)
    if name in _BUILT_IN:
        build, largest = _BUILT_IN[name]
        return build(size_in(f"{name}:{argument}", largest))
    raise InputError(
        f"{function}: expected a file ({' '.join(SUFFIXES)}) or a built-in "
        f"({', '.join(f'{name}:N' for name in _BUILT_IN)}, table:0111)"
    )


def size_in(text: str, largest: int) -> int:
    """The N of `name:N`."""
    name, _, size = text.partition(":")
    if not re.fullmatch(r"[0-9]{1,18}", size) or not 1 <= int(size) <= largest:
        raise InputError(f"{text[:40]}: expected {name}:N with N from 1 to {largest:,}")
    return int(size)


def file_of(function: object) -> PathLike | None:
    """The file that a function is read from, if any."""
    is_file = isinstance(function, str | Path) and Path(function).suffix.lower() in SUFFIXES
    return Path(str(function)) if is_file else None


def _from_table(outputs: str) -> Circuit:
    if outputs.strip("01") or len(outputs).bit_count() != 1 or len(outputs) > 2**MOST_TABLE_INPUTS:
        raise InputError(
            f"table:{outputs[:40]}: expected 2^n outputs, each 0 or 1, with n up to {MOST_TABLE_INPUTS}"
        )
    return functions.from_table(tuple(map(int, outputs)))


def evaluate(function: FunctionLike, inputs: Iterable[str] | str) -> Evaluation:
    """The output bits on each input. Both are bit strings, first port leftmost."""
    circuit = load_function(function)
    texts = [inputs] if isinstance(inputs, str) else inputs
    rows = parse_inputs(((f"input {at}", text) for at, text in enumerate(texts, 1)), circuit.inputs)
    outputs = compiled(circuit).evaluate(rows)[:, : len(circuit.outputs)]
    return Evaluation(list(map(as_text, outputs.tolist())))


def convert(function: FunctionLike, path: PathLike) -> Conversion:
    """Write the function in the format that the suffix names, lowering any gates it lacks."""
    circuit_suffix(path)
    check_destination(path, [file_of(function)])
    circuit = load_function(function)
    written = write_circuit(circuit, path)
    dropped = bool(circuit.dont_cares) and Path(path).suffix.lower() in (".aag", ".aig", ".bench")
    return Conversion(circuits.size(written), circuits.depth(written), dropped)
