"""Train recognisers with JAX, several at once (appendices D.2.3 and D.2.4)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from exactcert.impl.recogniser.adder import Adder, bits_of, encode, split_pairs, sums_of, true_sums
from exactcert.impl.recogniser.encoder import Weights, encoded, projected
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import Array, backend_named
from exactcert.spec.types import recogniser as types
from exactcert.spec.types.recogniser import Recogniser

BATCH, PEAK_RATE, WARM_UP_STEPS = 32, 2e-3, 50
STEPS_BETWEEN_CHECKS = 500
CHECKED_PAIRS = 20_000
ONE_ERROR_IN = 1000

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Run:
    """One model's training so far. Its batches depend only on the seed, the index and the step."""

    index: int
    steps: int
    weights: Arrays
    optimiser: list[NDArray[Any]]


def loss(weights: Weights, pairs: Array, n: int) -> Array:
    """Cross-entropy of the verdicts on each pair's 12 examples, and of the column states."""
    predicted = encode(weights, bits_of(pairs, 2 * n))
    a, b, z = (
        bits_of(x, n + 1).astype(int) for x in (pairs >> n, pairs & (2**n - 1), true_sums(pairs, n))
    )
    column_sums = a + b + (a ^ b ^ z)
    binary = optax.sigmoid_binary_cross_entropy
    classes = optax.softmax_cross_entropy_with_integer_labels
    states = (
        binary(predicted[..., types.SUM_BIT], z)
        + binary(predicted[..., types.CARRY], column_sums // 2)
        + classes(predicted[..., types.OPERAND_SUM], a + b)
        + classes(predicted[..., types.COLUMN_SUM], column_sums)
    )
    agreement = (2 * z - 1) * predicted[..., types.SUM_BIT]
    flipped = agreement[:, None, :] * (1 - 2 * jnp.eye(n + 1))
    verdicts = binary(agreement.min(axis=-1), 1).mean() + binary(flipped.min(axis=-1), 0).mean()
    return states.mean() + verdicts / 2


def optimiser(decay_steps: int) -> Any:
    rate = optax.warmup_cosine_decay_schedule(
        0, PEAK_RATE, WARM_UP_STEPS, decay_steps, PEAK_RATE / 20
    )
    return optax.chain(
        optax.clip_by_global_norm(1.0), optax.adamw(rate, b2=0.98, weight_decay=0.01)
    )


def initial_weights(shapes: dict[str, tuple[int, ...]], generator: np.random.Generator) -> Arrays:
    """Gains are 1, biases 0, matrices scaled to their inputs, and embeddings of spread ½."""
    weights = {}
    for name, shape in shapes.items():
        if len(shape) == 1:
            values = np.full(shape, name.endswith("weight"))
        else:
            values = generator.normal(size=shape) * (shape[0] ** -0.5 / 2 if "." in name else 0.5)
        weights[name] = values.astype(np.float32)
    return weights


def _one_step(rule: Any, objective: Callable[..., Array], state: Any, *batch: Array) -> Any:
    weights, moments = state
    updates, moments = rule.update(jax.grad(objective)(weights, *batch), moments, weights)
    return optax.apply_updates(weights, updates), moments


def trained_classifier(
    tokens: Indices, labels: Indices, classes: int, steps: int, seed: int
) -> Callable[[Indices], Indices]:
    """The same encoder and recipe on any rows of tokens, read at one more token after them."""
    generator = np.random.default_rng(seed)
    rule = optimiser(steps)
    length = tokens.shape[1] + 1
    shapes = types.weight_shapes(1)
    width = shapes["norm.bias"][0]
    shapes |= {"tokens": (classes + 1, width), "positions": (length, width)}
    shapes |= {"columns.weight": (width, classes), "columns.bias": (classes,)}

    def scores(weights: Weights, rows: Array) -> Array:
        state = (
            weights["tokens"][jnp.pad(rows, ((0, 0), (0, 1)), constant_values=classes)]
            + weights["positions"]
        )
        return encoded(weights, state, projected(weights, 0, state), outputs=1)[:, 0]

    def objective(weights: Weights, rows: Array, wanted: Array) -> Array:
        return optax.softmax_cross_entropy_with_integer_labels(scores(weights, rows), wanted).mean()

    weights = initial_weights(shapes, generator)
    state = (weights, rule.init(weights))
    step = jax.jit(partial(_one_step, rule, objective))
    predict = jax.jit(scores)
    with backend_named("jax").full_precision():
        for batch in generator.integers(len(tokens), size=(steps, 2 * BATCH)):
            state = step(state, tokens[batch], labels[batch])
    return lambda rows: np.asarray(predict(state[0], rows).argmax(axis=1), dtype=np.int64)


class Trainer:
    def __init__(self, n: int, seed: int) -> None:
        self.n, self.seed, self.backend = n, seed, backend_named("jax")
        training, validation, _ = split_pairs(n)
        self._training = training.astype(np.int32)
        self._checked = training[:CHECKED_PAIRS], validation[:CHECKED_PAIRS]
        self._optimiser = optimiser(max(200 * n, 2 * STEPS_BETWEEN_CHECKS))
        self._step = jax.jit(jax.vmap(partial(_one_step, self._optimiser, partial(loss, n=n))))

    def start(self, index: int) -> Run:
        weights = initial_weights(
            types.weight_shapes(self.n), np.random.default_rng([self.seed, index])
        )
        return Run(
            index, 0, weights, list(map(np.asarray, jax.tree.leaves(self._optimiser.init(weights))))
        )

    def advance(self, runs: Sequence[Run], steps: int) -> list[Run]:
        """The runs after some more steps. They advance together, as one batched model."""
        layout = jax.tree.structure(self._optimiser.init(runs[0].weights))
        states = [(run.weights, jax.tree.unflatten(layout, run.optimiser)) for run in runs]
        generators = [np.random.default_rng([self.seed, run.index, run.steps, 1]) for run in runs]
        batches = np.stack([g.choice(self._training, (steps, BATCH)) for g in generators], axis=1)
        state = jax.tree.map(lambda *leaves: np.stack(leaves), *states)
        with self.backend.full_precision():
            for pairs in batches:
                state = self._step(state, pairs)
        on_host = jax.device_get(state)
        states = [jax.tree.map(itemgetter(at), on_host) for at in range(len(runs))]
        return [
            Run(run.index, run.steps + steps, weights, jax.tree.leaves(moments))
            for run, (weights, moments) in zip(runs, states, strict=True)
        ]

    def check(self, run: Run) -> int | None:
        """The validation errors, if positives and negatives of both fixed subsets reach 99.9%."""
        adder = Adder(Recogniser(self.n, run.weights), self.backend)
        errors = 0
        for pairs in self._checked:
            rejected = accepted = 0
            # In parts, since a run that is far from ready fails on the first.
            for part in np.array_split(pairs, -(-len(pairs) // (16 * adder.batch))):
                more = mistakes_on_hard_examples(
                    sums_of(adder.logits(part)), true_sums(part, self.n)
                )
                rejected, accepted = rejected + more[0], accepted + more[1]
                if not is_accurate(rejected, accepted, len(pairs), self.n):
                    return None
            errors = rejected + accepted
        return errors


def mistakes_on_hard_examples(predicted: Indices, true: Indices) -> tuple[int, int]:
    """True sums rejected, and one-bit flips accepted."""
    flips = np.bitwise_count(predicted ^ true)
    return int((flips > 0).sum()), int((flips == 1).sum())


def is_accurate(rejected: int, accepted: int, pairs: int, n: int) -> bool:
    return rejected * ONE_ERROR_IN <= pairs and accepted * ONE_ERROR_IN <= pairs * (n + 1)
