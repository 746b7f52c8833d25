"""From a wrong row to a simple one: few digits that are not 0, and small numbers."""

from collections.abc import Callable

import numpy as np

from exactcert.impl.audit.grids import Rows
from exactcert.impl.search.digits import Digits

IsWrong = Callable[[Rows], bool]
"""Whether the model errs on one row. It may end the shrinking by raising."""


def shrink(row: Rows, digits: Digits, is_wrong: IsWrong) -> None:
    """Try simpler rows, until no column of the last wrong one can be made 0 or be lowered by 1."""
    while True:
        simpler = with_lower_columns(with_fewer_digits(row, digits, is_wrong), is_wrong)
        if np.array_equal(simpler, row):
            return
        row = simpler


def with_fewer_digits(row: Rows, digits: Digits, is_wrong: IsWrong) -> Rows:
    """Clear all the digits at once, then halves of those that are left, and so on down to one."""
    kept = digits.of(row[None])
    group = np.count_nonzero(kept)
    while group:
        places = np.flatnonzero(kept)
        for start in range(0, len(places), group):
            fewer = kept.copy()
            fewer[0, places[start : start + group]] = 0
            if is_wrong(digits.rows(fewer)[0]):
                kept = fewer
        group //= 2
    return np.asarray(digits.rows(kept)[0])


def with_lower_columns(row: Rows, is_wrong: IsWrong) -> Rows:
    """Try 0 in each column, and then bisect for a value at which the error begins."""
    for column in np.flatnonzero(row).tolist():
        right, tried = -1, 0
        while right < tried < row[column]:
            lower = row.copy()
            lower[column] = tried
            if is_wrong(lower):
                row = lower
            else:
                right = tried
            tried = (right + int(row[column])) // 2
    return row
