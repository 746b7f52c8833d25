"""Reading and writing files so that a failure names the file and loses nothing."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from exactcert.spec.types.errors import InputError, NotSaved

PathLike = str | os.PathLike[str]

ENCODING = "utf-8-sig"

MEGABYTE = 1 << 20
MOST_DOCUMENT_BYTES = 1024 * MEGABYTE
"""For JSON or XML that is parsed in one piece."""
MOST_UNPACKED_BYTES = 2048 * MEGABYTE
FREELY_UNPACKED_BYTES, MOST_EXPANSION = 256 * MEGABYTE, 100
"""Past that size, a packed file may hold only so many times its own size."""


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
    """Refuse an empty file, of which each library would say something else."""
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("the file is empty")


def require_at_most(size: int, limit: int) -> None:
    """Refuse content of more bytes than the limit."""
    if size > limit:
        raise InputError(f"its content passes the limit of {limit // MEGABYTE:,} MB")


def unpacking_limit(packed_size: int) -> int:
    """The most that so many compressed bytes may hold."""
    return min(max(MOST_EXPANSION * packed_size, FREELY_UNPACKED_BYTES), MOST_UNPACKED_BYTES)


def suffix_of(path: Path) -> str:
    """The ending that tells the file's format, in lower case: `.csv` for `a.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_utf8(path: Path, limit: int | None = None) -> BinaryIO:
    """A text file as UTF-8, after any byte order mark. It may be gzipped, and may be UTF-16."""
    file: BinaryIO
    if path.suffix.lower() == ".gz":
        file = _unpacked(path, limit or MOST_UNPACKED_BYTES)
    else:
        if limit is not None:
            require_at_most(path.stat().st_size, limit)
        file = path.open("rb")
    opening = file.read(len(codecs.BOM_UTF8))
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with file:
            return io.BytesIO((opening + file.read()).decode("utf-16").encode())
    if opening != codecs.BOM_UTF8:
        file.seek(0)
    return file


def read_utf8(path: Path, limit: int | None = None) -> bytes:
    """All that `open_utf8` gives."""
    with open_utf8(path, limit) as file:
        return file.read()


def _unpacked(path: Path, limit: int) -> BinaryIO:
    import gzip  # Most commands need neither.
    import zlib

    content = io.BytesIO()
    try:
        with path.open("rb") as packed, gzip.open(packed) as file:
            while part := file.read(MEGABYTE):
                content.write(part)
                require_at_most(content.tell(), min(limit, unpacking_limit(packed.tell())))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read as .gz: {error}") from None
    content.seek(0)
    return content


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold anything, trimmed, with their numbers from 1."""
    with io.TextIOWrapper(open_utf8(path), encoding="utf-8") as file:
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
