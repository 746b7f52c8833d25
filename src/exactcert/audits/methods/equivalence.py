"""Compare two circuits or hard-attention Transformers by looking inside them."""

from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.domains.grid import bits
from exactcert.impl.runtime.memory import collector_paused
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


@collector_paused()
def answer(question: Question) -> Audit:
    """The verdict, and the count if it is wanted and any method can make it in time."""
    from exactcert.audits.inside import answer_for_circuits  # Loads the solvers.

    return answer_for_circuits(question)
