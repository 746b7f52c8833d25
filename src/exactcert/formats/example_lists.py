"""A certificate's examples, a line each, for another program to run."""

from collections.abc import Sequence

from exactcert.formats.destinations import FileKind
from exactcert.formats.files import PathLike, write_atomically
from exactcert.spec.types.errors import NotSaved

EXAMPLE_LIST = FileKind("a list of examples", suffixes=(".txt",))
"""It can bear no mark, since `pytest @FILE` takes every line as an argument."""


def write_example_list(path: PathLike, lines: Sequence[str]) -> None:
    """Write the lines, unless one would be read back as several."""
    for line in lines:
        if len(line.splitlines()) > 1:
            raise NotSaved(f"{path}: the example {line!r} does not fit on one line")
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode())
