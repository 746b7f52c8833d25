"""How an encoder is trained with JAX: its first weights, its optimiser and one step (appendix D.2.3)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from exactcert.impl.recogniser.encoder import Weights, encoded, projected
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import Array, backend_named
from exactcert.spec.types import recogniser as types

PEAK_RATE, WARM_UP_STEPS = 2e-3, 50
FINAL_RATE = PEAK_RATE / 20
CLASSIFIER_BATCH = 64

DETERMINISTIC: dict[str, str | bool] = {"xla_gpu_deterministic_ops": True}
"""On a GPU, XLA otherwise picks kernels by timing them, and adds in no fixed order. As an option of
one compilation, this reaches nobody else's code."""

Arrays = dict[str, NDArray[Any]]


def optimiser(decay_steps: int) -> Any:
    """AdamW with clipping, at a rate that warms up and then decays over this many steps."""
    rate = optax.warmup_cosine_decay_schedule(
        init_value=0,
        peak_value=PEAK_RATE,
        warmup_steps=WARM_UP_STEPS,
        decay_steps=decay_steps,
        end_value=FINAL_RATE,
    )
    adamw = optax.adamw(rate, b2=0.98, weight_decay=0.01)
    return optax.chain(optax.clip_by_global_norm(1.0), adamw)


def initial_weights(shapes: dict[str, tuple[int, ...]], generator: np.random.Generator) -> Arrays:
    """Gains are 1, biases 0, matrices scaled to their inputs, and embeddings of spread ½."""
    weights = {}
    for name, shape in shapes.items():
        if name.endswith(".bias"):
            values = np.zeros(shape)
        elif len(shape) == 1:
            values = np.ones(shape)
        elif name.endswith(".weight"):
            values = generator.normal(size=shape) * (shape[0] ** -0.5 / 2)
        else:
            values = generator.normal(size=shape) / 2
        weights[name] = values.astype(np.float32)
    return weights


def one_step(rule: Any, objective: Callable[..., Array], state: Any, *batch: Array) -> Any:
    """The weights and the optimiser's moments after one batch."""
    weights, moments = state
    gradients = jax.grad(objective)(weights, *batch)
    updates, moments = rule.update(gradients, moments, weights)
    return optax.apply_updates(weights, updates), moments


def trained_classifier(
    tokens: Indices, labels: Indices, classes: int, steps: int, seed: int
) -> Callable[[Indices], Indices]:
    """The same encoder and recipe on any rows of tokens, read at one more token after them."""
    shapes = types.weight_shapes(1)
    [width] = shapes["norm.bias"]
    shapes |= {"tokens": (classes + 1, width), "positions": (tokens.shape[1] + 1, width)}
    shapes |= {"columns.weight": (width, classes), "columns.bias": (classes,)}

    def scores(weights: Weights, rows: Array) -> Array:
        with_last_token = jnp.pad(rows, ((0, 0), (0, 1)), constant_values=classes)
        state = weights["tokens"][with_last_token] + weights["positions"]
        return encoded(weights, state, projected(weights, 0, state), outputs=1)[:, 0]

    def objective(weights: Weights, rows: Array, wanted: Array) -> Array:
        return optax.softmax_cross_entropy_with_integer_labels(scores(weights, rows), wanted).mean()

    backend, rule = backend_named("jax"), optimiser(steps)
    step = jax.jit(partial(one_step, rule, objective), compiler_options=DETERMINISTIC)
    compiled_scores = jax.jit(scores, compiler_options=DETERMINISTIC)
    generator = np.random.default_rng(seed)
    weights = initial_weights(shapes, generator)
    with backend.full_precision():
        state = weights, rule.init(weights)
        for batch in generator.integers(len(tokens), size=(steps, CLASSIFIER_BATCH)):
            state = step(state, tokens[batch], labels[batch])
    trained, _ = state

    def predict(rows: Indices) -> Indices:
        with backend.full_precision():
            return np.asarray(compiled_scores(trained, rows).argmax(axis=1), dtype=np.int64)

    return predict
