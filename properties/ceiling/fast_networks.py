"""Backpropagation by hand, against the spec's loss."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.ceiling import networks
from exactcert.properties.declaration import CHAPTER, sampled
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
    sizes, generator = case[0], np.random.default_rng(case[1])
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
