"""From what the model counter finds inside two models, to what an audit may say."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice

from exactcert.audits import equivalence
from exactcert.audits.question import Question
from exactcert.audits.result import Audit, Mismatch, verdict_of
from exactcert.formats.bits import as_text
from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.plan import UNFINISHED
from exactcert.impl.runtime.progress import Notice
from exactcert.impl.runtime.threads import last_in_time
from exactcert.models.protocols import HasGates
from exactcert.results import some
from exactcert.spec.types.functions import Bits

Replay = Callable[[Bits], Mismatch]
"""It runs both models on a counterexample, and fails unless they differ."""


def answer_for_circuits(question: Question) -> Audit:
    """By the model counter, on their miter."""
    assert isinstance(question.model, HasGates) and isinstance(question.target, HasGates)
    model, target = question.model.gates(), question.target.gates()
    names = model.output_names or range(len(model.outputs))

    def replay(x: Bits) -> Mismatch:
        got, expected, places = equivalence.replay(model, target, x)
        return Mismatch(as_text(x), _label(got), _label(expected), [names[at] for at in places])

    deadline, seed, progress = question.deadline, question.effort.seed, question.progress
    found = equivalence.circuit_findings(model, target, deadline, seed, progress)
    return _answer(question, found, replay)


def answer_for_transformers(question: Question) -> Audit:
    """As one side or both are Transformers, whose forward pass confirms each counterexample."""
    from exactcert.audits.transformers import Pair  # Circuits have no use for its arithmetic.

    pair = Pair(question)
    return _answer(question, pair.findings(), pair.replay)


def _label(outputs: Bits) -> int | str:
    return outputs[0] if len(outputs) == 1 else as_text(outputs)


def _answer(question: Question, found: Iterable[ModelCount], replay: Replay) -> Audit:
    replay = cache(replay)

    def results() -> Iterator[ModelCount]:
        confirmed = equivalence.confirmed(found, replay)
        for first in islice(confirmed, 1):
            yield first
            if question.effort.counts_errors:
                if first.counts is None:
                    question.progress(_announcement(replay(first.examples[0])), None)
                yield from confirmed

    best = last_in_time(results(), question.deadline) or UNFINISHED
    errors, accepts = [*(best.counts or ()), None, None][:2]
    mismatches = list(map(replay, best.examples))
    return Audit(
        verdict=verdict_of(bool(mismatches), errors is not None),
        method=best.method,
        domain=question.domain.description,
        domain_size=question.domain.size,
        errors=errors,
        counterexamples=[mismatch.input for mismatch in mismatches],
        mismatches=mismatches,
        false_accepts=accepts,
        false_rejects=None if errors is None or accepts is None else errors - accepts,
    )


def _announcement(mismatch: Mismatch) -> Notice:
    has_several = isinstance(mismatch.got, str)
    ports = f" (they differ at {some(mismatch.ports or [])})" if has_several else ""
    return Notice(f"Inexact at {mismatch.input}{ports}. Now counting the errors.")
