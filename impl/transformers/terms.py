"""A Transformer's forward pass as a formula, in which equal parts are one object.

A term is one coordinate of the computation at every position at once, so a formula's size does
not depend on the length of the input. Two Transformers share a term when they compute it by the
same operations from the same numbers, whatever other coordinates they carry beside it.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.transformers.arithmetic import divide, matmul
from exactcert.impl.transformers.precision import rounded
from exactcert.spec.types.attention import Affine, Head, Layer, Matrix, Transformer, linear
from exactcert.spec.types.precision import FloatFormat

Kind = Literal["constant", "embedding", "sum", "norm", "quotient", "relu", "head", "result"]


@dataclass(frozen=True, eq=False)
class Term:
    """An operation on some terms."""

    kind: Kind
    operands: tuple["Term", ...]
    detail: Any
    """A constant's value; an embedding's values by token and position; a sum's weights, bias and
    divisor; a head's number of queries, attention and mask; or which of a head's results it is."""
    is_local: bool
    """Its value at a position depends only on the token there."""
    serial: int


State = list[Term]


class Terms:
    """Makes the terms of one format, each of them once."""

    def __init__(self, fmt: FloatFormat) -> None:
        self.format = fmt
        self._made: dict[Hashable, Term] = {}

    def logit(self, model: Transformer) -> Term:
        """The term whose value at the last position is the model's logit."""
        by_coordinate = np.moveaxis(np.array(model.embedding, dtype=float), -1, 0)
        state = list(map(self._embedded, by_coordinate))
        for layer in model.layers:
            state = self._layer(model, layer, state)
        logit = self.constant(0.0)
        for weights, bias in zip(model.readout.weight, model.readout.bias, strict=True):
            logit = self._sum([logit, *state], [1.0, *weights], bias)
        return logit

    def constant(self, value: float) -> Term:
        """The same value at every position."""
        return self._term("constant", (), value)

    def with_results(self, term: Term, results: Mapping[Term, Sequence[float]]) -> Term:
        """The term at a position where some heads give these results. Other heads stay as they are."""
        rebuilt: dict[Term, Term] = {}
        for part in parts_of(term):
            if part.kind == "result" and part.operands[0] in results:
                rebuilt[part] = self.constant(results[part.operands[0]][part.detail])
            elif part.kind == "sum":
                rebuilt[part] = self._sum([rebuilt[x] for x in part.operands], *part.detail)
            elif part.kind in ("norm", "quotient", "relu"):
                rebuilt[part] = self._folded(part.kind, [rebuilt[x] for x in part.operands])
            else:
                rebuilt[part] = part
        return rebuilt[term]

    def computed(self, term: Term, operands: Sequence[Floats]) -> Floats:
        """The values of an arithmetic term, from its operands' values. They broadcast."""
        columns = np.stack(np.broadcast_arrays(*operands), axis=-1)
        rows = columns.reshape(-1, len(operands))
        if term.kind == "sum":
            weights, bias, divisor = map(np.array, term.detail)
            values = matmul(rows, weights[:, None], self.format, bias[None], divisor)
        elif term.kind == "norm":
            squares = matmul(rows[:, None, :], rows[:, :, None], self.format)
            values = rounded(np.sqrt(squares), self.format)
        elif term.kind == "quotient":
            dividend, norm = rows.T
            values = rounded(divide(dividend, np.where(norm > 0, norm, np.inf)), self.format)
        else:
            values = np.maximum(rows, 0.0)
        return np.reshape(values, columns.shape[:-1])

    def _term(self, kind: Kind, operands: Iterable[Term], detail: Hashable = None) -> Term:
        operands = tuple(operands)
        is_local = kind != "head" and all(operand.is_local for operand in operands)
        new = Term(kind, operands, detail, is_local, serial=len(self._made))
        return self._made.setdefault((kind, operands, detail), new)

    def _folded(self, kind: Kind, operands: Iterable[Term], detail: Hashable = None) -> Term:
        term = self._term(kind, operands, detail)
        if any(operand.kind != "constant" for operand in term.operands):
            return term
        return self.constant(float(self.computed(term, [x.detail for x in term.operands])))

    def _embedded(self, values: Floats) -> Term:
        if (values == values[0, 0]).all():
            return self.constant(float(values[0, 0]))
        return self._term("embedding", (), tuple(map(tuple, values.tolist())))

    def _sum(
        self, terms: State, weights: Iterable[float], bias: float = 0.0, divisor: float = 1.0
    ) -> Term:
        """τ_p((Σ w·x + bias) / divisor). The sum is exact, so neither order nor a zero matters."""
        zero = self.constant(0.0)
        parts = [(x, w) for x, w in zip(terms, weights, strict=True) if w and x is not zero]
        parts = sorted(parts, key=lambda part: (part[0].serial, part[1])) or [(zero, 1.0)]
        operands, factors = zip(*parts, strict=True)
        detail = factors, bias, divisor
        if detail == ((1.0,), 0.0, 1.0):
            return parts[0][0]
        return self._folded("sum", operands, detail)

    def _affine(self, layer: Affine, x: State) -> State:
        return [self._sum(x, w, b) for w, b in zip(layer.weight, layer.bias, strict=True)]

    def _view(self, projection: Matrix, state: State) -> State:
        x = self._affine(linear(projection), state)
        mean = self._sum(x, [1.0] * len(x), divisor=float(len(x)))
        centred = [self._sum([x_i, mean], [1.0, -1.0]) for x_i in x]
        norm = self._folded("norm", sorted(centred, key=lambda term: term.serial))
        return [self._folded("quotient", [c, norm]) for c in centred]

    def _attend(self, model: Transformer, head: Head, state: State) -> State:
        view = self._view(head.projection, state)
        queries, keys, values = (self._affine(m, view) for m in (head.query, head.key, head.value))
        detail = len(queries), model.attention, model.causal
        term = self._term("head", [*queries, *keys, *values], detail)
        return [self._term("result", [term], place) for place in range(len(values))]

    def _layer(self, model: Transformer, layer: Layer, state: State) -> State:
        def residual(state: State, update: State) -> State:
            return [self._sum([a, b], [1.0, 1.0]) for a, b in zip(state, update, strict=True)]

        mixed = [y for head in layer.heads for y in self._attend(model, head, state)]
        state = residual(state, self._affine(layer.output, mixed))
        if block := layer.feedforward:
            hidden = self._affine(block.up, self._view(block.projection, state))
            hidden = [self._folded("relu", [y]) for y in hidden]
            state = residual(state, self._affine(block.down, hidden))
        return state


def parts_of(term: Term) -> list[Term]:
    """The terms that it reads at its own position, so up to the heads, with operands first."""
    found, waiting = {term}, [term]
    while waiting:
        part = waiting.pop()
        if part.kind != "head":
            waiting += set(part.operands) - found
            found.update(part.operands)
    return sorted(found, key=lambda part: part.serial)
