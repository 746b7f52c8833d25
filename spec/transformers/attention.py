"""The forward pass of appendix C.4.1, on exact rationals.

An affine map, a dot product, a sum of squares and a mean are each one operation: exact, then
rounded once. The paper leaves that open, and other readings break Theorem C.2 (see `readings`).
Scores are not divided by √d; put any such factor in the query map.
"""

from collections.abc import Sequence
from fractions import Fraction

from exactcert.spec.transformers.matrices import transposed
from exactcert.spec.transformers.precision import truncate, truncated_sqrt
from exactcert.spec.types.attention import (
    Affine,
    Feedforward,
    Head,
    Layer,
    Matrix,
    Transformer,
    linear,
)
from exactcert.spec.types.precision import FloatFormat

State = list[Fraction]
"""One position's vector."""


def dot(a: Sequence[Fraction | float], b: Sequence[Fraction]) -> Fraction:
    """Exact."""
    return sum((Fraction(x) * y for x, y in zip(a, b, strict=True) if x), Fraction(0))


def affine(layer: Affine, x: State, fmt: FloatFormat) -> State:
    return [
        truncate(dot(w, x) + Fraction(b), fmt)
        for w, b in zip(layer.weight, layer.bias, strict=True)
    ]


def mean(xs: Sequence[Fraction], fmt: FloatFormat) -> Fraction:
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


def attend(head: Head, states: list[State], model: Transformer) -> list[State]:
    """For each position, the mean of the values at the positions of highest score."""
    fmt, results = model.format, []
    views = [view(head.projection, h, fmt) for h in states]
    keys, values = ([affine(part, v, fmt) for v in views] for part in (head.key, head.value))
    for i, own in enumerate(views):
        query = affine(head.query, own, fmt)
        visible = keys[: i + 1] if model.causal else keys
        scores = [truncate(dot(query, key), fmt) for key in visible]
        highest = max(scores)
        chosen = [values[j] for j, score in enumerate(scores) if score == highest]
        chosen = chosen[:1] if model.attention == "unique" else chosen
        results.append([mean(column, fmt) for column in transposed(chosen)])
    return results


def feedforward(block: Feedforward, h: State, fmt: FloatFormat) -> State:
    hidden = [max(y, Fraction(0)) for y in affine(block.up, view(block.projection, h, fmt), fmt)]
    return affine(block.down, hidden, fmt)


def residual(h: State, update: State, fmt: FloatFormat) -> State:
    return [truncate(a + b, fmt) for a, b in zip(h, update, strict=True)]


def apply_layer(layer: Layer, states: list[State], model: Transformer) -> list[State]:
    fmt = model.format
    heads = [attend(head, states, model) for head in layer.heads]
    mixed = [[y for head in heads for y in head[i]] for i in range(len(states))]
    states = [residual(h, affine(layer.output, mixed[i], fmt), fmt) for i, h in enumerate(states)]
    if layer.feedforward is None:
        return states
    return [residual(h, feedforward(layer.feedforward, h, fmt), fmt) for h in states]


def embed(model: Transformer, tokens: Sequence[int]) -> list[State]:
    return [list(map(Fraction, model.embedding[token][i])) for i, token in enumerate(tokens)]


def hidden_states(model: Transformer, tokens: Sequence[int]) -> list[list[State]]:
    """The residual stream after the embedding, and after each layer."""
    trace = [embed(model, tokens)]
    for layer in model.layers:
        trace.append(apply_layer(layer, trace[-1], model))
    return trace


def read_out(readout: Affine, h: State, fmt: FloatFormat) -> Fraction:
    """The logit. Each stage adds ⟨a, h⟩ + b to it and rounds, and the order is part of the model."""
    logit = Fraction(0)
    for a, b in zip(readout.weight, readout.bias, strict=True):
        logit = truncate(logit + dot(a, h) + Fraction(b), fmt)
    return logit


def classify(model: Transformer, tokens: Sequence[int]) -> int:
    """1[logit ≥ 0], at the final token."""
    return int(read_out(model.readout, hidden_states(model, tokens)[-1][-1], model.format) >= 0)


def parameter_count(model: Transformer) -> int:
    """P_A(n) of Proposition C.2: every scalar slot, the embedding table included."""
    matrices, maps = list(model.embedding), [model.readout]
    for layer in model.layers:
        matrices += [head.projection for head in layer.heads]
        maps += [
            layer.output,
            *(m for head in layer.heads for m in (head.query, head.key, head.value)),
        ]
        if block := layer.feedforward:
            matrices.append(block.projection)
            maps += [block.up, block.down]
    matrices += [(*part.weight, part.bias) for part in maps]
    return sum(len(row) for matrix in matrices for row in matrix)
