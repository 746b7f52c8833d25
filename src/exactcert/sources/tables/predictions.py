"""Whether a prediction equals its label. Where that depends on a reading, the row is refused."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.formats.columns import Coded
from exactcert.formats.tables import Table, looks_like_lists
from exactcert.sources.tables.outcomes import BLANK, Outcomes, by_value
from exactcert.spec.types.errors import InputError

_MISSING = ["", "nan", "NaN", "NA", "N/A", "#N/A", "null", "NULL"]
_ZERO_PADDED = r"^0\d+$"
_ADVICE = "spell them alike, or say which are right in a `correct` column"


def mismatches(table: Table, prediction: int, label: int) -> tuple[Outcomes, Coded]:
    """Whether each prediction differs from its label, and the labels in their compared form."""
    _require_one_prediction(table, prediction, label)
    cells = _with_lists_by_value(table, prediction, label).text(prediction, label)
    forms = Coded.of(_compared(cells.values))
    predicted_cells, label_cells = np.split(cells.codes, 2)
    predicted, labelled = forms.codes[predicted_cells], forms.codes[label_cells]
    answers = (predicted != labelled).astype(np.int8)
    answers[np.logical_or(*np.split(cells.is_in(_MISSING), 2))] = BLANK

    def refuse(rows: NDArray[np.bool_], doubt: str) -> None:
        if rows.any():
            row = int(rows.argmax())
            raise InputError(
                f"row {table.row(row)}: prediction {cells.at(row)[:40]!r} {doubt}; {_ADVICE}"
            )

    def are_alike(readings: pl.Series) -> NDArray[np.bool_]:
        codes = Coded.of(readings).codes
        alike: NDArray[np.bool_] = codes[predicted_cells] == codes[label_cells]
        return alike

    is_wrong = answers == 1
    # "Cat" for "cat" is a mistake if both are labels. Otherwise it may be only a spelling.
    is_a_label = np.bincount(labelled, minlength=len(forms.values))[predicted] > 0
    in_any_case = are_alike(forms.values.str.to_lowercase().gather(forms.codes))
    refuse(is_wrong & in_any_case & ~is_a_label, "differs from its label only in letter case")
    if cells.values.str.contains(",", literal=True).any():
        for mark, reading in ((".", "a decimal point"), ("", "a thousands separator")):
            numbers = by_value(_with_commas_as(mark, cells.values))
            refuse(is_wrong & are_alike(numbers), f"equals its label only if a comma is {reading}")
    # A label such as 0011 may be a code or a string of bits, which 011 is not.
    is_padded = cells.values.str.contains(_ZERO_PADDED).to_numpy()[label_cells]
    is_respelled = (answers == 0) & (predicted_cells != label_cells)
    refuse(is_respelled & is_padded, "equals its label as a number, but not as a string of digits")
    return answers, Coded(forms.values, labelled)


def _compared(values: pl.Series) -> pl.Series:
    truths = values.str.to_lowercase().replace_strict({"true": "1", "false": "0"}, default=None)
    return truths.fill_null(by_value(values))


def _with_commas_as(mark: str, values: pl.Series) -> pl.Series:
    pattern = r"^[-+]?\d+,\d+$" if mark else r"^[-+]?\d{1,3}(,\d{3})+(\.\d+)?$"
    return values.str.replace_all(",", mark).zip_with(values.str.contains(pattern), values)


def _with_lists_by_value(table: Table, *positions: int) -> Table:
    """The table with the numbers inside those columns' lists spelled in one way."""
    columns = list(table.columns)
    for position in filter(table.holds_lists, positions):
        distinct = columns[position].cast(pl.List(pl.String)).explode().drop_nulls().unique()
        spelling = pl.element().cast(pl.String).replace(distinct, _compared(distinct))
        columns[position] = columns[position].list.eval(spelling)
    return replace(table, columns=columns)


def _require_one_prediction(table: Table, prediction: int, label: int) -> None:
    """A list of one is its value. Longer lists are compared whole, if both columns hold lists."""
    for one, other in ((prediction, label), (label, prediction)):
        if table.holds_lists(other):
            continue
        if table.holds_lists(one):
            is_several = (table.columns[one].list.len() > 1).fill_null(False)
            if is_several.any():
                raise InputError(
                    f"row {table.row(is_several.arg_true()[0])}: {table.title(one)!r} lists several "
                    "values, of which the first or any might count; "
                    "say which rows are right in a `correct` column"
                )
        elif looks_like_lists(table, one) and not looks_like_lists(table, other):
            raise InputError(
                f"column {table.title(one)!r} holds lists that were saved as text, and "
                f"{table.title(other)!r} does not; save the table as JSON Lines or Parquet"
            )
