"""The laboratory's models: tanh layers under a softmax, and the loss that training lowers."""

from collections.abc import Sequence
from math import exp, fsum, log, tanh

from exactcert.spec.transformers.matrices import dot, transposed

Layer = Sequence[Sequence[float]]
"""A row for each input and then one of biases, with a column for each output."""


def scores(layers: Sequence[Layer], x: Sequence[float]) -> list[float]:
    """Every layer but the last is followed by tanh."""
    first, *rest = layers
    sums = [dot([*x, 1.0], column) for column in transposed(first)]
    return scores(rest, list(map(tanh, sums))) if rest else sums


def loss(
    layers: Sequence[Layer], inputs: Sequence[Sequence[float]], labels: Sequence[int]
) -> float:
    """The mean cross-entropy."""
    rows = [scores(layers, x) for x in inputs]
    losses = [log(fsum(map(exp, z))) - z[y] for z, y in zip(rows, labels, strict=True)]
    return fsum(losses) / len(losses)
