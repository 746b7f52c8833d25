"""Inputs and triggers as text: a character an input, x1 first."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile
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
_VALUE = re.compile(
    r"[-+.\d]*\d|(?=.*\d.*\d.*\d|.*\d.*x)[\dxolI]+|nan|inf|n/?a|null|none|true|false", re.I
)
"""A number, digits with a slip in them, or what a program writes in place of a number."""
_COMMA_IN_A_CELL = re.compile(
    r"\d,\d+\"?[;\s]+\"?\d|\d\"?[;\s]+\"?\d+,\d|\"\d+,\d+\",\"?\d|\d\"?,\"\d+,\d"
)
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
    """A mark for each input: its value, or `x` or `-` where it is free."""
    marks = _marks(text.lower().replace("-", "x"), inputs, alphabet, "`trigger`", free="x")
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


def read_inputs(
    path: PathLike, inputs: int | None, alphabet: int | None, *, may_have_outputs: bool = False
) -> Rows:
    """An input a line, below any titles. `#` starts a comment.

    With `may_have_outputs`, a string of bits may be followed by the outputs, which are dropped.
    """
    with blaming(path):
        lines = ((number, _COMMENT.sub("", line)) for number, line in numbered_lines(Path(path)))
        filled = ((f"line {n}", text.strip()) for n, text in lines if not _BLANK.fullmatch(text))
        texts = list(dropwhile(lambda line: _is_a_title(line[1]), filled))
        if not texts:
            raise InputError("the file holds no input")
        if may_have_outputs:
            vector = re.compile(rf"^([01]{{{inputs}}})[\s,;]+[01xX-]+$")
            texts = [(place, vector.sub(r"\1", text)) for place, text in texts]
        if (alphabet or math.inf) > 10 and inputs != 1:
            if not any(_SEPARATORS.search(text.strip('",;')) for _, text in texts):
                # With nothing to part them, a line of digits can only be taken for bits.
                return parse_inputs(texts, inputs, 2)
            # Among lists of numbers, 45 is one number.
            texts = [(place, f"{text}," if text.isdigit() else text) for place, text in texts]
        return parse_inputs(texts, inputs, alphabet)


def _is_a_title(text: str) -> bool:
    """Words above the inputs, such as a header. A row with a slip or a gap in it is no title."""
    cells = [cell.strip('" ') for cell in re.split("[,;\t]", text)]
    has_a_value = any(_VALUE.fullmatch(word) for word in [*cells, cells[0].partition(" ")[0]])
    return cells[0][:1].isalpha() and not has_a_value


def _marks(
    text: str, inputs: int | None, alphabet: int | None, place: str, free: str = ""
) -> Sequence[str]:
    """A character an input, however they are grouped. Past ten values, separators part numbers."""
    if len(text) == inputs and alphabet != 1 and not text.strip("01"):  # Most lines of a long file.
        return text
    if _EMPTY_CELL.search(text):
        raise InputError(f"{place}: a value is missing in {text[:40]!r}")
    words = _SEPARATORS.sub(" ", text).split()
    words = list(map(_without_point, words)) if len(words) > 1 else words
    marks: Sequence[str] = "".join(words)
    if (alphabet or math.inf) > 10 and (len(words) > 1 or inputs == 1 or "," in text):
        may_be_grouped_bits = set(text) <= set("01 _") and len(marks) > len(words)
        if may_be_grouped_bits and inputs != len(words):
            raise InputError(f"{place}: put commas between numbers, or nothing between bits")
        if _COMMA_IN_A_CELL.search(text):
            raise InputError(
                f"{place}: a comma in {text[:40]!r} may be a decimal point or part two numbers; "
                "write whole numbers, with one kind of separator"
            )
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
