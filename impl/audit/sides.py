"""One side of a comparison. An input's label is what the model gives for that input alone.

Batches are much faster, so we use them while the model shows that they make no difference. Some
inputs are run again on their own: a few anywhere, and those whose label a small change would turn.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.audit.decisions import (
    Answers,
    Decision,
    Flags,
    any_in_row,
    as_labels,
    decided,
    rounding_noise,
)
from exactcert.impl.runtime.arrays import Floats, Indices, distinct, indices
from exactcert.spec.types.errors import InputError

CLOSE_CALLS_ALONE = 256
"""So many close calls are run alone in any case. Later ones are if they are within reach of the drift."""

DRIFT_SAFETY = 16
"""A margin is trusted once it is so many times the largest drift that was seen."""

SPOT_CHECKS_OF_SCORES, SPOT_CHECKS_OF_LABELS = 16, 256
"""A batch that matters moves nearly every score, but turns only a few labels."""

BORDER_SHARE = 0.75
"""Of the spot checks of labels, those that go where the label changes. The rest go anywhere."""

FEWEST_SPOT_CHECKS = 4
SPOT_WINDOWS, SPOT_WINDOW_SIZE = 8, 1024
"""Spot checks come in a few groups, so that most batches have none."""

Doubts = tuple[Floats | None, Flags | None]
"""For each input, how far its scores must move to change the outcome, and if it is a close call."""


class BatchMatters(Exception):
    """The side gave something else for an input on its own than in its batch."""


@dataclass(eq=False)
class Side:
    """A model or a target, with what it has shown so far of how its batch affects it."""

    role: str
    runner: Runner
    is_black_box: bool = False
    may_give_scores: bool = False
    fixed_batch: int = 1
    """A call costs as much as so many inputs, however few it is given."""
    runs_alone: bool = False
    remembered: dict[int, Outputs] | None = None
    """On a small domain, what each point gave, so that a slow model runs once on it."""
    drift: float = field(default=0.0, init=False)
    """The most by which a score has differed between its batch and alone."""
    _close_calls_run: int = field(default=0, init=False)
    _least_trusted_margin: float = field(default=math.inf, init=False)

    @property
    def is_on_trust(self) -> bool:
        """Whether it runs in batches although we cannot see that they make no difference."""
        return self.is_black_box and not self.runs_alone

    def run(self, batch: Batch) -> Outputs:
        """The outputs, from one call if the batch is known or trusted not to matter."""
        return self.alone(batch) if self.runs_alone else self.runner(batch)

    def alone(self, batch: Batch) -> Outputs:
        """What each input gives on its own."""
        if not self.is_black_box:
            return self.runner(batch)
        parts = [self._one(batch.take([place])) for place in range(len(batch))]
        if len({part.values.shape for part in parts}) > 1:
            raise InputError(f"the shape of {self.role}'s output varies; give `batch_size=1`")
        return replace(parts[0], values=np.concatenate([part.values for part in parts]))

    def labels(self, batch: Batch, decision: Decision) -> NDArray[Any]:
        """The label of each input, where there is no other side to compare with."""

        def answers(outputs: Outputs) -> Answers:
            if decision and self.may_give_scores:
                return decided(outputs, decision, self.role, batch)
            return as_labels(outputs, self.role, batch)

        outputs = self.run(batch)
        if self.is_on_trust and len(batch) > 1:
            spots = scattered(len(batch), self.spot_checks(outputs, len(batch)))
            try:
                self.settle(outputs, batch, spots, lambda: _doubts(answers(outputs)))
            except BatchMatters:
                self.runs_alone = True
                outputs = self.alone(batch)
        return answers(outputs).labels

    def _one(self, batch: Batch) -> Outputs:
        if self.remembered is None or batch.points is None:
            return self.runner(batch)
        point = int(batch.points[0])
        if point not in self.remembered:
            self.remembered[point] = self.runner(batch)
        return self.remembered[point]

    def spot_checks(self, outputs: Outputs, inputs: int) -> int:
        """How many of so many inputs to run alone for no reason but to see."""
        if outputs.values.dtype.kind == "f":
            wanted = min(SPOT_CHECKS_OF_SCORES, inputs // 64)
        else:
            wanted = min(SPOT_CHECKS_OF_LABELS, inputs // 8)
        return max(FEWEST_SPOT_CHECKS, wanted // self.fixed_batch)

    def settle(
        self, outputs: Outputs, batch: Batch, places: Indices, doubts: Callable[[], Doubts]
    ) -> None:
        """Run those inputs alone, and then all that are in doubt, and put what they give in `outputs`.

        `doubts` is asked again whenever a value has moved.
        """
        is_settled = np.zeros(len(batch), dtype=bool)
        margins, is_close = doubts()
        if margins is None:
            places = _moved_to_borders(places, outputs.values)
        while True:
            is_settled[places] = True
            if self._rerun(outputs, batch, places):
                margins, is_close = doubts()
            places = self._doubtful(margins, is_close, is_settled)
            if not len(places):
                break
        if margins is not None:
            unchecked = margins[~is_settled] if is_settled.any() else margins
            self._least_trusted_margin = float(unchecked.min(initial=self._least_trusted_margin))

    def _doubtful(
        self, margins: Floats | None, is_close: Flags | None, is_settled: Flags
    ) -> Indices:
        found = indices(())
        if margins is not None and self.drift:
            found = np.flatnonzero((margins <= DRIFT_SAFETY * self.drift) & ~is_settled)
        allowance = CLOSE_CALLS_ALONE // self.fixed_batch - self._close_calls_run
        if is_close is not None and allowance > 0 and is_close.any():
            close = np.flatnonzero(is_close & ~is_settled)[:allowance]
            self._close_calls_run += len(close)
            found = np.union1d(found, close)
        return found

    def _rerun(self, outputs: Outputs, batch: Batch, places: Indices) -> bool:
        has_moved = False
        for place in places.tolist():
            [alone] = self.runner(batch.take([place])).values
            together = outputs.values[place]
            if not np.array_equal(alone, together):
                self._note_drift(np.asarray(alone), np.asarray(together), rounding_noise(outputs))
                outputs.values[place] = alone
                has_moved = True
        return has_moved

    def _note_drift(self, alone: Floats, together: Floats, noise: float) -> None:
        if not noise or alone.shape != together.shape or alone.dtype != together.dtype:
            raise BatchMatters
        differs = alone != together
        drift = float(np.abs(alone[differs].astype(float) - together[differs]).max())
        scale = float(np.abs(alone[np.isfinite(alone)]).max(initial=1))
        # The two scores of a close call may drift in opposite directions.
        if drift > noise * scale or 2 * drift >= self._least_trusted_margin:
            raise BatchMatters
        self.drift = max(self.drift, drift)


def scattered(size: int, count: int) -> Indices:
    """About so many points of a range, the same for every run and every worker."""
    windows = np.arange(count) % SPOT_WINDOWS
    stride = max(1, size // SPOT_WINDOWS)
    offsets = np.random.default_rng(0).integers(min(stride, SPOT_WINDOW_SIZE), size=count)
    return distinct(np.minimum(windows * stride + offsets, size - 1))


def _moved_to_borders(places: Indices, labels: NDArray[Any]) -> Indices:
    """Without scores, the best sign of a close call is that the next input has another label."""
    if not len(places) or len(labels) < 2:
        return places
    changes = np.flatnonzero(any_in_row(labels[1:] != labels[:-1]))
    borders = np.union1d(changes, changes + 1)
    count = min(len(borders), int(BORDER_SHARE * len(places)))
    chosen = np.random.default_rng(0).choice(borders, count, replace=False)
    return np.union1d(chosen, places[count:])


def _doubts(answers: Answers) -> Doubts:
    return answers.margins, answers.is_close
