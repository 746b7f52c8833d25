"""Inputs and triggers as text: a character an input, x1 first."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.files import PathLike, blaming, numbered_lines
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Trigger

_GROUPING = str.maketrans("", "", ' \t_,;"')


def as_text(bits: Iterable[int | None]) -> str:
    return "".join("x" if bit is None else str(int(bit)) for bit in bits)


def parse_trigger(text: str, inputs: int) -> Trigger:
    marks = _checked(text.lower().replace("-", "x"), inputs, "01x", "--trigger")
    return tuple(None if mark == "x" else int(mark) for mark in marks)


def parse_inputs(texts: Iterable[tuple[str, str]], inputs: int) -> NDArray[np.bool_]:
    """A row for each bit string, given with the place where it was found."""
    rows = [_checked(text, inputs, "01", place) for place, text in texts]
    bits: NDArray[np.bool_] = (
        np.frombuffer("".join(rows).encode(), dtype=np.uint8) == ord("1")
    ).reshape(len(rows), inputs)
    return bits


def read_inputs(path: PathLike, inputs: int) -> NDArray[np.bool_]:
    """A bit string a line. `#` starts a comment."""
    with blaming(path):
        lines = ((number, line.partition("#")[0]) for number, line in numbered_lines(Path(path)))
        filled = ((f"line {n}", text) for n, text in lines if text.translate(_GROUPING))
        rows = parse_inputs(filled, inputs)
        if not len(rows):
            raise InputError("the file holds no test vector")
    return rows


def _checked(text: str, inputs: int, alphabet: str, place: str) -> str:
    marks = text.translate(_GROUPING)
    if stray := marks.strip(alphabet):
        raise InputError(
            f"{place}: {stray[0]!r} in {text[:40]!r} is not one of {', '.join(alphabet)}"
        )
    if len(marks) != inputs:
        raise InputError(f"{place}: {len(marks)} characters, but the function has {inputs} inputs")
    return marks
