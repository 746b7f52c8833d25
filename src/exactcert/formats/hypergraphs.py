"""PACE hitting-set files: `p hs VERTICES SETS`, then a set of vertices a line, counted from 1."""

import re
from pathlib import Path

import numpy as np

from exactcert.formats.files import MEGABYTE, read_utf8
from exactcert.impl.certificates.error_sets import ErrorSets, from_pairs
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

MOST_VERTICES = 1 << 32
MOST_BYTES = 1024 * MEGABYTE
MOST_DIGITS = 18
"""Any number of so many fits in a word."""

_COMMENT = re.compile(r"\n *[cC].*")
_HEADER = re.compile(r"p +hs +([0-9]{1,18}) +([0-9]{1,18})", re.IGNORECASE)
_OTHER_SPACE = re.compile(r"[^\S\n ]")
_NO_VERTEX = re.compile(r"[^0-9 \n]")


def read_hypergraph(path: Path) -> ErrorSets:
    """The sets, with vertices counted from 0."""
    text = _plain_text(path)
    header_start = len(text) - len(text.lstrip())
    place, line = _line_at(text, header_start)
    header = _HEADER.fullmatch(line)
    if not header:
        raise InputError(f"{place}: expected 'p hs VERTICES SETS', found {line[:40]!r}")
    width, promised = int(header[1]), int(header[2])
    if width > MOST_VERTICES:
        raise InputError(f"{place}: {width:,} vertices; the limit is {MOST_VERTICES:,}")
    text = text.replace(line, "", 1)

    vertices, starts, lines = _numbers_in(text)
    if len(strays := np.flatnonzero((vertices < 1) | (vertices > width))):
        place, _ = _line_at(text, starts[strays[0]])
        raise InputError(f"{place}: vertex {vertices[strays[0]]} is not between 1 and {width}")
    opens_a_set = np.diff(lines, prepend=0) > 0
    if (found := np.count_nonzero(opens_a_set)) != promised:
        raise InputError(f"the header promises {promised:,} sets, and the file has {found:,}")
    return from_pairs(np.cumsum(opens_a_set) - 1, vertices - 1, promised, width)


def _plain_text(path: Path) -> str:
    """Each line after a line feed, with comments emptied and only one kind of space."""
    text = read_utf8(path, MOST_BYTES).decode().replace("\r\n", "\n").replace("\r", "\n")
    return _COMMENT.sub("\n", "\n" + _OTHER_SPACE.sub(" ", text))


def _numbers_in(text: str) -> tuple[Indices, Indices, Indices]:
    """Each number, where it starts, and the number of its line."""
    if stranger := _NO_VERTEX.search(text):
        raise _no_vertices(text, stranger.start())
    codes = np.frombuffer(text.encode(), dtype=np.uint8)
    edges = np.flatnonzero(np.diff(codes >= ord("0"), prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    if len(too_long := np.flatnonzero(ends - starts > MOST_DIGITS)):
        raise _no_vertices(text, starts[too_long[0]])
    lines = np.searchsorted(np.flatnonzero(codes == ord("\n")), starts)
    return np.fromstring(text, dtype=np.int64, count=len(starts), sep=" "), starts, lines


def _no_vertices(text: str, position: int) -> InputError:
    place, line = _line_at(text, position)
    return InputError(f"{place}: expected vertex numbers, found {line[:40]!r}")


def _line_at(text: str, position: int) -> tuple[str, str]:
    """What to call the line that holds this position, and its text."""
    start = text.rfind("\n", 0, position) + 1
    number = text.count("\n", 0, position)
    return f"line {number}", text[start:].partition("\n")[0].strip()
