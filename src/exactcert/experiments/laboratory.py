"""The models of the depth-ceiling laboratory, each trained and then measured.

The chapter gives widths and amounts of data, but no rates, epochs or seeds. Ours were fixed before
any run: see `PROTOCOLS` and `impl.ceiling.networks`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactcert.experiments.cliffs import Cliff, cliff, instances
from exactcert.impl.ceiling import networks
from exactcert.impl.ceiling.composition import TASKS
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import optional
from exactcert.spec.ceiling.cliffs import TRAINED_LENGTHS


@dataclass(frozen=True)
class Protocol:
    """How a task's networks are trained: their width, rows of each length, and passes over them."""

    title: str
    width: int
    per_length: int
    epochs: int


PROTOCOLS = {
    "parity": Protocol("PARITY", width=32, per_length=600, epochs=150),
    "s3": Protocol("S₃", width=40, per_length=2000, epochs=60),
    "s5": Protocol("S₅", width=40, per_length=2000, epochs=60),
}
ENCODER_STEPS, ONE_STEP_EPOCHS = 1500, 3000


def training_set(task: str, seed: int) -> tuple[Indices, Indices]:
    """The rows and labels on which every model of this task and seed is trained."""
    return instances(task, TRAINED_LENGTHS, PROTOCOLS[task].per_length, seed=seed)


def network_cliff(task: str, depth: int, width: int, seed: int) -> Cliff:
    """The cliff of a tanh network with this many hidden layers."""
    rows, labels = training_set(task, seed)
    classes = TASKS[task].classes
    encode = partial(networks.features, alphabet=classes)
    generator = np.random.default_rng([seed, depth])
    sizes = [width] * depth + [classes]
    layers = networks.trained(encode(rows), labels, sizes, PROTOCOLS[task].epochs, generator)
    return cliff(lambda x: networks.predictions(layers, encode(x)), task, seed=seed)


def encoder_cliff(task: str, seed: int) -> Cliff:
    """The cliff of the recogniser's Transformer encoder, trained on the task."""
    optional("optax", "train")
    from exactcert.impl.recogniser.recipe import trained_classifier

    rows, labels = training_set(task, seed)
    predict = trained_classifier(rows, labels, TASKS[task].classes, ENCODER_STEPS, seed)
    return cliff(predict, task, seed=seed)


def serial_model(task: str, seed: int) -> Callable[[Indices], Indices]:
    """A network of depth 1 that learns one multiplication, applied once for each factor."""
    rules = TASKS[task]
    pairs = np.array(list(np.ndindex(rules.table.shape)))
    encode = partial(networks.features, alphabet=rules.classes)
    sizes = [PROTOCOLS[task].width, rules.classes]
    layers = networks.trained(
        encode(pairs), rules.table.ravel(), sizes, ONE_STEP_EPOCHS, np.random.default_rng(seed)
    )

    def predict(rows: Indices) -> Indices:
        state = rows[:, 0]
        for factor in rows.T[1:]:
            state = networks.predictions(layers, encode(np.column_stack([state, factor])))
        return state

    return predict
