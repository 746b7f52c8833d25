"""Reading and writing files so that a failure names the file and loses nothing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from exactcert.spec.types.errors import InputError, NotSaved

PathLike = str | os.PathLike[str]

ENCODING = "utf-8-sig"


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def require_content(path: Path) -> None:
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("the file is empty")


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold anything, trimmed, with their numbers from 1."""
    with path.open(encoding=ENCODING) as file:
        for number, line in enumerate(file, 1):
            if text := line.strip():
                yield number, text


def check_destination(path: PathLike | None, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any long work, a place that cannot or must not be written.

    Only the inputs that are paths matter, so a caller passes whatever it was given.
    """
    if path is None:
        return
    destination = Path(path)
    with blaming(path):
        if not destination.parent.is_dir():
            raise InputError(f"there is no folder {destination.parent}")
        if destination.exists() and not destination.is_file():
            raise InputError("this is not a regular file; give a file name")
        if not os.access(destination.parent, os.W_OK):
            raise InputError(f"the folder {destination.parent} is not writable")
        paths = [other for other in inputs if isinstance(other, str | os.PathLike)]
        paths += [str(other).rpartition(":")[0] for other in paths]  # As in file.py:name.
        existing = filter(os.path.exists, paths)
        if destination.exists() and any(map(destination.samefile, existing)):
            raise InputError("this is an input file; write the result somewhere else")


def write_atomically(path: PathLike, content: bytes) -> None:
    """Leave either the old file or the whole new one."""
    destination = Path(path).resolve()
    draft = destination.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if destination.exists():
                draft.chmod(destination.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    except OSError as error:
        raise NotSaved(f"{path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def keeping(result: object) -> Iterator[None]:
    """Hand a finished result over with the error, should a file fail to be written."""
    try:
        yield
    except NotSaved as error:
        error.result = result
        raise
