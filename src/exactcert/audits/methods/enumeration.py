"""Run every input."""

from exactcert.audits.jobs import Job
from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.audits.running import answer_by_running, too_many


def objection(question: Question) -> str | None:
    """It applies to any models, on a domain that is not too large."""
    return too_many(question.domain.size)


def answer(question: Question) -> Audit:
    """Every error, batch by batch."""
    return answer_by_running(question, Job.of(question, question.domain), "enumeration")
