"""What the cells of a results table say: right or wrong, and which number."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from exactcert.formats.tables import Table

Outcomes = NDArray[np.int8]
"""1 for wrong, 0 for right, or one of the two negative codes."""

BLANK, UNREADABLE = -1, -2

CELLS_AT_ONCE = 1 << 22
_TRUTH = {
    **dict.fromkeys(["1", "true", "t", "yes", "y"], 1),
    **dict.fromkeys(["0", "false", "f", "no", "n"], 0),
}
_VERDICTS = {
    **dict.fromkeys(["fail", "failed", "i", "incorrect", "wrong"], 1),
    **dict.fromkeys(["pass", "passed", "c", "correct"], 0),
    "": BLANK,
}
"""These say by themselves whether the model is wrong, whatever a 1 would mean."""
_DECIMAL_COMMA = r"^(-?0),([0-9]+)$|^(-?[0-9]+),([0-9]{1,2}|[0-9]{4,})$"
"""But not 1,200, where the comma may part thousands."""
_NUMBER = (
    r"^(?<sign>[-+]?)(?<whole>[0-9]*)(?:\.(?<fraction>[0-9]*))?"
    r"(?:[eE](?<exponent>[-+]?[0-9]{1,9}))?$"
)
_MOST_ZEROS = 20
_RESPELLABLE = rf"^[-+]?[0-9]*[.eE][-+.0-9eE]*$|^(\+|-0|0[0-9])|0{{{_MOST_ZEROS}}}$"
"""Whatever `by_value` might change. Most columns have none, and are spared the work."""


def wrong_in(
    table: Table,
    positions: Sequence[int],
    ones: Literal["wrong", "correct"],
    threshold: float | None = None,
) -> Outcomes:
    """A row of outcomes for each of the columns. A score at or above the threshold is a 1."""
    height = len(table.columns[positions[0]])
    outcomes = np.empty((len(positions), height), dtype=np.int8)
    step = max(1, CELLS_AT_ONCE // max(height, 1))
    for start in range(0, len(positions), step):
        part = positions[start : start + step]
        if threshold is not None and all(table.columns[at].dtype == pl.Float64 for at in part):
            # Scores are mostly distinct, so making text of them would be slow.
            scores = pl.concat([table.columns[at] for at in part]).fill_nan(None)
            meanings = _as_outcomes(scores >= threshold, ones).fill_null(BLANK).to_numpy()
        else:
            cells = table.text(*part)
            meanings = _meanings(cells.values, ones, threshold).to_numpy()[cells.codes]
        outcomes[start : start + step] = meanings.reshape(len(part), height)
    return outcomes


def _meanings(cells: pl.Series, ones: str, threshold: float | None) -> pl.Series:
    # In a column of outcomes, 1,0 can only have a decimal comma.
    words = cells.str.to_lowercase().str.replace(_DECIMAL_COMMA, "${1}${3}.${2}${4}")
    if threshold is None:
        is_one = by_value(words).replace_strict(_TRUTH, default=None, return_dtype=pl.Int8) == 1
    else:
        truths = words.replace_strict(_TRUTH, default=None, return_dtype=pl.Float64)
        scores = words.cast(pl.Float64, strict=False).fill_nan(None).fill_null(truths)
        is_one = scores >= threshold
    verdicts = words.replace_strict(_VERDICTS, default=UNREADABLE, return_dtype=pl.Int8)
    return _as_outcomes(is_one, ones).fill_null(verdicts)


def _as_outcomes(is_one: pl.Series, ones: str) -> pl.Series:
    return (is_one if ones == "wrong" else ~is_one).cast(pl.Int8)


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
