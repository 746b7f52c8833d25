"""PACE hitting-set files: `p hs VERTICES SETS`, then a set of vertices a line, counted from 1."""

import re
from array import array
from pathlib import Path

import numpy as np

from exactcert.formats.files import numbered_lines
from exactcert.impl.certificates.error_sets import ErrorSets, from_pairs
from exactcert.spec.types.errors import InputError

MOST_VERTICES = 1 << 32

_HEADER = re.compile(r"p\s+hs\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
_VERTICES = re.compile(r"[0-9]{1,18}(?:\s+[0-9]{1,18})*+")


def read_hypergraph(path: Path) -> ErrorSets:
    """The sets, with vertices counted from 0."""
    lines = ((number, text) for number, text in numbered_lines(path) if text[0] not in "cC")
    number, text = next(lines, (1, ""))
    header = _HEADER.fullmatch(text)
    if not header:
        raise InputError(f"line {number}: expected 'p hs VERTICES SETS', found {text[:40]!r}")
    width, promised = int(header[1]), int(header[2])
    if width > MOST_VERTICES:
        raise InputError(f"line {number}: {width:,} vertices; the limit is {MOST_VERTICES:,}")
    vertices, sizes = array("q"), []
    for number, text in lines:
        if not _VERTICES.fullmatch(text):
            raise InputError(f"line {number}: expected vertex numbers, found {text[:40]!r}")
        members = list(map(int, text.split()))
        if min(members) < 1 or max(members) > width:
            stray = next(vertex for vertex in members if not 1 <= vertex <= width)
            raise InputError(f"line {number}: vertex {stray} is not between 1 and {width}")
        vertices.extend(members)
        sizes.append(len(members))
    if len(sizes) != promised:
        raise InputError(f"the header promises {promised:,} sets, and the file has {len(sizes):,}")
    owners = np.repeat(np.arange(promised), np.array(sizes, dtype=np.int64))
    return from_pairs(owners, np.array(vertices, dtype=np.int64) - 1, promised, width)
