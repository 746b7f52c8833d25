"""Spend a budget of evaluations on finding one error, and on making it simple.

An evaluation is one input given to both sides. Each counts, whatever it is for. Batches only raise
suspicions: an error is an input on which the sides differ when it is run alone.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from exactcert.impl.audit.comparison import MODEL, TARGET, Comparison, Outcome, Revised
from exactcert.impl.audit.decisions import Flags, are_bits, rounding_noise
from exactcert.impl.audit.grids import Rows
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.impl.search.guide import Guide
from exactcert.impl.search.spaces import Space
from exactcert.impl.search.tried import Tried

SMALLEST_ROUND, ROUND_GROWTH = 12, 128
"""Rounds grow by one input for each 128 that were tried, so a long search spends little time in Python."""

LARGEST_ROUND, MOST_ROUND_VALUES = 1 << 12, 1 << 19
PILOT_INPUTS, INPUTS_TO_SHOW_SCORES = 4, 48
MOST_SHRINKING_STEPS = 2000


@dataclass(frozen=True, eq=False)
class Catch:
    """An input on which the model errs when it is run alone."""

    row: Rows
    outcome: Outcome
    after: int
    """How many evaluations it took to reach the first error, of which this may be a simpler form."""


class _Spent(Exception):
    """No evaluation is left."""


class Hunt:
    """Its attributes are whole at any moment, so that a stop loses nothing."""

    def __init__(
        self,
        comparison: Comparison,
        new_space: Callable[[], Space],
        budget: int,
        batch_size: int,
        deadline: Deadline = NO_LIMIT,
        progress: Progress = silent,
    ) -> None:
        self.comparison, self.space = comparison, new_space()
        self.spent = 0
        self.catch: Catch | None = None
        self.least_margin: tuple[float, Rows] | None = None
        self.latest: Outcome | None = None
        self._new_space, self._budget, self._batch_size = new_space, budget, batch_size
        self._deadline, self._progress = deadline, progress
        self._next_spot_check = 0

    def run(self) -> None:
        """Until an error is shrunk, or the budget or the inputs are used up. It may raise `OutOfTime`."""
        with suppress(_Spent):
            while True:
                try:
                    self._find()
                    self._shrink()
                    return
                except Revised as revised:
                    self.catch = self.least_margin = None
                    self.comparison = Comparison(*self.comparison.sides, revised.reading)
                    self.space = self._new_space()

    def _find(self) -> None:
        guide = Guide(self.space)
        largest = max(1, min(LARGEST_ROUND, MOST_ROUND_VALUES // max(1, self.space.grid.width)))
        while len(rows := guide.propose(min(SMALLEST_ROUND + self.spent // ROUND_GROWTH, largest))):
            margins, accepted = np.empty(0), np.empty(0, dtype=bool)
            while len(margins) < len(rows):
                part = rows[len(margins) :][: self._next_batch_size()]
                outcome = self._try(part)
                margins = np.concatenate([margins, _margins(outcome)])
                accepted = np.concatenate([accepted, _accepted(outcome)])
                if self.catch is not None and not self._may_be_misread():
                    return
            guide.learn(rows, margins, accepted)
            self._progress("Searching", self.spent / self._budget)

    def _may_be_misread(self) -> bool:
        """Scores of 0 and 1 pass for labels, and the first inputs are just those that might give them."""
        comparison, threshold = self.comparison, self.comparison.reading.decision.threshold
        if threshold is None or 0 < threshold <= 1 or self.spent >= INPUTS_TO_SHOW_SCORES:
            return False
        sides = enumerate(comparison.sides)
        return any(side.may_give_scores and not comparison.is_decided(at) for at, side in sides)

    def _next_batch_size(self) -> int:
        size = self._batch_size
        if self.latest is None:
            # A function that takes the batch for one input must not fit by chance.
            size = min(size, PILOT_INPUTS + (self.space.grid.width == PILOT_INPUTS))
        elif any(side.runs_alone for side in self.comparison.sides):
            size = 1
        # One evaluation is kept back, to confirm a suspect.
        return max(1, min(size, self._budget - self.spent - 1))

    def _try(self, rows: Rows) -> Outcome:
        """The outcome of a batch. If it holds the first error, that becomes the catch."""
        outcome = self._evaluated(rows)
        self._note_least_margin(rows, outcome.given.margins)
        if self.catch is not None:
            return outcome
        suspect = next(iter(outcome.wrong.tolist()), int(_margins(outcome).argmin()))
        after, checked = self.spent, outcome
        if len(rows) > 1 and self._is_in_doubt(outcome, suspect):
            checked = self._confirmed(rows[suspect], outcome, suspect)
        if len(checked.wrong):
            self.catch = Catch(rows[suspect], checked, after)
        return outcome

    def _is_in_doubt(self, outcome: Outcome, place: int) -> bool:
        """A batch may make errors, or hide them. So we check close calls too, and ever fewer others."""
        if len(outcome.wrong):
            return True
        if not any(side.is_black_box for side in self.comparison.sides):
            return False
        if self.spent >= self._next_spot_check:
            self._next_spot_check = 2 * self.spent + SMALLEST_ROUND
            return True
        is_close = outcome.given.is_close
        return is_close is not None and bool(is_close[place])

    def _confirmed(self, row: Rows, together: Outcome, place: int) -> Outcome:
        """The row's outcome on its own. If it is right, but its batch mattered, batches are given up."""
        alone = self._evaluated(row[None])
        if len(alone.wrong):
            return alone
        was_wrong = together.differs[place].any()
        moved = [at for at in (MODEL, TARGET) if _has_moved(together, place, alone, at)]
        if was_wrong or moved:
            raise self.comparison.without_batches(moved or (MODEL, TARGET))
        return alone

    def _shrink(self) -> None:
        if self.catch is None:
            return
        self._budget = min(self._budget, self.spent + MOST_SHRINKING_STEPS)
        self.space.shrink(self.catch.row, partial(self._is_wrong, Tried(self.space.grid)))

    def _is_wrong(self, tried: Tried, row: Rows) -> bool:
        """Shrinking only goes down, so a row that it asks for again was right."""
        assert self.catch is not None
        if tried.holds(row[None]).all():
            return False
        tried.add(row[None])
        outcome = self._evaluated(row[None])
        if len(outcome.wrong):
            self.catch = replace(self.catch, row=row, outcome=outcome)
        return len(outcome.wrong) > 0

    def _evaluated(self, rows: Rows) -> Outcome:
        if self.spent + len(rows) > self._budget:
            raise _Spent
        self._deadline.check()
        self.spent += len(rows)
        batch = self.space.batch(rows)
        if self.latest is None:
            self.latest = self.comparison.pilot(batch)
        else:
            self.latest = self.comparison.on(batch, spot_checks=())
        return self.latest

    def _note_least_margin(self, rows: Rows, margins: Floats | None) -> None:
        least, _ = self.least_margin or (np.inf, None)
        if margins is not None and margins.min() < least:
            self.least_margin = float(margins.min()), rows[margins.argmin()]


def _margins(outcome: Outcome) -> Floats:
    """The model's, or else the target's. Without scores, no input is nearer to an error than another."""
    known = (margins for margins in outcome.margins if margins is not None)
    return next(known, np.full(len(outcome.differs), np.inf))


def _accepted(outcome: Outcome) -> Flags:
    """Where the target says yes. One that gives anything but a single bit accepts nothing."""
    labels = outcome.wanted.labels
    is_a_verdict = labels.size == len(labels) and are_bits(labels)
    return labels.ravel() == 1 if is_a_verdict else np.zeros(len(labels), dtype=bool)


def _has_moved(together: Outcome, place: int, alone: Outcome, side: int) -> bool:
    ours, theirs = alone.outputs[side].values[0], together.outputs[side].values[place]
    noise = rounding_noise(alone.outputs[side])
    if not noise or np.shape(ours) != np.shape(theirs):
        return not np.array_equal(ours, theirs)
    return not np.allclose(ours, theirs, rtol=noise, atol=noise)
