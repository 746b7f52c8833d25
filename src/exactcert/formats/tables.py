"""Text files, workbooks, Parquet and `.npy` files as named columns of untouched cells."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.formats.arrays import read_array
from exactcert.formats.columns import Coded
from exactcert.formats.delimited import read_delimited
from exactcert.formats.fields import Wanted
from exactcert.formats.files import suffix_of
from exactcert.formats.frames import from_frame
from exactcert.formats.headers import HEADER_WITHIN_LINES, Record, find_header
from exactcert.formats.json_lines import read_json
from exactcert.formats.name_lists import PADDING
from exactcert.spec.types.errors import InputError

MOST_COLUMNS_SHOWN = 24
_LIST_OF_TEXTS = r"""(?s)^\s*(\[\s*(['"].*['"])?\s*\])?\s*$"""
"""A list of strings as Python or JSON prints it, or an empty cell."""


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, whose cells are cleaned only when they are asked for as text."""

    names: list[str]
    """The header, trimmed. An unnamed column has the empty name."""
    columns: list[pl.Series]
    row_name: Callable[[int], int | str] = lambda index: index + 1
    """What the user's editor shows beside each row of cells."""

    @classmethod
    def of(cls, columns: list[pl.Series]) -> "Table":
        """The table of columns that carry their own names."""
        return cls([column.name.strip(PADDING) for column in columns], columns)

    @classmethod
    def below(cls, header: Record, columns: list[pl.Series]) -> "Table":
        """The table of a header and the cells that follow it."""
        return cls(header.cells, columns, lambda index: header.last_line + 1 + index)

    @property
    def height(self) -> int:
        """How many rows there are."""
        return max(map(len, self.columns), default=0)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for position in range(len(self.names)):
            by_name.setdefault(self.title(position).casefold(), []).append(position)
        return by_name

    def title(self, position: int) -> str:
        """The column's name, or `#3` if the third has none."""
        return self.names[position] or f"#{position + 1}"

    def titles(self) -> str:
        """The first columns, for a message."""
        shown = [repr(self.title(at)[:40]) for at in range(len(self.names))[:MOST_COLUMNS_SHOWN]]
        return ", ".join(shown) + (", …" if len(self.names) > len(shown) else "")

    def has(self, name: str) -> bool:
        """Whether any column has that name, in any letter case."""
        return name.strip(PADDING).casefold() in self._positions

    def find(self, name: str) -> int:
        """The column of that name, in any letter case if that leaves no doubt."""
        name = name.strip(PADDING)
        alike = self._positions.get(name.casefold(), [])
        matches = [position for position in alike if self.title(position) == name] or alike
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {name!r}")
        if not matches:
            raise InputError(f"there is no column {name!r}; found {self.titles()}")
        return matches[0]

    def text(self, *positions: int) -> Coded:
        """The trimmed cells of the columns, end to end. A missing cell is empty."""
        parts = [self.columns[position] for position in positions]
        kind = parts[0].dtype
        is_plain = kind.is_integer() or kind in (pl.Boolean, pl.Float64, pl.Categorical)
        if not is_plain or any(part.dtype != kind for part in parts):
            parts = list(map(self.as_text, positions))
        raw = Coded.of(pl.concat(parts))
        # Only the distinct cells are cleaned, and there are usually few.
        texts = raw.values.cast(pl.String).fill_null("")
        clean = Coded.of(texts.str.strip_chars(PADDING).str.normalize("NFC"))
        is_same = len(clean.values) == len(raw.values)
        return Coded(clean.values, raw.codes if is_same else clean.codes[raw.codes])

    def as_text(self, position: int) -> pl.Series:
        """The column's cells as they would be saved in a text file."""
        column = self.columns[position]
        if self.holds_lists(position):
            return _lists_as_text(column.cast(pl.List(pl.String)))
        if column.dtype.is_nested():
            raise InputError(f"column {self.title(position)!r} holds records or lists of lists")
        if column.dtype == pl.Duration:
            return column.dt.to_string("iso")
        try:
            return column.cast(pl.String)
        except pl.exceptions.PolarsError:
            if column.dtype == pl.Binary:  # Bytes that are no text, such as digests.
                return column.bin.encode("hex")
            raise InputError(f"column {self.title(position)!r} holds {column.dtype}") from None

    def holds_lists(self, position: int) -> bool:
        """Whether each cell of the column is a list of texts, numbers or truth values."""
        kind = self.columns[position].dtype
        if not isinstance(kind, pl.List):
            return False
        return kind.inner.is_numeric() or kind.inner in (pl.String, pl.Boolean, pl.Null)

    def spread(self, position: int, others: Collection[int]) -> "Table":
        """Those columns alone, with a row for each entry of the first's lists, or one if it has none."""
        lists = self.columns[position]
        copies = lists.list.len().fill_null(0).clip(lower_bound=1).to_numpy()
        rows = np.repeat(np.arange(len(lists)), copies)
        columns = [pl.Series(dtype=pl.String)] * len(self.columns)
        for other in others:
            columns[other] = self.columns[other].gather(rows)
        padded = lists.zip_with(lists.list.len() > 0, pl.Series([[None]], dtype=lists.dtype))
        columns[position] = padded.explode()
        return Table(self.names, columns, lambda index: self.row(rows[index]))

    def row(self, index: int | np.integer[Any]) -> int | str:
        """How the user knows the row."""
        return self.row_name(int(index))


def looks_like_lists(table: Table, position: int) -> bool:
    """Whether a column of text is all lists of strings, as pandas saves them in a CSV file."""
    column = table.columns[position]
    if column.dtype == pl.Categorical:
        column = column.unique().cast(pl.String)
    if column.dtype != pl.String or not column.str.starts_with("[").any():
        return False
    return column.str.contains(_LIST_OF_TEXTS).all()


def _lists_as_text(lists: pl.Series) -> pl.Series:
    """A list of one is its entry, a longer one is its JSON, and an empty one is missing."""
    cells = lists.list.first()
    longer = (lists.list.len() > 1).arg_true()
    if longer.is_empty():
        return cells
    texts = [json.dumps(entries, ensure_ascii=False) for entries in lists.gather(longer).to_list()]
    return cells.scatter(longer, texts)


def read_table(
    path: Path, names: Collection[str], values: Collection[str], ignored: Collection[str]
) -> Table:
    """A file's one table. The user has named columns of `names`, of `values`, and `ignored` ones."""
    (sheet, table), *others = read_tables(path, Wanted(names, values, ignored)).items()
    if others:
        raise InputError(f"both the sheets {sheet!r} and {others[0][0]!r} may be meant")
    return table


def read_tables(path: Path, wanted: Wanted) -> dict[str, Table]:
    """A workbook's sheets that have the wanted columns, by name. Other files hold one table."""
    suffix = suffix_of(path)
    is_packed = path.suffix.lower() == ".gz"
    try:
        if suffix in (".csv", ".tsv", ".tab", ".txt"):
            return {"": Table.below(*read_delimited(path, [*wanted.read, *wanted.ignored]))}
        if suffix in (".json", ".jsonl", ".ndjson"):
            return {"": Table.of(read_json(path, wanted))}
        if is_packed:
            raise InputError("only CSV, TSV and JSON are read from a .gz file; unpack it")
        if suffix in (".parquet", ".pq"):
            with path.open("rb") as file:  # Polars takes only a path that is UTF-8.
                return {"": Table.of(from_frame(pl.read_parquet(file), wanted))}
        if suffix == ".npy":
            return {"": _from_array(read_array(path))}
        if suffix in (".xlsx", ".xlsm"):
            return _from_workbook(path, wanted)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"cannot be read as {suffix}: {str(error).splitlines()[0]}") from None
    raise InputError(
        "expected a file that ends in .csv, .tsv, .json, .jsonl, .xlsx, .parquet or .npy; "
        "or, by itself, a .hgr file or a test report"
    )


def _from_workbook(path: Path, wanted: Wanted) -> dict[str, Table]:
    from exactcert.formats.workbooks import read_sheets  # Loads fastexcel.

    sheets = {}
    for name, columns in read_sheets(path):
        top = pl.DataFrame(columns).head(HEADER_WITHIN_LINES).fill_null("").rows()
        records = [Record([c.strip(PADDING) for c in row], at) for at, row in enumerate(top, 1)]
        if any(record.filled for record in records):
            header = find_header(records, [*wanted.read, *wanted.ignored])
            sheets[name] = Table.below(header, [column[header.last_line :] for column in columns])
    if not sheets:
        raise InputError("the workbook is empty")
    fitting = {name: sheet for name, sheet in sheets.items() if all(map(sheet.has, wanted.read))}
    if fitting and not wanted.is_preview:
        return fitting
    return {"": max(sheets.values(), key=lambda sheet: sheet.height * len(sheet.names))}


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
