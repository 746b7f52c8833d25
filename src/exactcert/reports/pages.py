"""Self-contained HTML pages and CSV files, in which a user's text stays text."""

import base64
import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files

import jinja2
from matplotlib.figure import Figure

from exactcert.formats.files import PathLike, write_atomically
from exactcert.reports.figures import rendered

Cell = str | int | float | bool | None

MOST_ROWS_SHOWN = 200


@dataclass(frozen=True)
class Table:
    """Rows under a header. Its name is that of its CSV file."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]] = ()
    is_open: bool = True
    """Whether the page shows it at once, or folded."""

    def with_rows(self, rows: Iterable[Sequence[Cell]]) -> "Table":
        """The same table, filled."""
        return replace(self, rows=list(rows))


@dataclass(frozen=True)
class Picture:
    """A figure with its caption. Its name is that of its files."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Section:
    """One part of a page: its notes, then its pictures, then its tables."""

    title: str
    notes: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = ()


def as_csv(table: Table) -> bytes:
    """The table as a file in which a spreadsheet finds no formula."""
    content = io.StringIO()
    csv.writer(content).writerows(map(_as_text, row) for row in (table.header, *table.rows))
    return _encoded(content.getvalue())


def write_page(path: PathLike, title: str, sections: Sequence[Section]) -> None:
    """One file that holds its own figures and tables, and fetches nothing."""
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "shown": _shown,
        "csv": lambda table: base64.b64encode(as_csv(table)).decode(),
        "svg": lambda figure: base64.b64encode(rendered(figure, "svg")).decode(),
    }
    template = (files(__package__) / "page.html").read_text(encoding="utf-8")
    page = environment.from_string(template).render(
        title=title, sections=sections, most=MOST_ROWS_SHOWN
    )
    write_atomically(path, _encoded(page))


def _encoded(text: str) -> bytes:
    # Python holds the stray bytes of a file's name as surrogates, which UTF-8 lacks.
    return text.encode(errors="backslashreplace")


def _as_text(cell: Cell) -> Cell:
    # A spreadsheet would run a cell that starts like a formula.
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _shown(cell: Cell) -> str:
    match cell:
        case None:
            return "–"
        case bool():
            return "yes" if cell else "no"
        case int():
            return f"{cell:,}"
        case str():
            return cell
    return f"{cell:.4g}"
