"""Reading and writing files so that a failure names the file and loses nothing."""

import os
from collections.abc import Iterator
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
