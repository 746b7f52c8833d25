"""CSV and TSV as people save them: any separator and line ending, and a title above the header."""

import csv
import mmap
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from exactcert.formats.files import ENCODING
from exactcert.formats.name_lists import PADDING, SEPARATORS
from exactcert.spec.types.errors import InputError

HEADER_WITHIN_LINES = 100


@dataclass(frozen=True)
class Record:
    """A row as one separator divides it."""

    cells: list[str]
    separator: str
    last_line: int

    @property
    def filled(self) -> int:
        """How many cells hold anything."""
        return sum(map(bool, self.cells))


def _records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    # Under the wrong separator a whole line is one cell, which may be too long for the parser.
    with suppress(csv.Error):
        for cells in reader:
            yield Record([cell.strip(PADDING) for cell in cells], separator, reader.line_num)


def _find_header(lines: Sequence[str], wanted: Collection[str]) -> Record:
    """The first of the records that have most of the wanted names, and then most cells."""
    names = {name.strip(PADDING).casefold() for name in wanted}

    def likeness(record: Record) -> tuple[bool, int, int]:
        matches = len(names.intersection(map(str.casefold, record.cells)))
        # Among near misses, a row of data with a cell under an unnamed column must not win.
        return record.filled > 1, matches, record.filled + (not record.cells[0])

    records = [r for separator in SEPARATORS for r in _records(lines, separator) if r.filled]
    if not records:
        raise InputError("the file is empty")
    header = max(records, key=likeness)
    peers = [record for record in records if record.separator == header.separator]
    at = peers.index(header)
    has_every_name = likeness(header)[1] == len(names)
    if has_every_name and at > 0 and peers[at - 1].filled == header.filled:
        above = set(enumerate(peers[at - 1].cells))
        below = {cell for record in peers[at + 1 :] for cell in enumerate(record.cells) if cell[1]}
        if above & below:
            raise InputError(f"row {header.last_line} is the header, but there is data above it")
    return header


def read_delimited(path: Path, wanted: Collection[str]) -> tuple[Record, list[pl.Series]]:
    """The header, which is told from a title by the `wanted` names, and the columns below it."""
    with path.open(encoding=ENCODING, newline="") as file:
        lines = list(islice(file, HEADER_WITHIN_LINES))
    header = _find_header(lines, wanted)
    line_end = "\r" if lines[header.last_line - 1].endswith("\r") else "\n"
    try:
        # Polars takes only a path that is UTF-8, and an open file under any name.
        with path.open("rb") as file:
            frame = pl.read_csv(
                file,
                has_header=False,
                separator=header.separator,
                skip_lines=header.last_line,
                eol_char=line_end,
                # One column more, for rows that end in a separator.
                schema=dict.fromkeys(map(str, range(len(header.cells) + 1)), pl.String),
                missing_columns="insert",
                raise_if_empty=False,
            )
    except pl.exceptions.PolarsError:
        _blame_a_row(path, header)
        raise
    *columns, overflow = frame.get_columns()
    if (overflow.str.strip_chars(PADDING) != "").any():
        _blame_a_row(path, header)
    if _has_a_quote(path) and any(column.str.contains(line_end).any() for column in columns):
        _refuse_swallowed_rows(path, header)
    return header, columns


def _has_a_quote(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b'"') >= 0


def _refuse_swallowed_rows(path: Path, header: Record) -> None:
    """A cell may run over several lines, unless the file is as good a table with quotes as text."""
    with path.open(encoding=ENCODING, newline="") as file:
        lines = list(islice(file, header.last_line, None))

    def is_a_row(line: str) -> bool:
        cells = line.count(header.separator) + 1
        filled = line.rstrip(PADDING + header.separator).count(header.separator) + 1
        return cells >= header.filled and filled <= len(header.cells)

    if not all(is_a_row(line) for line in lines if line.strip(PADDING + header.separator)):
        return
    for number, line in enumerate(lines, header.last_line + 1):
        if line.count('"') % 2:
            raise InputError(
                f"row {number}: its quote may open a cell that runs over the next rows, or be part "
                "of the text; double it inside a quoted cell, or save as JSON Lines or Parquet"
            )


def _blame_a_row(path: Path, header: Record) -> None:
    """The fast parser does not say where a file goes wrong, so find the place."""
    width, row = len(header.cells), header.last_line
    with path.open(encoding=ENCODING, newline="") as file:
        reader = csv.reader(islice(file, row, None), delimiter=header.separator, strict=True)
        try:
            for cells in reader:
                if len(cells) > width + 1 or "".join(cells[width:]).strip(PADDING):
                    raise csv.Error(f"{len(cells)} cells, but the header has {width}")
                row += 1
        except csv.Error as error:
            raise InputError(f"row {row + 1}: {error}; check its quotes and separators") from None
