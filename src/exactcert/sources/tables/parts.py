"""Several files, or the sheets of a workbook, as one long table."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
import polars as pl

from exactcert.formats.columns import end_to_end
from exactcert.formats.fields import Wanted
from exactcert.formats.files import blaming, require_content
from exactcert.formats.name_lists import PADDING
from exactcert.formats.tables import Table, read_tables
from exactcert.results import counted, some
from exactcert.sources.source import SourceOptions
from exactcert.sources.tables.paths import TableFile

COLUMN_FLAGS = ("model", "example", "correct", "wrong", "prediction", "label")
FILE_COLUMN = "(file)"
"""The column of models that is made when each file is one."""
_FILTER = "filter"
"""lm-evaluation-harness logs a document once for each way in which a task extracts its answer."""


@dataclass(frozen=True, eq=False)
class Part:
    """One of the tables that make up a source."""

    table: Table
    place: str
    """Its file, and its sheet if there are several."""
    model: str
    file: TableFile


def named_columns(options: SourceOptions) -> dict[str, str]:
    """The column that each flag names."""
    return {flag: str(options.get(flag)) for flag in COLUMN_FLAGS if flag in options}


def wanted_by(options: SourceOptions) -> Wanted:
    """What a reader must bring for these options."""
    columns = named_columns(options)
    names = [columns.pop(flag) for flag in ("model", "example") if flag in columns]
    return Wanted(names, list(columns.values()), options.get("ignore", []), "ones" in options)


def read_parts(files: Sequence[TableFile], wanted: Wanted) -> list[Part]:
    """The tables of the files."""
    parts = []
    for file in files:
        with blaming(file.path):
            require_content(file.path)
            tables = read_tables(file.path, _for_a_log(wanted) if file.is_a_sample_log else wanted)
        for sheet, table in tables.items():
            if len(tables) == 1:
                parts.append(Part(table, str(file.path), file.model, file))
            else:
                model = sheet if len(files) == 1 else f"{file.model}/{sheet}"
                parts.append(Part(table, f"{file.path}, sheet {sheet!r}", model, file))
    return parts


def _for_a_log(wanted: Wanted) -> Wanted:
    metrics = [metric for name in wanted.values for metric in name.split(",")]
    return replace(wanted, names=[*wanted.names, _FILTER], values=metrics)


def with_a_metric(parts: list[Part], options: SourceOptions) -> tuple[list[Part], str]:
    """Without the tasks that no model was scored on in the named way, and a caveat about them."""
    name = options.get("correct") or options.get("wrong")
    if name is None:
        return parts, ""
    scored = {part.file.task for part in parts if part.table.has(_column_in(part, name))}
    unscored = sorted({part.file.task for part in parts if part.file.task} - scored)
    if not scored or not unscored:
        return parts, ""
    caveat = f"leaving out {counted(len(unscored), 'task')} with no {name}: {some(unscored)}"
    return [part for part in parts if part.file.task not in unscored], caveat


def stacked(parts: Sequence[Part], options: SourceOptions) -> Table:
    """The named columns of all the parts. Without a column of models, FILE_COLUMN is one."""
    has_several_tasks = len({part.file.task for part in parts}) > 1
    pieces = []
    for part in parts:
        with blaming(part.place):
            pieces.append(_piece(part, options, has_several_tasks))
    starts = [0, *accumulate(part.table.height for part in parts)]

    def row_name(index: int) -> int | str:
        at = bisect_right(starts, index) - 1
        row = parts[at].table.row(index - starts[at])
        return row if len(parts) == 1 else f"{row} of {parts[at].place}"

    names = list(pieces[0])
    return Table(names, [end_to_end([piece[name] for piece in pieces]) for name in names], row_name)


def _column_in(part: Part, name: str) -> str:
    """Tasks differ in their metrics, so for a log `a,b` means the first of these that it has."""
    if not part.file.is_a_sample_log:
        return name
    return next(filter(part.table.has, name.split(",")), name)


def _piece(part: Part, options: SourceOptions, has_several_tasks: bool) -> dict[str, pl.Series]:
    table, example = part.table, options["example"]
    positions = {
        name: table.find(_column_in(part, name)) for name in named_columns(options).values()
    }
    piece = {name: _cells(table, position) for name, position in positions.items()}
    if "model" not in options:
        piece[FILE_COLUMN] = _file_column(part, list(positions.values()), positions[example])
    if part.file.is_a_sample_log:
        if has_several_tasks and part.file.task:
            piece[example] = f"{part.file.task}/" + table.as_text(positions[example])
        if table.has(_FILTER) and (filters := table.as_text(table.find(_FILTER))).n_unique() > 1:
            piece[example] = piece[example].cast(pl.String) + "/" + filters
    return piece


def _cells(table: Table, position: int) -> pl.Series:
    """In a type that can be joined to any other."""
    kind = table.columns[position].dtype
    is_plain = kind.is_numeric() or kind == pl.Boolean or table.holds_lists(position)
    return table.columns[position] if is_plain else table.as_text(position)


def _file_column(part: Part, positions: list[int], example: int) -> pl.Series:
    """The part's name on each row, except on empty rows and on those that repeat the header."""
    table = part.table
    examples = table.as_text(example).fill_null("").str.strip_chars(PADDING)
    is_empty = (examples == "").to_numpy() & (not table.holds_lists(example))
    if is_empty.any():
        is_empty = np.all([table.text(position).is_in([""]) for position in positions], axis=0)
    is_header = (examples == table.names[example]).to_numpy()
    choices = pl.Series([part.model, "", FILE_COLUMN])
    return choices.gather(np.select([is_empty, is_header], [1, 2], default=0))
