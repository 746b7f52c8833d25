"""Compare a model with its target on a batch."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from exactcert.impl.audit.batches import Batch, Outputs, as_plain, briefly
from exactcert.impl.audit.decisions import (
    Answers,
    Decision,
    Flags,
    Tolerance,
    any_in_row,
    are_bits,
    as_labels,
    decided,
    least_in_row,
)
from exactcert.impl.audit.sides import BatchMatters, Doubts, Side
from exactcert.impl.runtime.arrays import Floats, Indices, indices
from exactcert.spec.types.errors import InputError

MODEL, TARGET = 0, 1
ONE_AT_A_TIME = "a function that is written for a single input needs `one_at_a_time`"


@dataclass(frozen=True)
class Reading:
    """How the two sides' outputs are to be read. What they show on the way can only add to it."""

    decision: Decision = field(default_factory=Decision)
    tolerance: Tolerance | None = None
    gives_scores: frozenset[int] = frozenset()
    """The sides that have shown scores rather than labels."""
    runs_alone: frozenset[int] = frozenset()

    def decision_of(self, side: int) -> Decision:
        """The model's outputs are decided, unless only the target has shown scores."""
        is_default = side == MODEL and TARGET not in self.gives_scores
        return self.decision if side in self.gives_scores or is_default else Decision()


class Revised(Exception):
    """A side has shown that it was read wrongly, so what was found until now does not count."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.reading = reading


@dataclass(frozen=True, eq=False)
class Outcome:
    """What both sides made of a batch."""

    outputs: tuple[Outputs, Outputs]
    given: Answers
    wanted: Answers
    differs: Flags
    """For each input and each of its labels."""
    margins: tuple[Floats | None, Floats | None]
    """For each side, by how much an input's scores must move to change the outcome."""

    @property
    def wrong(self) -> Indices:
        """The places in the batch at which the model errs."""
        return np.flatnonzero(any_in_row(self.differs))


class Comparison:
    """Two sides under one reading."""

    def __init__(self, model: Side, target: Side, reading: Reading) -> None:
        self.sides = model, target
        self.reading = reading
        for at, side in enumerate(self.sides):
            side.runs_alone = side.is_black_box and at in reading.runs_alone

    def pilot(self, batch: Batch) -> Outcome:
        """Run a few inputs as one batch, and take the reading that their outputs call for."""
        outputs = self.sides[MODEL].runner(batch), self.sides[TARGET].runner(batch)
        self.reading = self._reading_after(outputs)
        return self._judged(outputs, batch)

    def on(self, batch: Batch, spot_checks: Iterable[Indices] = (indices(()),) * 2) -> Outcome:
        """The outcome. For each side, the inputs at `spot_checks` are also run alone."""
        outputs = self.sides[MODEL].run(batch), self.sides[TARGET].run(batch)
        outcome = self._judged(outputs, batch)
        for at, places in enumerate(spot_checks):
            if self.sides[at].is_on_trust:
                try:
                    outcome = self._settled(at, outcome, batch, places)
                except BatchMatters:
                    raise self.without_batches({at}) from None
        return outcome

    def alone(self, batch: Batch) -> Outcome:
        """The outcome when each input is run on its own."""
        return self._judged(
            (self.sides[MODEL].alone(batch), self.sides[TARGET].alone(batch)), batch
        )

    def without_batches(self, sides: Iterable[int]) -> Revised:
        """The revision that has those sides run on one input at a time."""
        return Revised(replace(self.reading, runs_alone=self.reading.runs_alone.union(sides)))

    def is_decided(self, at: int) -> bool:
        """Whether that side's outputs are taken for scores."""
        return self.sides[at].may_give_scores and bool(self.reading.decision_of(at))

    def _settled(self, at: int, outcome: Outcome, batch: Batch, places: Indices) -> Outcome:
        outcomes: list[Outcome] = []

        def doubts() -> Doubts:
            outcomes.append(self._judged(outcome.outputs, batch) if outcomes else outcome)
            answers = outcomes[-1].wanted if at == TARGET else outcomes[-1].given
            return outcomes[-1].margins[at], answers.is_close

        self.sides[at].settle(outcome.outputs[at], batch, places, doubts)
        return outcomes[-1]

    def _reading_after(self, outputs: tuple[Outputs, Outputs]) -> Reading:
        reading = self.reading
        unknown = [at for at in (MODEL, TARGET) if at not in reading.gives_scores]
        candidates = [at for at in unknown if self.sides[at].may_give_scores]
        if reading.decision.argmax:
            # Scores have an axis more than their labels.
            ranks = [sum(size > 1 for size in part.values.shape[1:]) for part in outputs]
            shown = [at for at in candidates if 0 < ranks[at] == max(ranks)]
        elif reading.decision:
            shown = [at for at in candidates if not are_bits(outputs[at].values)]
        else:
            shown = []
        return (
            replace(reading, gives_scores=reading.gives_scores.union(shown)) if shown else reading
        )

    def _judged(self, outputs: tuple[Outputs, Outputs], batch: Batch) -> Outcome:
        if self.reading.decision.threshold is not None:
            self._follow(self._reading_after(outputs))
        given = self._answers(MODEL, outputs[MODEL], batch)
        wanted = self._answers(TARGET, outputs[TARGET], batch)
        _require_comparable(given, wanted, batch)
        ours = given.labels.reshape(len(batch), -1)
        theirs = wanted.labels.reshape(len(batch), -1)
        margins = given.margins, wanted.margins
        if self.reading.tolerance is None:
            differs = ours != theirs
        else:
            excess = self.reading.tolerance.excess(ours, theirs)
            differs = excess > 0
            margins = (np.abs(least_in_row(-excess)),) * 2
        if (ignored := outputs[TARGET].ignored) is not None:
            differs &= ~ignored
        return Outcome(outputs, given, wanted, differs, margins)

    def _follow(self, reading: Reading) -> None:
        if reading is self.reading:
            return
        if any(reading.decision_of(at) != self.reading.decision_of(at) for at in (MODEL, TARGET)):
            raise Revised(reading)
        self.reading = reading

    def _answers(self, at: int, outputs: Outputs, batch: Batch) -> Answers:
        role = self.sides[at].role
        if self.is_decided(at):
            return decided(outputs, self.reading.decision_of(at), role, batch)
        if self.reading.tolerance is not None:
            return Answers(outputs.values)
        return as_labels(outputs, role, batch)


def _require_comparable(given: Answers, wanted: Answers, batch: Batch) -> None:
    ours, theirs = given.labels, wanted.labels
    fits = ours.shape == theirs.shape
    if not fits and ours.size == theirs.size:
        # A table of labels may meet the same labels in one row, but not another table.
        shapes = [np.squeeze(labels[0]).shape for labels in (ours, theirs)]
        fits = shapes[0] == shapes[1] or min(map(len, shapes)) <= 1
    if not fits or (ours.dtype.kind == "U") != (theirs.dtype.kind == "U"):
        shown = [briefly(as_plain(labels[0]), 40) for labels in (ours, theirs)]
        raise InputError(
            f"on input {batch.shown(0)} the model gives {shown[0]} and the target {shown[1]}, "
            f"which differ in shape or type; scores need `argmax`, and {ONE_AT_A_TIME}"
        )
