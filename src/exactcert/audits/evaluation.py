"""Run a function on some inputs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from exactcert.audits.choice import require_fit
from exactcert.domains.parsing import Example, given_rows
from exactcert.formats.bits import as_text, parse_inputs
from exactcert.impl.audit.domains import Rows, as_rows, default_batch_size
from exactcert.impl.runtime.backends import NUMPY
from exactcert.models.batched import batched
from exactcert.models.black_boxes import Decision
from exactcert.models.loading import FunctionLike, load_function, shape_of
from exactcert.spec.types.precision import FloatFormat


@dataclass(frozen=True)
class Evaluation:
    outputs: list[str]


def evaluate(
    function: FunctionLike,
    inputs: Iterable[Example] | str | Rows,
    *,
    threshold: float | None = None,
    argmax: bool = False,
    fmt: FloatFormat | str = "e4m3",
    seed: int = 0,
) -> Evaluation:
    """The labels on each input, a digit a place or with commas between them.

    An input is written in the same way, or is a row of numbers, as a counterexample may be.
    """
    model = load_function(function, fmt, seed)
    given = [inputs] if isinstance(inputs, str) else list(inputs)
    if not given:
        return Evaluation([])
    if isinstance(given[0], str):
        texts = ((f"input {at}", str(text)) for at, text in enumerate(given, 1))
        rows = parse_inputs(texts, *shape_of(model))
    else:
        rows = require_fit(given_rows(given), {"model": model}).table
    answer = batched(model, "the model", NUMPY, Decision(threshold, argmax))
    step = default_batch_size(rows.shape[1])
    labels = [answer(as_rows(rows[at : at + step])).labels for at in range(0, len(rows), step)]
    return Evaluation([_as_text(row) for part in labels for row in part.tolist()])


def _as_text(labels: list[Any]) -> str:
    return ",".join(labels) if labels and isinstance(labels[0], str) else as_text(labels)
