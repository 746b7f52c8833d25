"""CSV, TSV, JSON Lines, Parquet and `.npy` files as named columns of untouched cells."""

import json
from collections.abc import Collection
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
from exactcert.formats.json_lines import read_json_lines
from exactcert.formats.name_lists import PADDING
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

MOST_COLUMNS_SHOWN = 12
_LIST_OF_TEXTS = r"""(?s)^\s*(\[\s*(['"].*['"])?\s*\])?\s*$"""
"""A list of strings as Python or JSON prints it, or an empty cell."""


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, whose cells are cleaned only when they are asked for as text."""

    names: list[str]
    """The header, trimmed. An unnamed column has the empty name."""
    columns: list[pl.Series]
    first_row: int = 1
    """The number that the user's editor shows beside the first row of cells."""
    original_rows: Indices | None = None
    """Where each row came from, if lists were spread over several."""

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for position in range(len(self.names)):
            by_name.setdefault(self.title(position).casefold(), []).append(position)
        return by_name

    def title(self, position: int) -> str:
        """The column's name, or `#3` if the third has none."""
        return self.names[position] or f"#{position + 1}"

    def find(self, name: str) -> int:
        """The column of that name, in any letter case if that leaves no doubt."""
        name = name.strip(PADDING)
        alike = self._positions.get(name.casefold(), [])
        matches = [position for position in alike if self.title(position) == name] or alike
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {name!r}")
        if not matches:
            shown = [
                repr(self.title(at)[:40]) for at in range(len(self.names))[:MOST_COLUMNS_SHOWN]
            ]
            more = ", …" if len(self.names) > len(shown) else ""
            raise InputError(f"there is no column {name!r}; found {', '.join(shown)}{more}")
        return matches[0]

    def text(self, *positions: int) -> Coded:
        """The trimmed cells of the columns, end to end. A missing cell is empty."""
        cells = pl.concat([self._as_text(position) for position in positions])
        raw = Coded.of(cells.fill_null(""))
        # Only the distinct cells are cleaned, and there are usually few.
        clean = Coded.of(raw.values.str.strip_chars(PADDING).str.normalize("NFC"))
        is_same = len(clean.values) == len(raw.values)
        return Coded(clean.values, raw.codes if is_same else clean.codes[raw.codes])

    def _as_text(self, position: int) -> pl.Series:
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
        if self.original_rows is not None:
            rows = self.original_rows[rows]
        return Table(self.names, columns, self.first_row, rows)

    def row(self, index: int | np.integer[Any]) -> int:
        """The number by which the user knows the row."""
        if self.original_rows is not None:
            index = self.original_rows[index]
        return self.first_row + int(index)


def looks_like_lists(table: Table, position: int) -> bool:
    """Whether a column of text is all lists of strings, as pandas saves them in a CSV file."""
    column = table.columns[position]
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
    """The user has named columns of `names`, of `values`, and to be `ignored`.

    By all three the header of a text file is told from a title.
    """
    suffix = path.suffix.lower()
    try:
        if suffix in (".parquet", ".pq"):
            with path.open("rb") as file:  # Polars takes only a path that is UTF-8.
                return _from_frame(pl.read_parquet(file))
        if suffix in (".jsonl", ".ndjson"):
            return _from_frame(read_json_lines(path, names, values))
        if suffix == ".npy":
            return _from_array(read_array(path))
        if suffix in (".csv", ".tsv", ".tab", ".txt"):
            header, columns = read_delimited(path, [*names, *values, *ignored])
            return Table(header.cells, columns, header.last_line + 1)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"cannot be read as {suffix}: {str(error).splitlines()[0]}") from None
    raise InputError("expected a file that ends in .csv, .tsv, .jsonl, .parquet, .npy or .hgr")


def _from_frame(frame: pl.DataFrame) -> Table:
    columns = [
        column.arr.to_list() if column.dtype == pl.Array else column
        for column in frame.get_columns()
    ]
    return Table([name.strip(PADDING) for name in frame.columns], columns)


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
