"""Every kind of model as a batched function: rows of inputs in, rows of labels out."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.api.functions import Function, FunctionLike, load_function, shape_of
from exactcert.formats.bits import parse_inputs
from exactcert.formats.external import OnnxModel
from exactcert.impl import addition
from exactcert.impl.attention import Forward
from exactcert.impl.audit import Answers, Batched
from exactcert.impl.backends import NUMPY, Backend, to_numpy
from exactcert.impl.circuits import compiled
from exactcert.impl.domains import Rows
from exactcert.impl.recogniser import Adder
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat
from exactcert.spec.types.recogniser import Recogniser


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


@dataclass(frozen=True)
class Evaluation:
    outputs: list[str]


def evaluate(
    function: FunctionLike,
    inputs: Iterable[str] | str,
    *,
    threshold: float | None = None,
    argmax: bool = False,
    fmt: FloatFormat | str = "e4m3",
    seed: int = 0,
) -> Evaluation:
    """The labels on each input. Both are a digit a place, or numbers with commas between them."""
    model = load_function(function, fmt, seed)
    texts = enumerate([inputs] if isinstance(inputs, str) else inputs, 1)
    rows = parse_inputs(((f"input {at}", text) for at, text in texts), *shape_of(model))
    labels = batched(model, "the model", NUMPY, Decision(threshold, argmax))(rows).labels
    words = (labels if labels.dtype.kind == "U" else labels.astype(np.int64)).astype(str).tolist()
    return Evaluation(
        [("," if max(map(len, row), default=0) > 1 else "").join(row) for row in words]
    )


def batched(function: Function, role: str, backend: Backend, decision: Decision) -> Batched:
    if isinstance(function, Circuit):
        program, count = compiled(function), len(function.outputs)

        def simulate(rows: Rows) -> Answers:
            values = program.evaluate(rows)
            return Answers(
                values[:, :count],
                "bool",
                ignored=values[:, count:] if function.dont_cares else None,
            )

        return simulate
    if isinstance(function, Transformer):
        forward = Forward(function, backend)

        def classify(rows: Rows) -> Answers:
            logits = forward.logits(rows)
            return Answers(
                logits[:, None] >= 0, str(function.format), str(backend.device), np.abs(logits)
            )

        return classify
    if isinstance(function, Recogniser):
        return partial(addition.verdicts, Adder(function, backend))
    return lambda rows: _decided(*raw_outputs(function, role, backend, rows), decision, role, rows)


def raw_outputs(
    function: Callable[[Any], Any], role: str, backend: Backend, rows: Rows
) -> tuple[NDArray[Any], str, str]:
    """A user's model's outputs, with their dtype and device. A fault names an input that causes it."""

    def call(part: Rows) -> tuple[NDArray[Any], str, str]:
        # A copy, since a callable may work in place.
        given = part if isinstance(function, OnnxModel) else backend.array(part.copy())
        with backend.full_precision():
            returned = function(given)
        outputs = to_numpy(returned)
        dtype = str(getattr(returned, "dtype", outputs.dtype)).removeprefix("torch.")
        return outputs, dtype, str(getattr(returned, "device", "cpu"))

    try:
        outputs, dtype, device = call(rows)
    except (Exception, SystemExit) as error:
        culprit = _smallest_failing(call, rows)
        place = (
            f"input {_shown(culprit[0])}"
            if len(culprit) == 1
            else f"{len(culprit)} inputs from {_shown(culprit[0])}"
        )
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


def _smallest_failing(call: Callable[[Rows], object], rows: Rows) -> Rows:
    for half in np.array_split(rows, 2) if len(rows) > 1 else ():
        try:
            call(half)
        except (Exception, SystemExit):
            return _smallest_failing(call, half)
    return rows


def _decided(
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
        labels, margins, scale = gaps >= 0, np.abs(gaps), np.float64(decision.threshold)
    # Half the digits of the model's own type: another order of summation can move a score that far.
    epsilon = {"bfloat16": 2.0**-7}.get(
        dtype, np.finfo(outputs.dtype).eps if outputs.dtype.kind == "f" else 0
    )
    is_close = np.isfinite(margins) & (margins < np.sqrt(epsilon) * np.maximum(1, np.abs(scale)))
    labels, margins, is_close = (x.reshape(len(rows), -1) for x in (labels, margins, is_close))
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
    return (
        "".join(map(str, row.astype(int)))
        if np.isin(row, (0, 1)).all()
        else ",".join(map(str, row))
    )
