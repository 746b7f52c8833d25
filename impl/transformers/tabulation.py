"""A Transformer's decision as a graph on its input bits, with no arithmetic in the graph.

At the last position, everything is a function of that position's bit and of the heads' results.
Each of those has few cases, so the arithmetic is done on arrays with an axis for each, and only
the conditions of the cases become gates. This needs heads that read the embedding alone.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.graph import FALSE, TRUE, XorAndGraph
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.transformers.heads import Projections, TooManyCases, outcomes
from exactcert.impl.transformers.terms import Term, Terms, parts_of
from exactcert.spec.types.attention import Vector

MOST_CASES = 1 << 20
MOST_CASES_REBUILT = 64
MOST_AXES = 31
"""With one more for the operands, NumPy can still broadcast."""


class Tabulation:
    """Adds to a graph what some terms compute, given a literal for each position's bit."""

    def __init__(self, terms: Terms, graph: XorAndGraph, bits: Sequence[int]) -> None:
        self._terms, self._graph, self._bits = terms, graph, bits
        self._local_values: dict[Term, Floats] = {}

    def accepts(self, logit: Term) -> int:
        """The literal of logit ≥ 0, or `TooManyCases`."""
        parts = parts_of(logit)
        heads = {part: self._outcomes(part) for part in parts if part.kind == "head"}
        last = self._bits[-1]
        axes = [[last ^ 1, last], *(list(cases.values()) for cases in heads.values())]
        shape = tuple(map(len, axes))
        if math.prod(shape) > MOST_CASES or len(axes) > MOST_AXES:
            raise TooManyCases

        def along(axis: int, values: Sequence[float] | Floats) -> Floats:
            return np.reshape(values, [-1 if at == axis else 1 for at in range(len(axes))])

        values: dict[Term, Floats] = {}
        for part in parts:
            if part.is_local:
                values[part] = along(0, self._local(part)[:, -1])
            elif part.kind == "result":
                [head] = part.operands
                results = [result[part.detail] for result in heads[head]]
                values[part] = along(1 + list(heads).index(head), results)
            elif part.kind != "head":
                values[part] = self._terms.computed(part, [values[x] for x in part.operands])
        return self._selected(np.broadcast_to(values[logit] >= 0, shape), axes)

    def may_differ(self, first: Term, second: Term) -> int:
        """A literal that is true wherever the two terms differ, or `TooManyCases`.

        Only the heads that one of them lacks are tabulated. For some of their results the two may
        turn out to be the same term, and then all that they share need never be looked into.
        """
        unshared = set(parts_of(first)) ^ set(parts_of(second))
        heads = sorted((part for part in unshared if part.kind == "head"), key=lambda h: h.serial)
        cases = [self._outcomes(head) for head in heads]
        if math.prod(map(len, cases)) > MOST_CASES_REBUILT:
            raise TooManyCases
        conditions = []
        for results in product(*cases):
            given = dict(zip(heads, results, strict=True))
            ours, theirs = (self._terms.with_results(term, given) for term in (first, second))
            if ours is not theirs:
                literals = (case[result] for case, result in zip(cases, results, strict=True))
                conditions.append(self._graph.all(literals))
        return self._graph.any(conditions)

    def _outcomes(self, head: Term) -> dict[Vector, int]:
        if not all(operand.is_local for operand in head.operands):
            raise TooManyCases
        size, attention, _ = head.detail  # No mask hides anything from the last position.
        vectors = np.stack([self._local(operand) for operand in head.operands], axis=-1)
        projections = Projections(*np.split(vectors, [size, 2 * size], axis=-1))
        return outcomes(self._graph, self._bits, projections, attention, self._terms.format)

    def _local(self, term: Term) -> Floats:
        """A local term's values, by bit and position."""
        known = self._local_values
        for part in parts_of(term):
            if part in known:
                continue
            if part.operands:
                known[part] = self._terms.computed(part, [known[x] for x in part.operands])
            else:
                known[part] = np.broadcast_to(part.detail, (2, len(self._bits)))
        return known[term]

    def _selected(self, table: NDArray[np.bool_], axes: Sequence[Sequence[int]]) -> int:
        """The literal of the table's entry. On each axis, exactly one literal is true."""
        if table.all() or not table.any():
            return TRUE if table.any() else FALSE
        if table.ndim == 1:
            return self._graph.any(axes[0][at] for at in np.flatnonzero(table).tolist())
        alike = defaultdict[bytes, list[int]](list)
        for at, part in enumerate(table):
            alike[part.tobytes()].append(at)
        return self._graph.any(
            self._graph.both(
                self._graph.any(axes[0][at] for at in places),
                self._selected(table[places[0]], axes[1:]),
            )
            for places in alike.values()
        )
