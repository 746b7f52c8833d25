"""Where does a model fall off a task as its instances grow longer?"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactcert.impl.ceiling.composition import TASKS, Task
from exactcert.impl.runtime.arrays import Indices
from exactcert.models.running import labeller
from exactcert.spec.ceiling import cliffs as spec
from exactcert.spec.types.errors import InputError

TRAINING, TESTING = 0, 1
"""Two streams of random numbers, so that one seed gives independent rows for each use."""

TESTS_A_LENGTH = 400


@dataclass(frozen=True)
class Cliff:
    """A model's accuracy at each length, and where it gives way."""

    position: int
    """The last length up to which accuracy stays at least halfway from chance to perfect."""
    tail_mean: float | None
    """The mean accuracy past the horizon, if any length is."""
    accuracy: dict[int, float]
    chance: float


def instances(
    task: str,
    lengths: Iterable[int] = spec.TRAINED_LENGTHS,
    count: int = 600,
    *,
    slots: int = spec.SLOTS,
    seed: int = 0,
    stream: int = TRAINING,
) -> tuple[Indices, Indices]:
    """`count` rows of each length for `parity`, `s3` or `s5`, and their labels. 0 is the padding."""
    rules, lengths = _task(task), list(lengths)
    _require_sizes(lengths, count, slots)
    parts = []
    for length in lengths:
        generator = np.random.default_rng([seed, stream, length])
        parts.append(rules.instances(length, count, slots, generator))
    rows = np.concatenate(parts)
    return rows, rules.products(rows)


def cliff(
    predict: Callable[[Any], Any],
    task: str,
    *,
    lengths: Iterable[int] = spec.TESTED_LENGTHS,
    count: int = TESTS_A_LENGTH,
    slots: int = spec.SLOTS,
    horizon: int = spec.TRAINED_LENGTHS[-1],
    threshold: float | None = None,
    argmax: bool = False,
    seed: int = 0,
) -> Cliff:
    """Accuracy on fresh instances of each length. `predict` is a callable, as for `audit`."""
    model = labeller(predict, threshold=threshold, argmax=argmax)
    classes, lengths = _task(task).classes, list(lengths)
    _require_sizes(lengths, count, slots)
    accuracy = {}
    for length in lengths:
        rows, labels = instances(task, [length], count, slots=slots, seed=seed, stream=TESTING)
        given = model(rows)
        if given.shape[1] != 1:
            raise InputError(f"the model gave {given.shape[1]} labels for each row, not one")
        accuracy[length] = Fraction(int((given[:, 0] == labels).sum()), count)
    tail = float(spec.tail_mean(accuracy, horizon)) if max(accuracy) > horizon else None
    return Cliff(
        position=spec.cliff_position(accuracy, classes),
        tail_mean=tail,
        accuracy={length: float(share) for length, share in accuracy.items()},
        chance=1 / classes,
    )


def _require_sizes(lengths: list[int], count: int, slots: int) -> None:
    if count < 1:
        raise InputError(f"`count` is at least 1, not {count}")
    if not lengths or not all(1 <= length <= slots for length in lengths):
        raise InputError(f"give `lengths` from 1 to {slots}, the number of `slots`")


def _task(name: str) -> Task:
    if name.lower() not in TASKS:
        raise InputError(f"`task` is one of {', '.join(TASKS)}, not {name!r}")
    return TASKS[name.lower()]
