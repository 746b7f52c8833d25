"""CSV, TSV, JSON Lines, Parquet and `.npy` files as named columns of untouched cells."""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.formats.arrays import read_array
from exactcert.formats.columns import Coded
from exactcert.formats.files import ENCODING
from exactcert.formats.json_lines import read_json_lines
from exactcert.spec.types.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 100
PADDING = " \t\r\n\u00a0\u200b\ufeff"


@dataclass(frozen=True, eq=False)
class Table:
    names: list[str]
    """The header, trimmed. An unnamed column has the empty name."""
    columns: list[pl.Series]
    first_row: int = 1
    """The number that the user's editor shows beside the first row of cells."""

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for position in range(len(self.names)):
            by_name.setdefault(self.title(position).casefold(), []).append(position)
        return by_name

    def title(self, position: int) -> str:
        return self.names[position] or f"#{position + 1}"

    def find(self, name: str) -> int:
        """The column of that name, in any letter case if that leaves no doubt."""
        name = name.strip(PADDING)
        alike = self._positions.get(name.casefold(), [])
        matches = [position for position in alike if self.title(position) == name] or alike
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {name!r}")
        if not matches:
            shown = [repr(self.title(at)[:40]) for at in range(min(len(self.names), 12))]
            more = ", …" if len(self.names) > len(shown) else ""
            raise InputError(f"there is no column {name!r}; found {', '.join(shown)}{more}")
        return matches[0]

    def text(self, *positions: int) -> Coded:
        """The trimmed cells of the columns, end to end. A missing cell is empty."""
        for position in positions:
            if self.columns[position].dtype.is_nested():
                raise InputError(f"column {self.title(position)!r} holds lists or records")
        cells = pl.concat([self.columns[position].cast(pl.String) for position in positions])
        raw = Coded.of(cells.fill_null(""))
        # Only the distinct cells are cleaned, and there are usually few.
        clean = Coded.of(raw.values.str.strip_chars(PADDING).str.normalize("NFC"))
        is_same = len(clean.values) == len(raw.values)
        return Coded(clean.values, raw.codes if is_same else clean.codes[raw.codes])

    def row(self, index: int | np.integer[Any]) -> int:
        return self.first_row + int(index)


def read_table(path: Path, wanted: Collection[str]) -> Table:
    """`wanted` names some columns, by which the header of a text file is told from a title."""
    suffix = path.suffix.lower()
    try:
        if suffix in (".parquet", ".pq"):
            return _from_frame(pl.read_parquet(path.absolute(), glob=False))
        if suffix in (".jsonl", ".ndjson"):
            return _from_frame(read_json_lines(path))
        if suffix == ".npy":
            return _from_array(read_array(path))
        if suffix in (".csv", ".tsv", ".tab", ".txt"):
            return _read_delimited(path, wanted)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"cannot be read as {suffix}: {str(error).splitlines()[0]}") from None
    raise InputError("expected a file that ends in .csv, .tsv, .jsonl, .parquet, .npy or .hgr")


def _from_frame(frame: pl.DataFrame) -> Table:
    return Table([name.strip(PADDING) for name in frame.columns], frame.get_columns())


def _from_array(array: NDArray[Any]) -> Table:
    if array.dtype.names and array.ndim == 1:
        columns = {name: array[name] for name in array.dtype.names}
    elif array.ndim == 2:
        columns = {str(position): column for position, column in enumerate(array.T)}
    else:
        raise InputError(f"expected rows and columns, not an array of shape {array.shape}")
    for name, column in columns.items():
        if column.dtype.kind not in "biufSU" or column.ndim > 1:
            raise InputError(f"column {name!r} holds {column.dtype}, not a number or a text a row")
    native = (column.astype(column.dtype.newbyteorder("=")) for column in columns.values())
    return Table(list(columns), [pl.Series(column) for column in native])


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    separator: str
    last_line: int

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def _records(lines: Sequence[str], separator: str) -> Iterator[_Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    # Under the wrong separator a whole line is one cell, which may be too long for the parser.
    with suppress(csv.Error):
        for cells in reader:
            yield _Record([cell.strip(PADDING) for cell in cells], separator, reader.line_num)


def _find_header(lines: Sequence[str], wanted: Collection[str]) -> _Record:
    """The first of the records that have most of the wanted names, and then most cells."""
    names = {name.strip(PADDING).casefold() for name in wanted}

    def likeness(record: _Record) -> tuple[bool, int, int]:
        matches = len(names.intersection(map(str.casefold, record.cells)))
        # Among near misses, a row of data with a cell under an unnamed column must not win.
        return record.filled > 1, matches, record.filled + (not record.cells[0])

    records = [r for separator in SEPARATORS for r in _records(lines, separator) if r.filled]
    if not records:
        raise InputError("the file is empty")
    header = max(records, key=likeness)
    peers = [record for record in records if record.separator == header.separator]
    at = peers.index(header)
    if at and peers[at - 1].filled == header.filled:
        above = set(enumerate(peers[at - 1].cells))
        below = {cell for record in peers[at + 1 :] for cell in enumerate(record.cells) if cell[1]}
        if above & below and likeness(header)[1] == len(names):
            raise InputError(f"row {header.last_line} is the header, but there is data above it")
    return header


def _read_delimited(path: Path, wanted: Collection[str]) -> Table:
    with path.open(encoding=ENCODING, newline="") as file:
        lines = list(islice(file, HEADER_WITHIN_LINES))
    header = _find_header(lines, wanted)
    width = len(header.cells)
    try:
        frame = pl.read_csv(
            path.absolute(),
            has_header=False,
            separator=header.separator,
            skip_lines=header.last_line,
            eol_char="\r" if lines[header.last_line - 1].endswith("\r") else "\n",
            # One column more, for rows that end in a separator.
            schema=dict.fromkeys(map(str, range(width + 1)), pl.String),
            missing_columns="insert",
            raise_if_empty=False,
            glob=False,
        )
    except pl.exceptions.PolarsError:
        _blame_a_row(path, header)
        raise
    *columns, overflow = frame.get_columns()
    if (overflow.str.strip_chars(PADDING) != "").any():
        _blame_a_row(path, header)
    return Table(header.cells, columns, header.last_line + 1)


def _blame_a_row(path: Path, header: _Record) -> None:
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
