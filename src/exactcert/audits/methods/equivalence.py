"""Compare two circuits by looking inside them, which needs no input to be run."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from exactcert.audits.equivalence import compare
from exactcert.audits.jobs import Job
from exactcert.audits.mismatches import replays, with_replays
from exactcert.audits.question import Question
from exactcert.audits.result import Audit, verdict_of
from exactcert.domains.grid import bits
from exactcert.impl.audit.batches import Batch
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.runtime.threads import stoppable
from exactcert.models.protocols import HasGates


def objection(question: Question) -> str | None:
    """It counts the errors on a whole cube, but does not list them."""
    sides = question.model, question.target
    if not all(isinstance(side, HasGates) and not side.is_compiled for side in sides):
        return "a side is not a circuit"
    if question.domain != bits(question.model.signature.shape.width or 0):
        return "the domain is not all of their inputs"
    if question.records or question.resources.scheduler or question.reading.tolerance:
        return "each input must be run"
    return None


def answer(question: Question) -> Audit:
    """The verdict, and the count if any method can make it in time."""
    model, target, domain = question.model, question.target, question.domain
    assert isinstance(model, HasGates) and isinstance(target, HasGates)
    found = compare(
        model.gates(), target.gates(), question.deadline, question.effort.seed, question.progress
    )
    errors = found.counts[0] if found.counts else None
    result = Audit(
        verdict=verdict_of(bool(found.examples), errors is not None),
        method=found.method,
        domain=domain.description,
        domain_size=domain.size,
        errors=errors,
    )
    if found.counts and len(found.counts) > 1:
        accepts = found.counts[1]
        result = replace(result, false_accepts=accepts, false_rejects=found.counts[0] - accepts)
    if not found.examples:
        return result
    wrong = Batch(np.array(found.examples, dtype=np.int64).reshape(len(found.examples), -1))
    job = Job.of(question, domain)
    with suppress(OutOfTime):
        described = stoppable(
            lambda: replays(job.comparison, model, domain, wrong), question.deadline
        )
        return with_replays(result, described)
    return replace(result, counterexamples=domain.examples(wrong))
