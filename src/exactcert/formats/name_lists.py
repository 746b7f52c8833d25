"""A file with a name a line, read as a column of a table would be."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from exactcert.formats.files import numbered_lines

PADDING = " \t\r\n\u00a0\u200b\ufeff"
SEPARATORS = ",;\t|"

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def clean_name(text: str) -> str:
    """The name without what a table ignores: outer spaces, and how its letters are composed."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def read_names(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number, and what it may mean: first as a table's cell, and then as it stands."""
    for number, line in numbered_lines(path):
        literal = clean_name(line)
        cell = literal.rstrip(SEPARATORS + PADDING)
        if quoted := _QUOTED.fullmatch(cell):
            cell = clean_name(quoted[1].replace('""', '"'))
        yield number, list(dict.fromkeys([cell, literal]))
