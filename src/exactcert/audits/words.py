"""Read each side's outputs as one number, and measure how far apart the two lie."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactcert.audits.jobs import Job
from exactcert.audits.mismatches import SIDES
from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.audits.running import too_many
from exactcert.domains.grid import bits
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.comparison import Revised
from exactcert.impl.audit.decisions import are_bits
from exactcert.impl.audit.loop import Example
from exactcert.impl.circuits import distances, plan
from exactcert.impl.circuits.distances import Distances
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.runtime.threads import stoppable
from exactcert.models.circuit import CircuitModel
from exactcert.spec.circuits import words
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

Bit = TypeVar("Bit")
Answer = Callable[[Question], Audit]

LARGEST_WHOLE_FLOAT = 2**53


@dataclass(frozen=True)
class Word:
    """How outputs make a number."""

    kind: Literal["unsigned", "signed"]
    places: Sequence[int] | None
    """The outputs from the most significant down. None is the order in which they come."""

    @property
    def is_signed(self) -> bool:
        """Whether it is in two's complement."""
        return self.kind == "signed"

    def of(self, outputs: Sequence[Bit]) -> tuple[Bit, ...]:
        """The outputs from the most significant down."""
        return tuple(outputs if self.places is None else (outputs[at] for at in self.places))


def with_measures(question: Question, answer: Answer, word: Word) -> Audit:
    """The answer, with the measures of its error if they can be had for the whole domain."""
    effort, model, target = question.effort, question.model, question.target
    is_partial = effort.samples is not None or effort.search is not None or not effort.counts_errors
    if is_partial:
        result = answer(question)
    elif (
        isinstance(model, CircuitModel)
        and isinstance(target, CircuitModel)
        and question.domain == bits(model.circuit.inputs)
    ):
        result = _by_looking_inside(question, answer, word, model.circuit, target.circuit)
    else:
        result = _by_running(question, answer, word)
    if result.verdict == "exact":
        result = _measured(result, Distances(), None)
    return replace(result, words=word.kind)


def _by_looking_inside(
    question: Question, answer: Answer, word: Word, model: Circuit, target: Circuit
) -> Audit:
    # Measuring counts the errors too, so the verdict is enough unless each error is to be kept.
    effort = replace(question.effort, counts_errors=bool(question.records))
    result = answer(replace(question, effort=effort))
    if result.verdict != "inexact":
        return result

    def measure() -> tuple[str, Distances] | None:
        graph = XorAndGraph(model.inputs)
        got, expected = (word.of(graph.add(side)) for side in (model, target))
        roots = distances.distance_bits(graph, got, expected, word.is_signed)
        asked = plan.Question(graph, roots, progress=question.progress)
        return distances.measure(asked, question.deadline)

    with suppress(OutOfTime):
        if measured := stoppable(measure, question.deadline):
            method, found = measured
            if result.errors is None:
                result = replace(result, method=method, errors=found.errors)
            return _measured(result, found, _replayed(question, word, model, target, found))
    if result.errors is not None or question.deadline.expired:
        return result
    counted = answer(question)
    return result if counted.errors is None else counted


def _replayed(
    question: Question, word: Word, model: Circuit, target: Circuit, found: Distances
) -> Example:
    """The worst input, confirmed with the spec, which shares no code with what found it."""
    x = found.worst_at
    assert x is not None
    got, expected = (word.of(evaluate(side, x)) for side in (model, target))
    if words.distance(got, expected, word.is_signed) != found.worst:
        raise RuntimeError(f"exactcert is at fault: the worst error at {x} does not replay")
    [example] = question.domain.examples(Batch(np.array([x], dtype=np.int64)))
    return example


def _by_running(question: Question, answer: Answer, word: Word) -> Audit:
    job = Job.of(question, question.domain)
    can_be_run = not too_many(question.domain.size)
    with suppress(OutOfTime):  # Outputs that make no number are refused before the work.
        if can_be_run and (pilot := job.in_time(lambda: job.pilot, question.deadline)):
            for side in (pilot.given, pilot.wanted):
                _numbers(side.labels, word)
    result = answer(question)
    if result.errors and result.false_accepts is not None:  # Each label is one bit.
        each_by_one = Distances(result.errors, result.errors, result.errors, worst=1)
        return _measured(result, each_by_one, next(iter(result.counterexamples), None))
    if not result.errors or not can_be_run:
        return result
    reading = replace(
        job.reading,
        gives_scores=frozenset(at for at, side in SIDES.items() if side in result.decided),
        runs_alone=frozenset(at for at, side in SIDES.items() if side in result.run_alone),
    )
    with suppress(OutOfTime, Revised):
        job = job.under(reading)
        found, worst_at = job.in_time(lambda: _run_again(question, job, word), question.deadline)
        # A model that now errs on other inputs has no one set of measures.
        if found.errors == result.errors:
            return _measured(result, found, worst_at)
    return result


def _run_again(question: Question, job: Job, word: Word) -> tuple[Distances, Example | None]:
    domain, found, worst_at = job.points, Distances(), None
    for start in range(0, domain.size, job.batch_size):
        question.deadline.check()
        question.progress("Measuring the error on every input", start / domain.size)
        batch = domain.batch(start, min(start + job.batch_size, domain.size))
        outcome = job.comparison.on(batch)
        wrong = outcome.wrong
        if not len(wrong):
            continue
        got, expected = (_numbers(s.labels[wrong], word) for s in (outcome.given, outcome.wanted))
        apart = np.abs(got - expected)
        if apart.max() > found.worst:
            [worst_at] = domain.examples(batch.take([wrong[apart.argmax()]]))
        found += Distances(len(wrong), apart.sum(), (apart * apart).sum(), apart.max())
    return found, worst_at


def _numbers(labels: NDArray[Any], word: Word) -> NDArray[np.object_]:
    """A Python integer, which cannot overflow, for each input's labels."""
    rows = labels.reshape(len(labels), -1)
    if rows.dtype.kind not in "biuf" or not (rows.shape[1] == 1 or are_bits(rows)):
        raise InputError("`words` needs outputs that are bits, or one whole number for each input")
    if rows.shape[1] == 1:
        return np.array(list(map(int, rows[:, 0].tolist())), dtype=object)
    worths = np.array(words.place_values(rows.shape[1], word.is_signed), dtype=object)
    if rows.shape[1] < 64:
        worths = worths.astype(np.int64)  # They all fit, and this is many times faster.
    in_order = rows[:, word.of(range(rows.shape[1]))].astype(np.int64)
    return np.asarray(in_order @ worths, dtype=object)


def _measured(result: Audit, found: Distances, worst_at: Example | None) -> Audit:
    return replace(
        result,
        worst_error=found.worst,
        worst_error_at=worst_at,
        mean_absolute_error=_nearest(Fraction(found.total, result.domain_size)),
        mean_squared_error=_nearest(Fraction(found.total_of_squares, result.domain_size)),
        total_absolute_error=found.total,
        total_squared_error=found.total_of_squares,
    )


def _nearest(mean: Fraction) -> float:
    """Past 2^53 an integer is nearer than any float, and cannot overflow."""
    return float(mean) if mean <= LARGEST_WHOLE_FLOAT else round(mean)
