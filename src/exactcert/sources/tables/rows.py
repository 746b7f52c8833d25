"""What every shape asks of a table's rows, and the words in which a row is refused."""

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.columns import Coded
from exactcert.formats.tables import Table
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

_EXPECTED = (
    "expected 1 or 0, true or false, yes or no, PASS or FAIL, C or I, or with `threshold` a score"
)


def require_rows(given: NDArray[np.bool_]) -> Indices:
    """The rows that have an outcome, of which there must be some."""
    if not given.any():
        raise InputError(f"no row below the header has an outcome; {_EXPECTED}")
    return np.flatnonzero(given)


def require_names(table: Table, column: int, names: Coded, given: NDArray[np.bool_]) -> None:
    """Refuse a row that has an outcome and no name in the column."""
    if (nameless := given & names.is_in([""])).any():
        row = table.row(nameless.argmax())
        raise InputError(f"row {row}: column {table.title(column)!r} is empty")


def no_outcome(table: Table, row: int, *columns: int) -> str:
    """Why the row has no outcome in those columns."""
    cells = [f"column {table.title(c)!r} holds {table.text(c).at(row)[:40]!r}" for c in columns]
    expected = f"; {_EXPECTED}" if len(columns) == 1 else ""
    return f"row {table.row(row)}: missing outcome, as {' and '.join(cells)}{expected}"


def conflict(table: Table, rows: Indices, model: str, example: str) -> str:
    """That two rows disagree about one outcome."""
    return (
        f"rows {table.row(rows[0])} and {table.row(rows[1])} give conflicting outcomes "
        f"for model {model!r} on example {example!r}"
    )


def row_numbers(table: Table, rows: NDArray[np.bool_]) -> list[int | str]:
    """The marked rows, as the user knows them."""
    return [table.row(row) for row in np.flatnonzero(rows)]
