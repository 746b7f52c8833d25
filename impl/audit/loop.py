"""The one audit loop: two batched functions, compared on a range of points."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.audit.domains import Domain, Rows, Sample
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.spec.types.errors import InputError

MOST_EXAMPLES = 10

Row = list[Any]


@dataclass(frozen=True, eq=False)
class Answers:
    labels: NDArray[Any]
    """A row for each input."""
    dtype: str
    device: str = "cpu"
    margins: NDArray[np.float64] | None = None
    """How far each input's scores are from giving another label."""
    is_close: NDArray[np.bool_] | None = None
    """Where other hardware might round the other way."""
    ignored: NDArray[np.bool_] | None = None


Batched = Callable[[Rows], Answers]


@dataclass(frozen=True, eq=False)
class Findings:
    """What some points showed. Merging is associative, so any split gives the same total."""

    counts: dict[str, int] = field(default_factory=dict)
    counterexamples: list[Row] = field(default_factory=list)
    close_calls: list[Row] = field(default_factory=list)
    least_margin: tuple[float, Row] | None = None
    dtype: str | None = None
    device: str | None = None


def merged(parts: Sequence[Findings]) -> Findings:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(part.counts)
    margins = [part.least_margin for part in parts if part.least_margin]
    return Findings(
        dict(counts),
        [row for part in parts for row in part.counterexamples][:MOST_EXAMPLES],
        [row for part in parts for row in part.close_calls][:MOST_EXAMPLES],
        min(margins, key=lambda margin: margin[0], default=None),
        next((part.dtype for part in parts if part.dtype), None),
        next((part.device for part in reversed(parts) if part.device), None),
    )


def disagreements(given: Answers, wanted: Answers, rows: Rows) -> NDArray[np.bool_]:
    kinds = {answers.labels.dtype.kind == "U" for answers in (given, wanted)}
    if given.labels.shape != wanted.labels.shape or len(kinds) > 1:
        raise InputError(
            f"on input {rows[0].tolist()} the model gives {given.labels[0, :8].tolist()} "
            f"and the target {wanted.labels[0, :8].tolist()}, which differ in shape or type"
        )
    differs = given.labels != wanted.labels
    if wanted.ignored is not None:
        differs &= ~wanted.ignored
    return np.asarray(differs[:, 0] if differs.shape[1] == 1 else differs.any(axis=1))


def batches(
    model: Batched, target: Batched, points: Domain | Sample, start: int, stop: int, size: int
) -> Iterator[tuple[Findings, Indices]]:
    """For each batch of the range, its findings and the points on which the model errs."""
    for first in range(start, stop, size):
        rows = points.rows(first, min(first + size, stop))
        given, wanted = model(rows), target(rows)
        wrong = np.flatnonzero(disagreements(given, wanted, rows))
        counts = {"checked": len(rows), "errors": len(wrong)}
        if _is_binary(given.labels) and _is_binary(wanted.labels):
            counts |= {"binary": len(rows), "false_accepts": int(given.labels[wrong].sum())}
        close = indices(()) if given.is_close is None else np.flatnonzero(given.is_close)
        least = None
        if given.margins is not None and np.isfinite(given.margins[at := given.margins.argmin()]):
            least = float(given.margins[at]), rows[at].tolist()
        examples = (rows[some[:MOST_EXAMPLES]].tolist() for some in (wrong, close))
        counts["close_calls"] = len(close)
        yield (
            Findings(counts, next(examples), next(examples), least, given.dtype, given.device),
            first + wrong,
        )


def _is_binary(labels: NDArray[Any]) -> bool:
    if labels.shape[1] != 1 or labels.dtype.kind == "U":
        return False
    return labels.dtype == bool or bool(labels.min() >= 0 and labels.max() <= 1)
