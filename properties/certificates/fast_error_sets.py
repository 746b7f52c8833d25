"""Both layouts of error sets against plain sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.certificates import error_sets as impl
from exactcert.impl.runtime import arrays
from exactcert.properties.declaration import sampled


@dataclass(frozen=True)
class _Selection:
    width: int
    sets: list[frozenset[int]]
    rows: list[int]
    points: frozenset[int]


@st.composite
def _selections(draw: st.DrawFn) -> _Selection:
    width = draw(st.sampled_from([1, 7, 8, 63, 64, 65, 128, 200, 1000]))
    subsets = st.frozensets(st.integers(0, width - 1) | st.just(width - 1))
    sets = draw(st.lists(subsets, min_size=1, max_size=6))
    rows = draw(st.lists(st.integers(0, len(sets) - 1), max_size=6))
    return _Selection(width, sets, rows, draw(subsets))


@sampled(
    "fast-error-sets",
    "Section 3",
    _selections(),
    broken={"bits are packed in reverse": {"pack": lambda bits: arrays.pack(bits[:, ::-1])}},
)
def both_layouts_hold_the_same_sets(
    case: _Selection, pack: Callable[..., arrays.Words] = arrays.pack
) -> None:
    """Packed and indexed error sets count, select and restrict as plain sets do."""
    matrix = np.array([[x in errors for x in range(case.width)] for errors in case.sets])
    owners, points = np.nonzero(matrix)
    twice_and_backwards = np.tile(owners, 2)[::-1], np.tile(points, 2)[::-1]
    for errors in (
        impl.PackedErrors(pack(matrix), case.width),
        impl.from_lists(case.sets, case.width),
        impl.from_matrix(matrix),
        impl.from_pairs(*twice_and_backwards, *matrix.shape),
    ):
        assert list(impl.as_frozensets(errors)) == case.sets
        assert errors.counts().tolist() == list(map(len, case.sets))
        part = errors.select(arrays.indices(case.rows)).restricted_to(arrays.indices(case.points))
        assert list(impl.as_frozensets(part)) == [case.sets[h] & case.points for h in case.rows]
