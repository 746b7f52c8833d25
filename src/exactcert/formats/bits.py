"""Inputs and triggers as text: a character an input, x1 first."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from exactcert.formats.files import PathLike, blaming, numbered_lines
from exactcert.impl.audit.grids import Rows
from exactcert.impl.runtime.arrays import indices
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Trigger

_NUMBER = re.compile("[0-9]{1,18}")
_SEPARATORS = re.compile(r'[\s_,;"\[\]]+')
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")
"""A spreadsheet's #DIV/0! is no comment."""
_EMPTY_CELL = re.compile(r"(^|[,;])\s*[,;]\s*[^\s,;]")
_SAVED_FLOAT = re.compile(r"[0-9]+\.0{1,2}|[0-9](\.[0-9]+)?[eE]\+0[0-9]")
_BLANK = re.compile(f"(?:{_SEPARATORS.pattern})?")


def as_text(marks: Iterable[int | None], with_commas: bool = False) -> str:
    """A character a value, and x for a free one. If any takes more, commas part them all."""
    words = ["x" if mark is None else str(int(mark)) for mark in marks]
    with_commas = with_commas or max(map(len, words), default=0) > 1
    return ("," if with_commas else "").join(words)


def function_name(table: str) -> str:
    """What people call the function with this truth table."""
    return "OR" if table == "0".ljust(len(table), "1") else f"table:{table}"


def parse_trigger(text: str, inputs: int, alphabet: int = 2) -> Trigger:
    marks = _marks(text.lower().replace("-", "x"), inputs, alphabet, "--trigger", free="x")
    return tuple(None if mark == "x" else int(mark) for mark in marks)


def parse_inputs(
    texts: Iterable[tuple[str, str]], inputs: int | None, alphabet: int | None
) -> Rows:
    """A row for each text, given with the place where it was found."""
    rows: list[Sequence[str]] = []
    for place, text in texts:
        rows.append(_marks(text, inputs, alphabet, place))
        inputs = len(rows[0])
    shape = len(rows), inputs or 0
    if all(isinstance(row, str) for row in rows):
        return (np.frombuffer("".join(map(str, rows)).encode(), np.uint8) - ord("0")).reshape(shape)
    return indices(int(mark) for row in rows for mark in row).reshape(shape)


def read_inputs(path: PathLike, inputs: int | None, alphabet: int | None) -> Rows:
    """An input a line. `#` starts a comment."""
    with blaming(path):
        lines = ((number, _COMMENT.sub("", line)) for number, line in numbered_lines(Path(path)))
        texts = [(f"line {n}", text.strip()) for n, text in lines if not _BLANK.fullmatch(text)]
        if not texts:
            raise InputError("the file holds no input")
        # With nothing to go by, a line of digits can only be taken for bits.
        is_bits = inputs is alphabet is None and not _SEPARATORS.search(texts[0][1])
        return parse_inputs(texts, inputs, 2 if is_bits else alphabet)


def _marks(
    text: str, inputs: int | None, alphabet: int | None, place: str, free: str = ""
) -> Sequence[str]:
    """A character an input, however they are grouped. Past ten values, separators part numbers."""
    if _EMPTY_CELL.search(text):
        raise InputError(f"{place}: a value is missing in {text[:40]!r}")
    words = _SEPARATORS.sub(" ", text).split()
    words = list(map(_without_point, words)) if len(words) > 1 else words
    marks: Sequence[str] = "".join(words)
    if (alphabet or math.inf) > 10 and (len(words) > 1 or inputs == 1 or "," in text):
        may_be_grouped_bits = set(text) <= set("01 _") and len(marks) > len(words)
        if may_be_grouped_bits and inputs != len(words):
            raise InputError(f"{place}: put commas between numbers, or nothing between bits")
        marks = words
    for mark in sorted(set(marks) - {free, "0"}):
        if not _NUMBER.fullmatch(mark) or int(mark) >= (alphabet or math.inf):
            allowed = "a number" if alphabet is None else f"from 0 to {alphabet - 1}"
            raise InputError(
                f"{place}: {mark!r} in {text[:40]!r} is not {allowed}{free and ' or x'}"
            )
    if inputs not in (None, len(marks)):
        raise InputError(f"{place}: {len(marks)} values, where {inputs} are needed")
    return marks


def _without_point(word: str) -> str:
    """A whole number as NumPy or a spreadsheet saves it."""
    is_whole = _SAVED_FLOAT.fullmatch(word) and float(word).is_integer()
    return str(int(float(word))) if is_whole else word
