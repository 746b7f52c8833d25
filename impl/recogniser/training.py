"""Train recognisers with JAX, several at once, and accept them (appendices D.2.3 and D.2.4)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from exactcert.impl.recogniser import recipe
from exactcert.impl.recogniser.adder import (
    Adder,
    bits_of,
    encode,
    operands_of,
    split_pairs,
    sums_of,
    true_sums,
)
from exactcert.impl.recogniser.encoder import Weights
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import Array, backend_named
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types import recogniser as types
from exactcert.spec.types.recogniser import Recogniser

BATCH = 32
DECAY_STEPS_A_BIT = 200
STEPS_BETWEEN_CHECKS = 500
CHECKED_PAIRS = 20_000
ONE_ERROR_IN = 1000

BATCHES_BETWEEN_VERDICTS = 16
"""A check goes in parts, since a run that is far from ready fails on the first."""

MODELS_AT_ONCE_ON_A_GPU = 150
"""The paper's whole population."""


@dataclass(frozen=True, eq=False)
class Run:
    """One model's training so far. Its batches depend only on the seed, the index and the step."""

    index: int
    steps: int
    weights: recipe.Arrays
    optimiser: list[NDArray[Any]]


def loss(weights: Weights, pairs: Array, n: int) -> Array:
    """Cross-entropy of the column states, and of the verdicts on each true sum and its one-bit flips."""
    binary = optax.sigmoid_binary_cross_entropy
    classes = optax.softmax_cross_entropy_with_integer_labels
    predicted = encode(weights, bits_of(pairs, 2 * n))
    numbers = (*operands_of(pairs, n), true_sums(pairs, n))
    a, b, z = (bits_of(number, n + 1).astype(int) for number in numbers)
    carries_in = a ^ b ^ z
    column_sums = a + b + carries_in
    states = (
        binary(predicted[..., types.SUM_BIT], z)
        + binary(predicted[..., types.CARRY], column_sums // 2)
        + classes(predicted[..., types.OPERAND_SUM], a + b)
        + classes(predicted[..., types.COLUMN_SUM], column_sums)
    )
    # The verifier's logit is that of the bit which agrees least with the proposed sum.
    agreement = (2 * z - 1) * predicted[..., types.SUM_BIT]
    flipped = agreement[:, None, :] * (1 - 2 * jnp.eye(n + 1))
    positives = binary(agreement.min(axis=-1), 1).mean()
    negatives = binary(flipped.min(axis=-1), 0).mean()
    return states.mean() + (positives + negatives) / 2


def next_check(steps: int) -> int:
    """The first step after this one at which a run is checked."""
    return (steps // STEPS_BETWEEN_CHECKS + 1) * STEPS_BETWEEN_CHECKS


def models_at_once(models: int) -> int:
    """How many of them should train as one batched model."""
    return 1 if backend_named("jax").is_cpu else min(models, MODELS_AT_ONCE_ON_A_GPU)


class Trainer:
    """Trains up to `at_once` runs as one batched model. Making one takes seconds, to compile it."""

    def __init__(self, n: int, seed: int, at_once: int = 1) -> None:
        self.n = n
        self.seed = seed
        self.at_once = at_once
        self.backend = backend_named("jax")
        split = split_pairs(n)
        self._training = split.training.astype(np.int32)
        self._checked = split.training[:CHECKED_PAIRS], split.validation[:CHECKED_PAIRS]
        rule = recipe.optimiser(max(DECAY_STEPS_A_BIT * n, 2 * STEPS_BETWEEN_CHECKS))
        step = jax.jit(jax.vmap(partial(recipe.one_step, rule, partial(loss, n=n))))
        with self.backend.full_precision():
            moments = jax.device_get(rule.init(self._initial_weights(0)))
            self._first_moments, self._layout = jax.tree.flatten(moments)
            # Compiled for one shape, so it cannot be compiled again as runs finish.
            state = self._stacked([self.start(0)] * at_once)
            pairs = np.zeros((at_once, BATCH), dtype=np.int32)
            self._step = step.lower(state, pairs).compile(recipe.DETERMINISTIC)

    def start(self, index: int) -> Run:
        """The run of this index before its first step."""
        return Run(index, 0, self._initial_weights(index), self._first_moments)

    def advance(self, runs: Sequence[Run], until: int, deadline: Deadline) -> list[Run]:
        """Runs that stand at one step, moved on to the step `until` or as far as the deadline allows."""
        filled = [*runs, *[runs[0]] * (self.at_once - len(runs))]
        batches = np.stack([self._batches(run, until) for run in filled], axis=1)
        state, steps = self._stacked(filled), runs[0].steps
        with self.backend.full_precision():
            for pairs in batches:
                if deadline.expired:
                    break
                earlier, state = state, self._step(state, pairs)
                steps += 1
                # JAX would queue steps ahead, all of which a stop would have to wait for.
                jax.block_until_ready(jax.tree.leaves(earlier)[0])  # type: ignore[no-untyped-call]
        on_host = jax.device_get(state)
        advanced = []
        for place, run in enumerate(runs):
            weights, moments = jax.tree.map(itemgetter(place), on_host)
            advanced.append(Run(run.index, steps, weights, jax.tree.leaves(moments)))
        return advanced

    def check(self, run: Run, deadline: Deadline) -> int | None:
        """The validation errors, if positives and negatives of both fixed subsets reach 99.9%."""
        adder = Adder(Recogniser(self.n, run.weights), self.backend)
        training, validation = self._checked
        if self._errors_if_accurate(adder, training, deadline) is None:
            return None
        return self._errors_if_accurate(adder, validation, deadline)

    def _errors_if_accurate(self, adder: Adder, pairs: Indices, deadline: Deadline) -> int | None:
        rejected = accepted = 0
        parts = math.ceil(len(pairs) / (BATCHES_BETWEEN_VERDICTS * adder.batch))
        for part in np.array_split(pairs, parts):
            deadline.check()
            wrong_bits = np.bitwise_count(sums_of(adder.logits(part)) ^ true_sums(part, self.n))
            # Any wrong bit rejects the true sum, and a single one accepts a hard negative.
            rejected += int((wrong_bits > 0).sum())
            accepted += int((wrong_bits == 1).sum())
            if not is_accurate(rejected, accepted, len(pairs), self.n):
                return None
        return rejected + accepted

    def _initial_weights(self, index: int) -> recipe.Arrays:
        generator = np.random.default_rng([self.seed, index])
        return recipe.initial_weights(types.weight_shapes(self.n), generator)

    def _stacked(self, runs: Sequence[Run]) -> Any:
        states = [(run.weights, jax.tree.unflatten(self._layout, run.optimiser)) for run in runs]
        return jax.tree.map(lambda *leaves: np.stack(leaves), *states)

    def _batches(self, run: Run, until: int) -> NDArray[np.int32]:
        """They are drawn from one check to the next, so that stopping in between changes none."""
        first = run.steps - run.steps % STEPS_BETWEEN_CHECKS
        rounds = [np.empty((0, BATCH), dtype=np.int32)]
        for start in range(first, until, STEPS_BETWEEN_CHECKS):
            # The last 1 keeps this stream apart from that of the first weights.
            generator = np.random.default_rng([self.seed, run.index, start, 1])
            rounds.append(generator.choice(self._training, (STEPS_BETWEEN_CHECKS, BATCH)))
        return np.concatenate(rounds)[run.steps - first : until - first]


def is_accurate(rejected: int, accepted: int, pairs: int, n: int) -> bool:
    """Whether the true sums, and the n + 1 one-bit flips of each, both reach 99.9%."""
    positives, negatives = pairs, pairs * (n + 1)
    return rejected * ONE_ERROR_IN <= positives and accepted * ONE_ERROR_IN <= negatives
