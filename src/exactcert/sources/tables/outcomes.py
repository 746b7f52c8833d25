"""What the cells of a results table say: yes or no, and which number."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.formats.tables import Table

Outcomes = NDArray[np.int8]
"""1 for yes, 0 for no, or one of the two negative codes."""

BLANK, UNREADABLE = -1, -2

CELLS_AT_ONCE = 1 << 22
_TRUTH = {
    **dict.fromkeys(["1", "true", "t", "yes", "y"], 1),
    **dict.fromkeys(["0", "false", "f", "no", "n"], 0),
    "": BLANK,
}
_NUMBER = (
    r"^(?<sign>[-+]?)(?<whole>[0-9]*)(?:\.(?<fraction>[0-9]*))?"
    r"(?:[eE](?<exponent>[-+]?[0-9]{1,9}))?$"
)
_MOST_ZEROS = 20
_RESPELLABLE = rf"^[-+]?[0-9]*[.eE][-+.0-9eE]*$|^(\+|-0|0[0-9])|0{{{_MOST_ZEROS}}}$"
"""Whatever `by_value` might change. Most columns have none, and are spared the work."""


def yes_or_no(table: Table, positions: Sequence[int]) -> Outcomes:
    """A row of answers for each of the columns."""
    height = len(table.columns[0])
    answers = np.empty((len(positions), height), dtype=np.int8)
    step = max(1, CELLS_AT_ONCE // max(height, 1))
    for start in range(0, len(positions), step):
        part = positions[start : start + step]
        cells = table.text(*part)
        # Among yes and no, 1,0 can only have a decimal comma.
        words = by_value(cells.values.str.to_lowercase().str.replace(r"^([01]),0{1,2}$", "$1"))
        meanings = words.replace_strict(_TRUTH, default=UNREADABLE, return_dtype=pl.Int8)
        answers[start : start + step] = meanings.to_numpy()[cells.codes].reshape(len(part), height)
    return answers


def negated(answers: Outcomes) -> Outcomes:
    """Yes for no and no for yes. The negative codes stay."""
    return answers ^ (answers >= 0)


def by_value(cells: pl.Series) -> pl.Series:
    """Each decimal number in one spelling, with no rounding: 1.0, 01 and 1e+00 are all 1."""
    if not cells.str.contains(_RESPELLABLE).any():
        return cells
    parts = cells.str.extract_groups(_NUMBER).struct.unnest()
    fraction = pl.col("fraction").fill_null("")
    written = pl.col("whole") + fraction
    digits = written.str.strip_chars_start("0")
    significant = digits.str.strip_chars_end("0")
    trailing_zeros = digits.str.len_bytes() - significant.str.len_bytes()
    exponent = pl.col("exponent").cast(pl.Int64).fill_null(0) - fraction.str.len_bytes()
    exponent += trailing_zeros
    # A whole number is written out, so that it agrees with a cell that needed no respelling.
    is_short_whole = exponent.is_between(0, _MOST_ZEROS)
    zeros = pl.lit("0" * _MOST_ZEROS).str.slice(0, exponent.clip(0, _MOST_ZEROS))
    ending = pl.when(is_short_whole).then(zeros).otherwise("e" + exponent.cast(pl.String))
    sign = pl.col("sign").str.strip_prefix("+")
    number = pl.when(significant == "").then(pl.lit("0")).otherwise(sign + significant + ending)
    return parts.select(pl.when(written != "").then(number)).to_series().fill_null(cells)
