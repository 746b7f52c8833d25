"""Self-contained HTML pages and CSV files, in which a user's text stays text."""

import base64
import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import jinja2
from matplotlib.figure import Figure

from exactcert.formats.files import PathLike, write_atomically
from exactcert.reports.figures import rendered

Cell = str | int | float | bool | None

MOST_ROWS_SHOWN = 200


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    is_open: bool = True


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Section:
    title: str
    notes: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    tables: Sequence[Table] = field(default_factory=list)


def as_csv(table: Table) -> bytes:
    def as_text(cell: Cell) -> Cell:
        # A spreadsheet would run a cell that starts like a formula.
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    content = io.StringIO()
    csv.writer(content).writerows(map(as_text, row) for row in (table.header, *table.rows))
    return content.getvalue().encode()


def write_page(path: PathLike, title: str, sections: Sequence[Section]) -> None:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "shown": _shown,
        "csv": lambda table: base64.b64encode(as_csv(table)).decode(),
        "svg": lambda figure: base64.b64encode(rendered(figure, "svg")).decode(),
    }
    template = environment.from_string(
        (files(__package__) / "page.html").read_text(encoding="utf-8")
    )
    write_atomically(
        path, template.render(title=title, sections=sections, most=MOST_ROWS_SHOWN).encode()
    )


def _shown(cell: Cell) -> str:
    if cell is None or isinstance(cell, bool):
        return {None: "–", True: "yes", False: "no"}[cell]
    return cell if isinstance(cell, str) else format(cell, "," if isinstance(cell, int) else ".4g")
