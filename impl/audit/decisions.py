"""From a model's outputs to labels, and whether two labels agree. No step loses a digit."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.audit.batches import Batch, Outputs
from exactcert.impl.runtime.arrays import Floats
from exactcert.spec.types.errors import InputError

Flags = NDArray[np.bool_]

_EPSILONS = {"bfloat16": 2.0**-7, "float8": 2.0**-2}
"""Of the types that reach us widened to float32."""


@dataclass(frozen=True)
class Decision:
    """How scores become labels. With neither rule, the outputs are the labels."""

    threshold: float | None = None
    argmax: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None and self.argmax:
            raise InputError("give `threshold` or `argmax`, not both")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"`threshold` must be finite, not {self.threshold}")

    def __bool__(self) -> bool:
        return self.argmax or self.threshold is not None


@dataclass(frozen=True)
class Tolerance:
    """Two numbers agree if |given − wanted| ≤ atol + rtol·|wanted|, as in `numpy.isclose`."""

    atol: float
    rtol: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value < math.inf:
                raise InputError(f"`{name}` must be finite, and 0 or more, not {value}")

    def excess(self, given: NDArray[Any], wanted: NDArray[Any]) -> Floats:
        """By how much each pair is too far apart; at most 0 where it agrees."""
        a, b = _as_floats(given), _as_floats(wanted)
        with np.errstate(invalid="ignore"):
            excess = np.abs(a - b) - (self.atol + self.rtol * np.abs(b))
        is_infinite = np.isinf(a) | np.isinf(b)
        return np.where(is_infinite, np.where(a == b, -np.inf, np.inf), excess)


@dataclass(frozen=True, eq=False)
class Answers:
    """The labels of a batch, and how sure they are."""

    labels: NDArray[Any]
    """An entry along the first axis for each input."""
    margins: Floats | None = None
    """How far each input's scores are from giving another label."""
    is_close: Flags | None = None
    """Where other hardware, or another batch, might round the other way."""


def rounding_noise(outputs: Outputs) -> float:
    """Half the digits of the model's own type: another order of summation can move a score so far."""
    if outputs.values.dtype.kind != "f":
        return 0.0
    narrow = _EPSILONS.get(outputs.dtype.partition("_")[0])
    return math.sqrt(narrow or np.finfo(outputs.values.dtype).eps)


def are_bits(values: NDArray[Any]) -> bool:
    """Whether every value is 0 or 1."""
    if values.dtype.kind == "f":
        return bool(((values == 0) | (values == 1)).all())
    if values.dtype.kind in "iu":
        return bool(values.min() >= 0 and values.max() <= 1)
    return values.dtype.kind == "b"


def any_in_row(flags: Flags) -> Flags:
    """For each input, whether any of its flags is set."""
    rows = flags.reshape(len(flags), -1)
    # NumPy is slow to reduce along an axis of length 1.
    return rows[:, 0] if rows.shape[1] == 1 else np.asarray(rows.any(axis=1))


def least_in_row(numbers: Floats) -> Floats:
    """For each input, the least of its numbers."""
    rows = numbers.reshape(len(numbers), -1)
    return rows[:, 0] if rows.shape[1] == 1 else rows.min(axis=1)


def as_labels(outputs: Outputs, role: str, batch: Batch) -> Answers:
    """Outputs that must be labels already."""
    values = outputs.values
    if values.dtype.kind == "f" and not are_bits(values):
        is_score = (values != 0) & (values != 1)
        place = batch.shown(int(any_in_row(is_score).argmax()))
        raise InputError(
            f"{role} gave {values[is_score][0]} on input {place}; floats other than 0 and 1 need "
            "`threshold` or `argmax`, or a tolerance in `atol` or `rtol`"
        )
    return Answers(values, outputs.margins)


def decided(outputs: Outputs, decision: Decision, role: str, batch: Batch) -> Answers:
    """The labels that the decision gives to these scores."""
    scores = outputs.values
    has_classes = scores.ndim > 1 and scores.shape[-1] > 1
    if scores.dtype.kind == "U" or (decision.argmax and not has_classes):
        raise InputError(f"{role} gave {scores[0]} on input {batch.shown(0)}, not a row of scores")
    if decision.threshold is None:
        labels, margins, scale = _best_classes(scores)
    else:
        labels, margins = _against_threshold(scores, decision.threshold)
        scale = np.array(abs(float(decision.threshold)))
    is_close = margins < rounding_noise(outputs) * np.maximum(1, scale)
    return Answers(labels, least_in_row(margins), any_in_row(is_close))


def _against_threshold(scores: NDArray[Any], threshold: float) -> tuple[Flags, Floats]:
    gaps = scores.astype(np.result_type(scores, np.float64)) - threshold
    # Past 2^53 only integers can be compared with integers.
    labels = scores >= math.ceil(threshold) if scores.dtype.kind in "iu" else gaps >= 0
    return labels, np.abs(gaps).astype(np.float64, copy=False)


def _best_classes(scores: NDArray[Any]) -> tuple[NDArray[Any], Floats, Floats]:
    """The first best class, its lead over the next, and the size of its score."""
    shape = scores.shape[:-1]
    rows = scores.reshape(-1, scores.shape[-1])
    places = np.arange(len(rows))
    labels = rows.argmax(axis=1)
    others = rows.astype(np.result_type(rows, np.float32))
    best = others[places, labels].astype(np.float64)
    others[places, labels] = -np.inf
    second = others[places, others.argmax(axis=1)]
    leads = np.subtract(best, second, out=np.zeros_like(best), where=best != second)
    sizes = np.where(np.isfinite(best), np.abs(best), 1)
    return labels.reshape(shape), leads.reshape(shape), sizes.reshape(shape)


def _as_floats(values: NDArray[Any]) -> Floats:
    if values.dtype.kind == "U":
        raise InputError("`atol` and `rtol` are for numbers, and these outputs are text")
    if values.dtype.kind in "iu" and max(int(values.max()), -int(values.min())) > 2**53:
        raise InputError("integers past 2^53 cannot be compared within `atol` or `rtol`")
    return values.astype(np.result_type(values, np.float64))
