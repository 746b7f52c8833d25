"""The one check, made before the work, of every file that a command will write."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from exactcert.formats.files import PathLike, blaming
from exactcert.spec.types.errors import InputError

OPENING_BYTES = 1 << 16


@dataclass(frozen=True)
class FileKind:
    """A kind of result. A new one may replace an old one, and no other file."""

    name: str
    mark: bytes = b""
    """Stands near the start of every such file. Without one, the suffix alone tells the kind."""
    suffixes: tuple[str, ...] = ()
    """The endings that the file's name may have. Without any, all will do."""
    is_folder: bool = False


@dataclass(frozen=True)
class Destination:
    """Where an argument says to write, if anywhere."""

    argument: str
    path: PathLike | None
    kind: FileKind


def check_destinations(*destinations: Destination, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse places that cannot be written, or where writing would destroy something."""
    given = [(d, Path(d.path)) for d in destinations if d.path is not None]
    for (first, one), (second, other) in combinations(given, 2):
        if _are_the_same(one, other):
            raise InputError(f"{one}: both `{first.argument}` and `{second.argument}` name it")
    read = list(map(Path, inputs))
    for destination, path in given:
        with blaming(path):
            if any(_are_the_same(path, other) for other in read):
                raise InputError("this is an input file; write the result somewhere else")
            if destination.kind.is_folder:
                _check_folder(path)
            else:
                _check_file(path, destination)


def _are_the_same(one: Path, other: Path) -> bool:
    if os.path.exists(one) and os.path.exists(other):  # noqa: PTH110 - Path.exists can raise.
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _check_folder(path: Path) -> None:
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and a folder is needed")
    _require_writable(nearest)


def _check_file(path: Path, destination: Destination) -> None:
    kind = destination.kind
    if kind.suffixes and path.suffix.lower() not in kind.suffixes:
        *others, last = kind.suffixes
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"`{destination.argument}` writes a {endings} file")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    _require_writable(folder)
    if not path.exists():
        return
    if not path.is_file():
        raise InputError("this is not a regular file; give a file name")
    _require_writable(path)
    with path.open("rb") as file:
        opening = file.read(OPENING_BYTES)
    if opening and kind.mark not in opening:
        raise InputError(f"it is not {kind.name}, and would be lost; delete it, or write elsewhere")


def _require_writable(path: Path) -> None:
    # The mode counts too, since the system lets root write anywhere.
    is_allowed = path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    if not is_allowed or not os.access(path, os.W_OK):
        raise InputError(
            f"the folder {path} is not writable" if path.is_dir() else "it is read-only"
        )
