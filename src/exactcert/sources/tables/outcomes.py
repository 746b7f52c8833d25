"""What the cells of a results table say: yes or no, right or wrong."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.formats.columns import Coded
from exactcert.formats.tables import Table
from exactcert.spec.types.errors import InputError

Outcomes = NDArray[np.int8]
"""1 for yes, 0 for no, or one of the two negative codes."""

BLANK, UNREADABLE = -1, -2

CELLS_AT_ONCE = 1 << 22
_TRUTH = {
    **dict.fromkeys(["1", "true", "t", "yes", "y"], 1),
    **dict.fromkeys(["0", "false", "f", "no", "n"], 0),
    "": BLANK,
}
_MISSING = ["", "nan", "NaN", "NA", "N/A", "#N/A", "null", "NULL"]


def yes_or_no(table: Table, positions: Sequence[int]) -> Outcomes:
    """A row of answers for each of the columns."""
    height = len(table.columns[0])
    answers = np.empty((len(positions), height), dtype=np.int8)
    step = max(1, CELLS_AT_ONCE // max(height, 1))
    for start in range(0, len(positions), step):
        part = positions[start : start + step]
        cells = table.text(*part)
        words = _plain_numbers(cells.values.str.to_lowercase())
        meanings = words.replace_strict(_TRUTH, default=UNREADABLE, return_dtype=pl.Int8)
        answers[start : start + step] = meanings.to_numpy()[cells.codes].reshape(len(part), height)
    return answers


def negated(answers: Outcomes) -> Outcomes:
    return answers ^ (answers >= 0)


def mismatches(table: Table, prediction: int, label: int) -> tuple[Outcomes, Coded]:
    """Whether each prediction differs from its label, and the labels in their compared form."""
    cells = table.text(prediction, label)
    lowered = cells.values.str.to_lowercase()
    truths = lowered.replace_strict({"true": "1", "false": "0"}, default=None)
    forms = Coded.of(truths.fill_null(_plain_numbers(cells.values)))
    predicted, labelled = np.split(forms.codes[cells.codes], 2)
    answers = (predicted != labelled).astype(np.int8)
    answers[np.logical_or(*np.split(cells.is_in(_MISSING), 2))] = BLANK

    # "Cat" for "cat" is a mistake if both are labels. Otherwise it may be only a spelling.
    folded = Coded.of(forms.values.str.to_lowercase()).codes
    is_label = np.bincount(labelled, minlength=len(folded)) > 0
    doubtful = (answers == 1) & (folded[predicted] == folded[labelled]) & ~is_label[predicted]
    if doubtful.any():
        row = int(doubtful.argmax())
        raise InputError(
            f"row {table.row(row)}: prediction {cells.at(row)!r} differs from its label only in "
            "letter case; spell them alike, or say which are right in a --correct column"
        )
    return answers, Coded(forms.values, labelled)


def _plain_numbers(values: pl.Series) -> pl.Series:
    """Numbers as spreadsheets and NumPy save them, made plain: 1.0 and 1e+00 are 1, 2.50 is 2.5."""
    scientific = values.str.extract(r"^(-?\d(?:\.\d+)?[eE][-+]\d+)$").cast(pl.Float64, strict=False)
    values = scientific.cast(pl.String).fill_null(values)
    whole = values.str.replace(r"^(-?\d+)(?:\.0+|,0{1,2})$", "$1")
    return whole.str.replace(r"^(-?\d+\.\d*[1-9])0+$", "$1").replace("-0", "0")
