"""The search for a block that test vectors miss, against trying every block."""

from collections.abc import Callable
from itertools import product

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from exactcert.impl.certificates.blocks import largest_untouched_block
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates.blocks import block, cube
from exactcert.spec.types.functions import Bits, Trigger


@st.composite
def _test_vectors(draw: st.DrawFn) -> list[Bits]:
    n = draw(st.integers(1, 5))
    return draw(st.permutations(cube(n)))[: draw(st.integers(1, 2**n))]


def _greedy_only(vectors: NDArray[np.bool_], _: Deadline) -> tuple[Trigger | None, bool]:
    found, _is_largest = largest_untouched_block(vectors, Deadline(end=0))
    return found, True


@sampled(
    "fast-untouched-block",
    "Section 4.1",
    _test_vectors(),
    broken={"the greedy block is taken": {"search": _greedy_only}},
)
def the_block_that_passes_is_the_largest(
    vectors: list[Bits],
    search: Callable[..., tuple[Trigger | None, bool]] = largest_untouched_block,
) -> None:
    """The block found for a set of test vectors contains none of them, and no larger block does.
    With no time, it still contains none, and is called the largest only if it is."""
    tested, matrix = set(vectors), np.array(vectors, dtype=bool)
    every_trigger = product((0, 1, None), repeat=len(vectors[0]))
    untouched = [trigger for trigger in every_trigger if tested.isdisjoint(block(trigger))]
    if not untouched:
        assert search(matrix, Deadline()) == (None, True)
        return
    most_free = max(trigger.count(None) for trigger in untouched)
    for deadline in (Deadline(), Deadline(end=0)):
        found, is_largest = search(matrix, deadline)
        assert found is not None
        assert found in untouched
        assert is_largest or deadline.expired
        assert not is_largest or found.count(None) == most_free
