"""The block in which all of a literal's solutions lie: the inputs on which they agree."""

import math
from collections.abc import Sequence

from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.circuits.windows import Window
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.functions import Bits, Trigger

CONFLICTS = 200
MOST_FAILURES = 8
"""After so many searches that tell nothing, the other inputs are left free."""


def enclosing_block(
    graph: XorAndGraph, root: int, examples: Sequence[Bits], deadline: Deadline
) -> Trigger:
    """A block outside which the root is proved false, given some inputs on which it is true."""
    columns = enumerate(zip(*examples, strict=True))
    agreed = {place: bits[0] for place, bits in columns if len(set(bits)) == 1}
    block: list[int | None] = [None] * graph.inputs
    window, failures = Window(graph, math.inf, deadline), 0
    while agreed and failures < MOST_FAILURES:
        place, bit = agreed.popitem()
        disagrees = graph.input_literals()[place] ^ bit
        window.load([root])
        can_hold = window.can_hold([root, disagrees], CONFLICTS)
        if can_hold is None:
            failures += 1
        elif can_hold:
            other = window.found_input()
            agreed = {at: value for at, value in agreed.items() if other[at] == value}
        else:
            block[place] = bit
    return tuple(block)
