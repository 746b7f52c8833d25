"""Inputs and triggers as text: a character an input, x1 first."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from exactcert.formats.files import PathLike, blaming, numbered_lines
from exactcert.impl.arrays import Indices
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Trigger

_SEPARATORS = re.compile(r'[\s_,;"\[\]]+')


def as_text(marks: Iterable[int | None]) -> str:
    words = ["x" if mark is None else str(int(mark)) for mark in marks]
    return ("," if max(map(len, words), default=0) > 1 else "").join(words)


def parse_trigger(text: str, inputs: int, alphabet: int = 2) -> Trigger:
    marks = _marks(text.lower().replace("-", "x"), inputs, alphabet, "--trigger", free="x")
    return tuple(None if mark == "x" else int(mark) for mark in marks)


def parse_inputs(
    texts: Iterable[tuple[str, str]], inputs: int | None, alphabet: int | None
) -> Indices:
    """A row for each text, given with the place where it was found."""
    rows: list[list[str]] = []
    for place, text in texts:
        rows.append(_marks(text, inputs, alphabet, place))
        inputs = len(rows[0])
    return np.array([list(map(int, row)) for row in rows], dtype=np.int64).reshape(
        len(rows), inputs or 0
    )


def read_inputs(path: PathLike, inputs: int) -> Indices:
    """A bit string a line. `#` starts a comment."""
    with blaming(path):
        lines = ((number, line.partition("#")[0]) for number, line in numbered_lines(Path(path)))
        rows = parse_inputs(
            ((f"line {n}", text) for n, text in lines if _SEPARATORS.sub("", text)), inputs, 2
        )
        if not len(rows):
            raise InputError("the file holds no test vector")
    return rows


def _marks(
    text: str, inputs: int | None, alphabet: int | None, place: str, free: str = ""
) -> list[str]:
    """A character an input, however they are grouped. Past ten values, commas separate numbers."""
    words = _SEPARATORS.sub(" ", text).split()
    has_numbers = (alphabet is None or alphabet > 10) and ("," in text or inputs == 1)
    marks = words if has_numbers else list("".join(words))
    for mark in sorted(set(marks) - {free}):
        if not re.fullmatch("[0-9]{1,18}", mark) or (
            alphabet is not None and int(mark) >= alphabet
        ):
            allowed = "a number" if alphabet is None else f"from 0 to {alphabet - 1}"
            raise InputError(
                f"{place}: {mark!r} in {text[:40]!r} is not {allowed}{free and ' or x'}"
            )
    if inputs not in (None, len(marks)):
        raise InputError(f"{place}: {len(marks)} characters, but the function has {inputs} inputs")
    return marks
