"""The forward pass of appendix C.4.1, on exact rationals.

An affine map, a dot product, a sum of squares and a mean are each one operation: exact, then
rounded once. The paper leaves that open, and other readings break Theorem C.2 (see `readings`).
Scores are not divided by √d; put any such factor in the query map.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple

from exactcert.spec.transformers.precision import truncate, truncated_sqrt
from exactcert.spec.types.attention import (
    Affine,
    Feedforward,
    Head,
    Layer,
    Matrix,
    Transformer,
    Vector,
    linear,
)
from exactcert.spec.types.precision import FloatFormat

State = list[Fraction]
"""One position's vector."""


class Projected(NamedTuple):
    """What one head makes of one position."""

    query: State
    key: State
    value: State


class Leaders(NamedTuple):
    """The positions of highest score so far: that score, the sum of their values, and how many."""

    score: Fraction
    total: State
    size: int


def dot(a: Sequence[Fraction | float], b: Sequence[Fraction]) -> Fraction:
    """⟨a, b⟩, not rounded."""
    return sum((Fraction(x) * y for x, y in zip(a, b, strict=True) if x), Fraction(0))


def affine(layer: Affine, x: State, fmt: FloatFormat) -> State:
    """W x + b, with each coordinate rounded once."""
    return [
        truncate(dot(w, x) + Fraction(b), fmt)
        for w, b in zip(layer.weight, layer.bias, strict=True)
    ]


def mean(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
    """The exact mean, rounded once."""
    return truncate(sum(xs, Fraction(0)) / len(xs), fmt)


def layer_norm(x: State, fmt: FloatFormat) -> State:
    """(x − x̄) / ‖x − x̄‖₂, rounded after each step. Where the norm is 0 the paper has 0/0; we give 0."""
    centre = mean(x, fmt)
    centred = [truncate(x_i - centre, fmt) for x_i in x]
    norm = truncated_sqrt(truncate(dot(centred, centred), fmt), fmt)
    return [truncate(c / norm, fmt) if norm else Fraction(0) for c in centred]


def view(projection: Matrix, h: State, fmt: FloatFormat) -> State:
    """The projected pre-norm: layer_norm(M h)."""
    return layer_norm(affine(linear(projection), h, fmt), fmt)


def project(head: Head, h: State, fmt: FloatFormat) -> Projected:
    """The head's three maps, on its view of one position."""
    x = view(head.projection, h, fmt)
    return Projected(
        affine(head.query, x, fmt), affine(head.key, x, fmt), affine(head.value, x, fmt)
    )


def compete(model: Transformer, query: State, leaders: Leaders, position: Projected) -> Leaders:
    """The leaders once one more position is scored. Under unique attention a tie changes nothing."""
    score = truncate(dot(query, position.key), model.format)
    if leaders.size == 0 or score > leaders.score:
        return Leaders(score, position.value, 1)
    if score == leaders.score and model.attention == "average":
        total = [a + b for a, b in zip(leaders.total, position.value, strict=True)]
        return Leaders(score, total, leaders.size + 1)
    return leaders


def attend_from(own: Projected, visible: Iterable[Projected], model: Transformer) -> State:
    """The mean of the values at the visible positions of highest score."""
    nobody = Leaders(Fraction(), [Fraction() for _ in own.value], 0)
    leaders = reduce(partial(compete, model, own.query), visible, nobody)
    return [truncate(total / leaders.size, model.format) for total in leaders.total]


def attend(head: Head, states: list[State], model: Transformer) -> list[State]:
    """The head's result at each position. Under a causal mask a position sees none after it."""
    positions = [project(head, h, model.format) for h in states]
    return [
        attend_from(own, positions[: i + 1] if model.causal else positions, model)
        for i, own in enumerate(positions)
    ]


def feedforward(block: Feedforward, h: State, fmt: FloatFormat) -> State:
    """What the block adds to one position's vector."""
    hidden = [max(y, Fraction(0)) for y in affine(block.up, view(block.projection, h, fmt), fmt)]
    return affine(block.down, hidden, fmt)


def residual(h: State, update: State, fmt: FloatFormat) -> State:
    """h + update, rounded."""
    return [truncate(a + b, fmt) for a, b in zip(h, update, strict=True)]


def apply_layer(layer: Layer, states: list[State], model: Transformer) -> list[State]:
    """The residual stream after the heads and then the feedforward block, if there is one."""
    fmt = model.format
    heads = [attend(head, states, model) for head in layer.heads]
    mixed = [[y for head in heads for y in head[i]] for i in range(len(states))]
    states = [residual(h, affine(layer.output, mixed[i], fmt), fmt) for i, h in enumerate(states)]
    if layer.feedforward is None:
        return states
    return [residual(h, feedforward(layer.feedforward, h, fmt), fmt) for h in states]


def embed(model: Transformer, tokens: Sequence[int]) -> list[State]:
    """The residual stream before the first layer."""
    return [list(map(Fraction, model.embedding[token][i])) for i, token in enumerate(tokens)]


def hidden_states(model: Transformer, tokens: Sequence[int]) -> list[list[State]]:
    """The residual stream after the embedding, and after each layer."""

    def step(states: list[State], layer: Layer) -> list[State]:
        return apply_layer(layer, states, model)

    return list(accumulate(model.layers, step, initial=embed(model, tokens)))


def add_stage(h: State, fmt: FloatFormat, logit: Fraction, stage: tuple[Vector, float]) -> Fraction:
    """τ_p(logit + ⟨a, h⟩ + b), for the stage (a, b)."""
    weight, bias = stage
    return truncate(logit + dot(weight, h) + Fraction(bias), fmt)


def read_out(readout: Affine, h: State, fmt: FloatFormat) -> Fraction:
    """The logit. It is rounded after each stage, so their order is part of the model."""
    stages = zip(readout.weight, readout.bias, strict=True)
    return reduce(partial(add_stage, h, fmt), stages, Fraction(0))


def classify(model: Transformer, tokens: Sequence[int]) -> int:
    """1[logit ≥ 0], at the final token."""
    last_layer = hidden_states(model, tokens)[-1]
    return int(read_out(model.readout, last_layer[-1], model.format) >= 0)


def parameter_count(model: Transformer) -> int:
    """P_A(n) of Proposition C.2: every scalar slot, the embedding table included."""
    matrices, maps = list(model.embedding), [model.readout]
    for layer in model.layers:
        maps.append(layer.output)
        for head in layer.heads:
            matrices.append(head.projection)
            maps += [head.query, head.key, head.value]
        if block := layer.feedforward:
            matrices.append(block.projection)
            maps += [block.up, block.down]
    matrices += [(*part.weight, part.bias) for part in maps]
    return sum(len(row) for matrix in matrices for row in matrix)
