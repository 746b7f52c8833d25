"""The SQLite database of coverage.py 5 and later, by the schema in its documentation."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from exactcert.formats.files import MEGABYTE, require_at_most
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

SCHEMA_VERSION = 7
MOST_BYTES, MOST_RECORDS = 2048 * MEGABYTE, 50_000_000
_TABLES = {"coverage_schema", "file", "context", "line_bits", "arc"}


@dataclass(frozen=True, eq=False)
class Measurements:
    """What ran in each context. Files and contexts go by their ids."""

    files: dict[int, str]
    contexts: dict[int, str]
    lines: Indices
    """Rows of file, context and line. There are none if branches were measured."""
    arcs: Indices
    """Rows of file, context, and the lines from and to which a step went.

    The line −n stands for the entry to or the exit from the code that begins on line n.
    """


def read_measurements(path: Path) -> Measurements:
    """The whole database, which is opened for reading only."""
    require_at_most(path.stat().st_size, MOST_BYTES)
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            _require_the_schema(database)
            return Measurements(
                files=dict(database.execute("select id, cast(path as text) from file")),
                contexts=dict(database.execute("select id, cast(context as text) from context")),
                lines=_lines(database),
                arcs=_arcs(database),
            )
    except (sqlite3.Error, TypeError) as error:
        raise InputError(f"cannot be read as a coverage.py database: {error}") from None


def _require_the_schema(database: sqlite3.Connection) -> None:
    # A view under one of these names could run for ever.
    tables = database.execute("select name from sqlite_master where type = 'table'")
    if missing := _TABLES - {name for (name,) in tables}:
        raise InputError(f"this is not a coverage.py database: it has no table {min(missing)!r}")
    (version,) = database.execute("select max(version) from coverage_schema").fetchone()
    if version != SCHEMA_VERSION:
        raise InputError(f"its schema has version {version}, and only {SCHEMA_VERSION} is known")


def _lines(database: sqlite3.Connection) -> Indices:
    """Line n ran if bit n % 8 of byte n // 8 is set."""
    parts, total = [np.empty((0, 3), dtype=np.int64)], 0
    for file, context, bits in database.execute(
        "select file_id, context_id, numbits from line_bits"
    ):
        packed = np.frombuffer(bits, dtype=np.uint8)
        total += int(np.bitwise_count(packed).sum())
        _require_few(total)
        lines = np.flatnonzero(np.unpackbits(packed, bitorder="little"))
        rows = np.full((len(lines), 3), [file, context, 0], dtype=np.int64)
        rows[:, 2] = lines
        parts.append(rows)
    return np.concatenate(parts)


def _arcs(database: sqlite3.Connection) -> Indices:
    (total,) = database.execute("select count(*) from arc").fetchone()
    _require_few(total)
    rows = database.execute("select file_id, context_id, fromno, tono from arc")
    return np.fromiter(chain.from_iterable(rows), dtype=np.int64).reshape(-1, 4)


def _require_few(records: int) -> None:
    if records > MOST_RECORDS:
        raise InputError(f"it passes the limit of {MOST_RECORDS:,} pairs of a test and a line")
