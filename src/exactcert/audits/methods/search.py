"""Hunt for one error."""

from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.spec.types.errors import InputError


def objection(question: Question) -> str | None:
    """It applies whenever it is asked for."""
    return "no `search` was asked for" if question.effort.search is None else None


def answer(question: Question) -> Audit:
    """The first error."""
    raise InputError("`search` is not available")
