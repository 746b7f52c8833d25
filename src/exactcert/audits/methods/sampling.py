"""Run random inputs. That can find errors, or bound their rate, but never shows that there is none."""

import math
from dataclasses import replace

from exactcert.audits.jobs import Job
from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.audits.running import answer_by_running, too_many
from exactcert.domains.sample import Sample
from exactcert.spec.types.errors import InputError

CONFIDENCE = 0.95


def objection(question: Question) -> str | None:
    """It applies whenever it is asked for."""
    return "no `samples` were asked for" if question.effort.samples is None else None


def answer(question: Question) -> Audit:
    """The errors among the draws."""
    effort = question.effort
    assert effort.samples is not None
    if refusal := too_many(effort.samples):
        raise InputError(refusal)
    sample = Sample(question.domain, effort.samples, effort.seed, effort.sampler)
    result = answer_by_running(question, Job.of(question, sample), "sampling")
    if effort.sampler is not None or result.errors_found or not result.checked:
        return result
    # The rate at which so many draws would all miss with probability 1 − CONFIDENCE.
    bound = -math.expm1(math.log(1 - CONFIDENCE) / result.checked)
    return replace(result, error_rate_bound=bound)
