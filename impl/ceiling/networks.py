"""Tanh networks, with backpropagation derived by hand and momentum SGD."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Indices

Values = NDArray[np.floating[Any]]
Layers = Sequence[Values]
"""Each has a row for each input, and then one of biases."""

RATE, MOMENTUM, BATCH = 0.05, 0.9, 64


def activations(layers: Layers, inputs: Values) -> list[Values]:
    """The inputs, each hidden layer, and the scores."""
    found = [inputs]
    for depth, layer in enumerate(layers, 1):
        sums = found[-1] @ layer[:-1] + layer[-1]
        found.append(np.tanh(sums) if depth < len(layers) else sums)
    return found


def gradients(layers: Layers, inputs: Values, labels: Indices) -> list[Values]:
    """δ = (P − Y)/B at the scores, and δ ← (δ Wᵀ) ⊙ (1 − a²) through each tanh."""
    *earlier, scores = activations(layers, inputs)
    delta = np.exp(scores - scores.max(axis=1, keepdims=True))
    delta /= delta.sum(axis=1, keepdims=True)
    delta[np.arange(len(labels)), labels] -= 1
    delta /= len(labels)
    found = [np.empty_like(layer) for layer in layers]
    for depth in reversed(range(len(layers))):
        np.matmul(earlier[depth].T, delta, out=found[depth][:-1])
        delta.sum(axis=0, out=found[depth][-1])
        if depth:
            weights = layers[depth][:-1]
            delta = (delta @ weights.T) * (1 - earlier[depth] ** 2)
    return found


def features(tokens: Indices, alphabet: int) -> Values:
    """A bit stands for itself, and a larger alphabet is one-hot."""
    if alphabet == 2:
        return tokens.astype(np.float32)
    return np.eye(alphabet, dtype=np.float32)[tokens].reshape(len(tokens), -1)


def trained(
    inputs: Values,
    labels: Indices,
    sizes: Sequence[int],
    epochs: int,
    generator: np.random.Generator,
) -> list[Values]:
    """`sizes` are the widths of the hidden layers, and then the number of classes."""
    layers: list[Values] = []
    for fan_in, fan_out in pairwise([inputs.shape[1], *sizes]):
        weights = generator.normal(size=(fan_in, fan_out)) / np.sqrt(fan_in)
        layers.append(np.vstack([weights, np.zeros(fan_out)]).astype(inputs.dtype))
    batches = math.ceil(len(inputs) / BATCH)
    velocities = list(map(np.zeros_like, layers))
    for _ in range(epochs):
        for batch in np.array_split(generator.permutation(len(inputs)), batches):
            slopes = gradients(layers, inputs[batch], labels[batch])
            for layer, velocity, slope in zip(layers, velocities, slopes, strict=True):
                velocity *= MOMENTUM
                velocity -= RATE * slope
                layer += velocity
    return layers


def predictions(layers: Layers, inputs: Values) -> Indices:
    """The class of highest score for each input."""
    *_, scores = activations(layers, inputs)
    return np.asarray(scores.argmax(axis=1))
