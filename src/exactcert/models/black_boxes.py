"""Call a user's model, and turn what it gives into labels. A fault never counts as correct."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.bits import as_text
from exactcert.impl.audit.domains import Rows
from exactcert.impl.audit.loop import Answers
from exactcert.impl.runtime.backends import Backend, to_numpy
from exactcert.models.onnx import OnnxModel
from exactcert.models.python import PythonFunction
from exactcert.spec.types.errors import InputError

BFLOAT16_EPSILON = 2.0**-7


@dataclass(frozen=True)
class Decision:
    """How a user's model's scores become labels. With neither, its outputs are the labels."""

    threshold: float | None = None
    argmax: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None and (self.argmax or not math.isfinite(self.threshold)):
            raise InputError("give a finite --threshold or --argmax, not both")

    def suits(self, outputs: NDArray[Any]) -> bool:
        """Whether these look like scores for this decision, rather than labels."""
        if self.argmax:
            return outputs.ndim > 1 and outputs.shape[-1] > 1
        return outputs.dtype.kind == "f" and not np.isin(outputs, (0, 1)).all()


def raw_outputs(
    function: Callable[[Any], Any], role: str, backend: Backend, rows: Rows
) -> tuple[NDArray[Any], str, str]:
    """A user's model's outputs, with their dtype and device. A fault names an input that causes it."""

    def call(part: Rows) -> tuple[NDArray[Any], str, str]:
        returned = _called(function, backend, part)
        outputs = to_numpy(returned)
        dtype = str(getattr(returned, "dtype", outputs.dtype)).removeprefix("torch.")
        return outputs, dtype, str(getattr(returned, "device", "cpu"))

    try:
        outputs, dtype, device = call(rows)
    except (Exception, SystemExit) as error:
        culprit = _smallest_failing(call, rows)
        which = "input" if len(culprit) == 1 else f"{len(culprit)} inputs from"
        place = f"{which} {_shown(culprit[0])}"
        raise InputError(f"{role} raised {type(error).__name__} on {place}: {error}") from error
    if outputs.dtype.kind == "V":  # NumPy knows bfloat16 and its kin only through an extension.
        outputs = outputs.astype(np.float32)
    if outputs.shape[:1] != (len(rows),) or not outputs.size or outputs.dtype.kind not in "biufU":
        raise InputError(
            f"{role} gave {outputs.dtype} of shape {outputs.shape} for {len(rows)} inputs from "
            f"{_shown(rows[0])}; it must give a label, or a row of them, for each"
        )
    if outputs.dtype.kind == "f" and np.isnan(outputs).any():
        raise InputError(f"{role} gave NaN on input {_first(rows, np.isnan(outputs))}")
    return outputs, dtype, device


def _called(function: Callable[[Any], Any], backend: Backend, rows: Rows) -> Any:
    if isinstance(function, OnnxModel):
        return function(rows)
    inner = function.function if isinstance(function, PythonFunction) else function
    if (torch := sys.modules.get("torch")) and isinstance(inner, torch.nn.Module):
        device = next((parameter.device for parameter in inner.parameters()), None)
        with torch.no_grad(), _in_evaluation_mode(inner):
            return function(torch.tensor(rows, device=device))
    with backend.full_precision():
        return function(backend.array(rows.copy()))  # A copy, since it may work in place.


@contextmanager
def _in_evaluation_mode(module: Any) -> Iterator[None]:
    """In training mode, dropout would change the answers and batch norm the model itself."""
    modes = {part: part.training for part in module.modules()}
    try:
        module.eval()
        yield
    finally:
        for part, was_training in modes.items():
            part.training = was_training


def _smallest_failing(call: Callable[[Rows], object], rows: Rows) -> Rows:
    for half in np.array_split(rows, 2) if len(rows) > 1 else ():
        try:
            call(half)
        except (Exception, SystemExit):
            return _smallest_failing(call, half)
    return rows


def decided(
    outputs: NDArray[Any], dtype: str, device: str, decision: Decision, role: str, rows: Rows
) -> Answers:
    if decision == Decision():
        if outputs.dtype.kind == "f" and (is_score := (outputs != 0) & (outputs != 1)).any():
            raise InputError(
                f"{role} gave {outputs[is_score][0]} on input {_first(rows, is_score)}; "
                "floats other than 0 and 1 need --threshold or --argmax"
            )
        return Answers(outputs.reshape(len(rows), -1), dtype, device)
    if outputs.dtype.kind == "U" or (decision.argmax and not decision.suits(outputs)):
        raise InputError(
            f"{role} gave {outputs[0]} on input {_shown(rows[0])}, not a row of scores"
        )
    if decision.threshold is None:
        labels, margins, scale = _best_two(outputs)
    else:
        gaps = outputs.astype(np.float64) - decision.threshold
        labels = gaps >= 0
        margins = np.abs(gaps)
        scale = np.float64(decision.threshold)
    # Half the digits of the model's own type: another order of summation can move a score that far.
    epsilon = np.finfo(outputs.dtype).eps if outputs.dtype.kind == "f" else 0
    epsilon = BFLOAT16_EPSILON if dtype == "bfloat16" else epsilon
    is_close = np.isfinite(margins) & (margins < np.sqrt(epsilon) * np.maximum(1, np.abs(scale)))
    labels, margins, is_close = (x.reshape(len(rows), -1) for x in (labels, margins, is_close))
    if margins.shape[1] == 1:  # NumPy is slow to reduce along so short an axis.
        return Answers(labels, dtype, device, margins[:, 0], is_close[:, 0])
    return Answers(labels, dtype, device, margins.min(axis=1), is_close.max(axis=1))


def _best_two(outputs: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], Any]:
    """The first best class, its lead over the next, and its score."""
    scores = outputs.astype(np.result_type(outputs.dtype, np.float32)).reshape(
        -1, outputs.shape[-1]
    )
    places, labels = np.arange(len(scores)), scores.argmax(axis=1)
    best = scores[places, labels].astype(np.float64)
    scores[places, labels] = -np.inf
    second = scores[places, scores.argmax(axis=1)]
    return labels, np.subtract(best, second, out=np.zeros_like(best), where=best != second), best


def _first(rows: Rows, flags: NDArray[np.bool_]) -> str:
    return _shown(rows[flags.reshape(len(rows), -1).any(axis=1).argmax()])


def _shown(row: Rows) -> str:
    return as_text(row) if np.isin(row, (0, 1)).all() else ",".join(map(str, row))
