"""Hard-attention Transformers."""

from dataclasses import replace
from itertools import product
from typing import get_args

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.strategies._precision import format_values, formats
from exactcert.spec.types.attention import (
    Affine,
    Attention,
    Feedforward,
    Head,
    Layer,
    Matrix,
    Transformer,
)
from exactcert.spec.types.precision import FloatFormat


@st.composite
def transformers(
    draw: st.DrawFn,
    fmts: st.SearchStrategy[FloatFormat] | None = None,
    max_inputs: int = 3,
    max_layers: int = 2,
    max_alphabet: int = 3,
) -> Transformer:
    """Small Transformers. A few distinct weights make ties likely, and extreme ones saturate."""
    fmt = draw(formats() if fmts is None else fmts)
    width = draw(st.integers(2, 3))
    palette = [0.0, 1.0, -1.0, *draw(st.lists(format_values(fmt), min_size=2, max_size=6))]

    def matrix(rows: int, columns: int) -> Matrix:
        picks = iter(draw(st.binary(min_size=rows * columns, max_size=rows * columns)))
        # The offset keeps the simplest draw from being a matrix of zeros.
        return tuple(
            tuple(palette[(next(picks) + i + j * j) % len(palette)] for j in range(columns))
            for i in range(rows)
        )

    def affine(rows: int, columns: int) -> Affine:
        return Affine(matrix(rows, columns), matrix(1, rows)[0])

    def layer() -> Layer:
        view = draw(st.integers(2, 3))
        keys = draw(st.integers(1, 2))
        heads = tuple(
            Head(matrix(view, width), affine(keys, view), affine(keys, view), affine(1, view))
            for _ in range(draw(st.integers(1, 2)))
        )
        output = affine(width, len(heads))
        if not draw(st.booleans()):
            return Layer(heads, output)
        feedforward = Feedforward(matrix(view, width), affine(2, view), affine(width, 2))
        return Layer(heads, output, feedforward)

    n = draw(st.integers(1, max_inputs))
    alphabet = draw(st.integers(2, max_alphabet))
    table = matrix(alphabet * n, width)
    model = Transformer(
        fmt,
        embedding=tuple(table[token::alphabet] for token in range(alphabet)),
        layers=tuple(layer() for _ in range(draw(st.integers(1, max_layers)))),
        readout=affine(draw(st.integers(1, 2)), width),
        attention=draw(st.sampled_from(get_args(Attention))),
        causal=draw(st.booleans()),
    )
    is_balanced = draw(st.sampled_from([True, True, True, False]))
    return _balanced(model) if is_balanced else model


def _balanced(model: Transformer) -> Transformer:
    """With one more stage that takes off the highest logit, so that most models give both labels."""
    highest = float(Forward(model, NUMPY).logits(np.array(token_rows(model))).max())
    weight, bias = model.readout.weight, model.readout.bias
    return replace(model, readout=Affine((*weight, (0.0,) * model.width), (*bias, 0.0 - highest)))


def token_rows(model: Transformer) -> list[tuple[int, ...]]:
    """Every input of the model."""
    return list(product(range(model.alphabet), repeat=model.inputs))
