"""CSV and TSV as people save them: any separator and line ending, and a title above the header."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import polars as pl

from exactcert.formats.files import ENCODING, MEGABYTE, open_utf8
from exactcert.formats.headers import HEADER_WITHIN_LINES, Record, find_header
from exactcert.formats.name_lists import PADDING, SEPARATORS
from exactcert.spec.types.errors import InputError

_LONGEST_CELL = (1 << 31) - 1


def read_delimited(path: Path, wanted: Collection[str]) -> tuple[Record, list[pl.Series]]:
    """The header, which is told from a title by the `wanted` names, and the columns below it."""
    with open_utf8(path) as file:
        with _lines(file) as text:
            lines = list(islice(text, HEADER_WITHIN_LINES))
        records = [record for separator in SEPARATORS for record in _records(lines, separator)]
        header = find_header(records, wanted)
        line_end = "\r" if lines[header.last_line - 1].endswith("\r") else "\n"
        try:
            columns = _read_quickly(file, header, line_end)
        except pl.exceptions.PolarsError:
            columns = _read_by_row(file, header)
        if _has_a_quote(file) and any(column.str.contains(line_end).any() for column in columns):
            _refuse_swallowed_rows(file, header)
    is_too_long = (columns[-1].str.strip_chars(PADDING) != "").fill_null(False)
    if not is_too_long.any():
        return header, columns[:-1]
    if _has_row_names(columns, lines[header.last_line - 1]):
        return replace(header, cells=["", *header.cells]), columns
    row = header.last_line + 1 + is_too_long.arg_true()[0]
    raise InputError(_too_long(row, len(columns), header))


@contextmanager
def _lines(file: BinaryIO) -> Iterator[io.TextIOWrapper]:
    """The text from its start. The file stays open."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding=ENCODING, newline="")
    try:
        yield text
    finally:
        text.detach()


def _records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    # Under the wrong separator a whole line is one cell, which may be too long for the parser.
    with suppress(csv.Error):
        for cells in reader:
            yield Record([cell.strip(PADDING) for cell in cells], reader.line_num, separator)


def _read_quickly(file: BinaryIO, header: Record, line_end: str) -> list[pl.Series]:
    """One column more than the header has, for rows that end in a separator."""
    file.seek(0)
    if file.read(1) == b"x":
        # Polars takes text that starts with x^ for a zlib stream. The first line is skipped anyway.
        file = io.BytesIO(b" " + file.read())
    file.seek(0)
    return pl.read_csv(
        file,
        has_header=False,
        separator=header.separator,
        skip_lines=header.last_line,
        eol_char=line_end,
        schema=dict.fromkeys(map(str, range(len(header.cells) + 1)), pl.String),
        missing_columns="insert",
        raise_if_empty=False,
    ).get_columns()


def _read_by_row(file: BinaryIO, header: Record) -> list[pl.Series]:
    """The same by Python's parser, which takes a quote inside a cell for text, and names bad rows."""
    width = len(header.cells) + 1
    flat: list[str] = []
    row = header.last_line + 1
    usual_limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        with _lines(file) as text:
            below = islice(text, header.last_line, None)
            for cells in csv.reader(below, delimiter=header.separator, strict=True):
                if len(cells) > width:
                    raise InputError(_too_long(row, len(cells), header))
                flat += cells + [""] * (width - len(cells))
                row += 1
    except csv.Error as error:
        raise InputError(f"row {row}: {error}; check its quotes and separators") from None
    finally:
        csv.field_size_limit(usual_limit)
    return [pl.Series(flat[at::width], dtype=pl.String) for at in range(width)]


def _too_long(row: int, cells: int, header: Record) -> str:
    return (
        f"row {row}: {cells} cells, but the header has {len(header.cells)}; "
        "check its quotes and separators"
    )


def _has_row_names(columns: list[pl.Series], header_line: str) -> bool:
    """R's write.table starts each row with its number or quoted name, which the header leaves out."""
    first, last = (
        column.fill_null("").str.strip_chars(PADDING) for column in (columns[0], columns[-1])
    )
    names = first.filter(first != "")
    is_marked = header_line.startswith('"') or names.str.contains("^[0-9]+$").all()
    return is_marked and (first != "").equals(last != "") and names.is_unique().all()


def _has_a_quote(file: BinaryIO) -> bool:
    file.seek(0)
    return any(b'"' in part for part in iter(partial(file.read, MEGABYTE), b""))


def _refuse_swallowed_rows(file: BinaryIO, header: Record) -> None:
    """A cell may run over several lines, unless the file is as good a table with quotes as text."""
    with _lines(file) as text:
        lines = list(islice(text, header.last_line, None))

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
