"""Which other files an ONNX file keeps its weights in."""

import mmap
import os
import re
from pathlib import Path

_LOCATION = re.compile(rb"\x0a\x08location\x12([\x80-\xff]?[\x00-\x7f])")
"""In onnx.proto, a tensor's `external_data` has an entry whose key, field 1, is "location". Its
value, field 2, follows: a length of seven bits a byte, lowest first, and then the path."""


def external_files(path: Path) -> list[Path]:
    """Those that any tensor names, in any subgraph, and that exist."""
    names = set()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for entry in _LOCATION.finditer(content):
            length = sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(entry[1]))
            names.add(os.fsdecode(content[entry.end() : entry.end() + length]))
    return list(filter(os.path.isfile, (path.parent / name for name in sorted(names))))
