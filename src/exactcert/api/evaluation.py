"""Run a function on some inputs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from exactcert.api.batched import batched
from exactcert.api.black_boxes import Decision
from exactcert.api.functions import FunctionLike, load_function, shape_of
from exactcert.formats.bits import parse_inputs
from exactcert.impl.backends import NUMPY
from exactcert.spec.types.precision import FloatFormat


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
