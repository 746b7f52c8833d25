"""The largest trigger block that a set of test vectors leaves untouched."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.spec.types.functions import Trigger

CELLS_AT_ONCE = 1 << 20


def largest_untouched_block(
    vectors: NDArray[np.bool_], deadline: Deadline
) -> tuple[Trigger | None, bool]:
    """The block, or None if the vectors cover the cube; and whether none is larger for certain.

    A first block is always found. The deadline ends the search for larger ones.
    """
    n = vectors.shape[1]
    rows = _distinct_rows(np.packbits(vectors, axis=1))
    if len(rows) == 2**n:
        return None, True
    columns = np.ascontiguousarray(np.unpackbits(rows, axis=1, count=n).T)
    best = _by_halving(columns)
    # A block inside an untouched one is untouched, so if no pattern of a length fits, none shorter does.
    while len(best) > 1:
        try:
            shorter = _pattern_of_length(columns, len(best) - 1, deadline)
        except OutOfTime:
            return _trigger(best, n), False
        if shorter is None:
            break
        best = shorter
    return _trigger(best, n), True


def _distinct_rows(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """`np.unique` along an axis would hold the interpreter's lock for seconds."""
    distinct = {row.tobytes() for row in rows}
    return np.frombuffer(b"".join(distinct), np.uint8).reshape(len(distinct), rows.shape[1])


def _pattern_of_length(
    columns: NDArray[np.uint8], length: int, deadline: Deadline
) -> dict[int, int] | None:
    for fixed in combinations(range(len(columns) - 1), length - 1):
        deadline.check()
        if pattern := _missing_pattern(columns, fixed):
            return pattern
    return None


def _by_halving(columns: NDArray[np.uint8]) -> dict[int, int]:
    """Keep fixing the input and the bit that the fewest remaining vectors have."""
    pattern: dict[int, int] = {}
    while columns.size:
        ones = columns.sum(axis=1, dtype=np.int64)
        matching = np.stack([columns.shape[1] - ones, ones], axis=1)
        matching[list(pattern)] = columns.shape[1] + 1
        coordinate, bit = divmod(int(matching.argmin()), 2)
        pattern[coordinate] = bit
        columns = columns[:, columns[coordinate] == bit]
    return pattern


def _missing_pattern(columns: NDArray[np.uint8], fixed: tuple[int, ...]) -> dict[int, int] | None:
    """A pattern that no vector has, on the fixed inputs and one later input."""
    codes = (2 << np.arange(len(fixed))) @ columns[list(fixed)]
    patterns = 2 << len(fixed)
    step = max(1, CELLS_AT_ONCE // columns.shape[1])
    for start in range(max(fixed, default=-1) + 1, len(columns), step):
        later = columns[start : start + step]
        seen = np.zeros(len(later) * patterns, dtype=bool)
        seen[codes + later + patterns * np.arange(len(later))[:, None]] = True
        if not seen.all():
            offset, code = divmod(int(seen.argmin()), patterns)
            return {i: (code >> place) & 1 for place, i in enumerate((start + offset, *fixed))}
    return None


def _trigger(pattern: dict[int, int], n: int) -> Trigger:
    return tuple(map(pattern.get, range(n)))
