"""The one audit loop: a comparison, on a range of numbered points."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.comparison import MODEL, TARGET, Comparison, Outcome
from exactcert.impl.audit.decisions import are_bits
from exactcert.impl.audit.digests import labels_digest
from exactcert.impl.audit.sides import scattered
from exactcert.impl.runtime.arrays import Indices

MOST_EXAMPLES = 10

Example = str | int | list[Any]
"""What a result calls an input: a bit string, a list of numbers, or its number in a dataset."""


class Points(Protocol):
    """Numbered inputs."""

    @property
    def size(self) -> int:
        """How many there are."""

    def batch(self, start: int, stop: int) -> Batch:
        """Those from `start` up to `stop`."""

    def examples(self, batch: Batch) -> list[Example]:
        """What a result calls each input of the batch."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What some points showed. Merging is associative, so any split gives the same total."""

    counts: dict[str, int] = field(default_factory=dict)
    close_calls: list[Example] = field(default_factory=list)
    least_margin: tuple[float, Example] | None = None
    dtype: str | None = None
    device: str | None = None


def merged(parts: Sequence[Findings]) -> Findings:
    """The findings of all the parts, which come in the order of their points."""
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(part.counts)
    margins = [part.least_margin for part in parts if part.least_margin]
    return Findings(
        counts=dict(counts),
        close_calls=[example for part in parts for example in part.close_calls][:MOST_EXAMPLES],
        least_margin=min(margins, key=lambda margin: margin[0], default=None),
        dtype=next((part.dtype for part in parts if part.dtype), None),
        device=next((part.device for part in reversed(parts) if part.device), None),
    )


class Loop:
    """Runs a comparison on ranges of the points. With `digests`, it digests the target's labels."""

    def __init__(
        self, comparison: Comparison, points: Points, spot_checks: Sequence[int], digests: bool
    ) -> None:
        self.comparison, self.points, self.digests = comparison, points, digests
        self._spots = [scattered(points.size, count) for count in spot_checks]

    def batches(self, start: int, stop: int, size: int) -> Iterator[tuple[Findings, Indices]]:
        """For each batch of the range, its findings and the points on which the model errs."""
        for first in range(start, stop, size):
            end = min(first + size, stop)
            batch = self.points.batch(first, end)
            spots = [_between(spots, first, end) for spots in self._spots]
            outcome = self.comparison.on(batch, spots)
            wrong = outcome.wrong
            yield self._findings(batch, outcome, wrong, first), first + wrong

    def _findings(self, batch: Batch, outcome: Outcome, wrong: Indices, first: int) -> Findings:
        given, wanted = outcome.given, outcome.wanted
        counts = {"checked": len(batch), "errors": len(wrong)}
        if given.labels.size == len(batch) and are_bits(given.labels) and are_bits(wanted.labels):
            counts["binary"] = len(batch)
            counts["false_accepts"] = int(np.count_nonzero(given.labels[wrong]))
        if self.digests:
            points = np.arange(first, first + len(batch))
            counts["digested"] = len(batch)
            counts["digest"] = labels_digest(points, wanted.labels, outcome.outputs[TARGET].ignored)
        close_calls = []
        if given.is_close is not None and given.is_close.any():
            close = np.flatnonzero(given.is_close)
            counts["close_calls"] = len(close)
            close_calls = self.points.examples(batch.take(close[:MOST_EXAMPLES]))
        least_margin = None
        if given.margins is not None:
            place = int(given.margins.argmin())
            if np.isfinite(margin := float(given.margins[place])):
                least_margin = margin, self.points.examples(batch.take([place]))[0]
        outputs = outcome.outputs[MODEL]
        return Findings(counts, close_calls, least_margin, outputs.dtype, outputs.device)


def _between(points: Indices, start: int, stop: int) -> Indices:
    """The rising points that lie in the range, counted from its start."""
    return points[points.searchsorted(start) : points.searchsorted(stop)] - start
