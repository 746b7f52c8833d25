"""Run a function on some inputs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from exactcert.domains.loading import as_domain
from exactcert.domains.protocols import Domain
from exactcert.domains.rows import GivenRows
from exactcert.formats.bits import as_text, parse_inputs
from exactcert.formats.precision import FormatLike
from exactcert.impl.audit.decisions import Decision
from exactcert.impl.audit.grids import Rows
from exactcert.impl.audit.loop import Example
from exactcert.models.loading import FunctionLike, as_model
from exactcert.models.running import require_fit, side_of
from exactcert.results import Result


@dataclass(frozen=True)
class Evaluation(Result):
    """The labels of each input, as text."""

    outputs: list[str]

    def lines(self) -> Iterator[str]:
        """A line an input."""
        return iter(self.outputs)


def evaluate(
    function: FunctionLike,
    inputs: Iterable[Example] | str | Rows,
    *,
    threshold: float | None = None,
    argmax: bool = False,
    fmt: FormatLike = "e4m3",
    seed: int = 0,
) -> Evaluation:
    """The labels on each input, a digit a place or with commas between them.

    An input is written in the same way, or is a row of numbers, as a counterexample may be.
    """
    model, decision = as_model(function, fmt, seed), Decision(threshold, argmax)
    shape = model.signature.shape
    given = [inputs] if isinstance(inputs, str) else list(inputs)
    if not given:
        return Evaluation([])
    if isinstance(given[0], str):
        texts = ((f"input {at}", str(text)) for at, text in enumerate(given, 1))
        domain: Domain = GivenRows(parse_inputs(texts, shape.width, shape.alphabet))
    else:
        domain = as_domain(given, shape)
        require_fit(model, "the model", domain)
    side = side_of(model, "the model")

    def labelled() -> list[str]:
        outputs: list[str] = []
        for start in range(0, domain.size, domain.batch_size):
            batch = domain.batch(start, min(start + domain.batch_size, domain.size))
            labels = side.labels(batch, decision).reshape(len(batch), -1)
            outputs += map(_as_text, labels.tolist())
        return outputs

    outputs = labelled()
    # Batches that came before the one that showed that they matter cannot be trusted.
    must_start_again = side.runs_alone and domain.size > domain.batch_size
    return Evaluation(labelled() if must_start_again else outputs)


def _as_text(labels: list[Any]) -> str:
    return ",".join(labels) if labels and isinstance(labels[0], str) else as_text(labels)
