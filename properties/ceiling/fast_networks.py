"""Backpropagation by hand, against the spec's loss."""

from collections.abc import Callable
from itertools import pairwise, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.ceiling import networks
from exactcert.properties.declaration import CHAPTER, exhaustive, sampled
from exactcert.spec.ceiling.networks import loss

PROBE_STEP, GRADIENT_TOLERANCE = 1e-5, 1e-6


@sampled(
    "backpropagation",
    CHAPTER,
    st.tuples(st.lists(st.integers(2, 3), min_size=3, max_size=5), st.integers(0, 999)),
    broken={
        "the batch is not averaged": {
            "gradients": lambda *a: [2 * g for g in networks.gradients(*a)]
        }
    },
    effort=0.2,
)
def gradients_match_central_differences(
    case: tuple[list[int], int], gradients: Callable[..., Any] = networks.gradients
) -> None:
    """At depths 1 to 3, every hand-derived partial derivative is within 1e-6 of the central
    difference of the spec's loss."""
    sizes, seed = case
    generator = np.random.default_rng(seed)
    layers = [generator.normal(size=(a + 1, b)) for a, b in pairwise(sizes)]
    inputs = generator.normal(size=(2, sizes[0]))
    labels = generator.integers(sizes[-1], size=2)

    def loss_with(depth: int, place: tuple[int, ...], change: float) -> float:
        moved = [layer.copy() for layer in layers]
        moved[depth][place] += change
        return loss([layer.tolist() for layer in moved], inputs.tolist(), labels.tolist())

    for depth, slopes in enumerate(gradients(layers, inputs, labels)):
        for place, slope in np.ndenumerate(slopes):
            rise = loss_with(depth, place, PROBE_STEP) - loss_with(depth, place, -PROBE_STEP)
            assert abs(slope - rise / (2 * PROBE_STEP)) < GRADIENT_TOLERANCE


@exhaustive(
    "networks-learn",
    CHAPTER,
    lambda: (2, 3),
    broken={
        "no epoch is run": {
            "trained": lambda x, y, sizes, _, g: networks.trained(x, y, sizes, 0, g)
        }
    },
)
def training_fits_a_small_task(
    alphabet: int, trained: Callable[..., Any] = networks.trained
) -> None:
    """With one hidden layer, training learns the sum of two tokens modulo the alphabet, and the
    spec's loss falls below a tenth of that of guessing (alphabets of 2 and 3)."""
    tokens = np.array(list(product(range(alphabet), repeat=2)))
    inputs, labels = networks.features(tokens, alphabet), tokens.sum(axis=1) % alphabet
    layers = trained(inputs, labels, [16, alphabet], 500, np.random.default_rng(0))
    assert networks.predictions(layers, inputs).tolist() == labels.tolist()
    final = loss([layer.tolist() for layer in layers], inputs.tolist(), labels.tolist())
    assert final < np.log(alphabet) / 10
