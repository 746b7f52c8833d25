"""Excel workbooks: each visible sheet as columns of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import fastexcel
import polars as pl

from exactcert.formats.files import require_at_most, unpacking_limit
from exactcert.spec.types.errors import InputError

MOST_CELLS = 50_000_000
"""From A1 to a sheet's last row and column. The parser allocates them all, however few are filled."""
_COLUMN = re.compile(rb"""r=["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""r=["'][A-Za-z]*([0-9]{1,18})""")
_ALPHABET = 26


def read_sheets(path: Path) -> Iterator[tuple[str, list[pl.Series]]]:
    """Each sheet's name, and its columns from the first row on."""
    try:
        workbook = fastexcel.read_excel(_unpacked(path))
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible" and sheet.width:
                numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
                yield name, list(map(_unrounded, sheet.to_polars(), numbers.to_polars()))
    # zipfile raises RuntimeError for an entry with a password.
    except (zipfile.BadZipFile, zlib.error, RuntimeError, fastexcel.FastExcelError) as error:
        raise InputError(f"cannot be read as a workbook: {str(error).splitlines()[0]}") from None


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """fastexcel rounds a number to nine places when it makes text of it."""
    was_rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(was_rounded, texts)


def _unpacked(path: Path) -> bytes:
    """The workbook with no compression, so that the parser gets just what was checked."""
    content = io.BytesIO()
    with zipfile.ZipFile(path) as packed, zipfile.ZipFile(content, "w") as plain:
        entries = {entry.filename: entry for entry in packed.infolist()}
        size = sum(entry.file_size for entry in entries.values())
        require_at_most(size, unpacking_limit(path.stat().st_size))
        for name, entry in entries.items():
            with packed.open(entry) as file:
                part = file.read(entry.file_size)
            if b"sheetData" in part and _extent(part) > MOST_CELLS:
                raise InputError(f"a sheet spans more than the limit of {MOST_CELLS:,} cells")
            plain.writestr(name, part)
    return content.getvalue()


def _extent(sheet: bytes) -> int:
    columns = max(map(_column_number, set(_COLUMN.findall(sheet))), default=0)
    rows = max(map(int, set(_ROW.findall(sheet))), default=0)
    return columns * rows


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters.upper():
        number = number * _ALPHABET + letter - ord("A") + 1
    return number
