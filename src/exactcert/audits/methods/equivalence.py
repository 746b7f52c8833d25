"""Compare circuits and hard-attention Transformers by looking inside them."""

from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.audits.running import too_many
from exactcert.domains.grid import bits
from exactcert.impl.runtime.memory import collector_paused
from exactcert.models.protocols import HasGates
from exactcert.models.transformer import TransformerModel

MOST_TRANSFORMER_INPUTS_RUN = 1 << 24
"""Up to here running takes a minute or two, and also gives the margins."""


def objection(question: Question) -> str | None:
    """It counts the errors on a whole cube, but does not list them."""
    sides, domain = (question.model, question.target), question.domain
    if not all(isinstance(side, HasGates) for side in sides):
        return "a side is neither a circuit nor a hard-attention Transformer"
    if domain != bits(question.model.signature.shape.width or 0):
        return "the domain is not all of their inputs"
    if question.records or question.resources.scheduler or question.reading.tolerance:
        return "each input must be run"
    transformers = [side for side in sides if isinstance(side, TransformerModel)]
    if not all(side.is_on_bits_in_its_format() for side in transformers):
        return "a Transformer has more than two tokens, or numbers that its format lacks"
    has_a_device = question.resources.backend != "numpy" and not too_many(domain.size)
    if transformers and (domain.size <= MOST_TRANSFORMER_INPUTS_RUN or has_a_device):
        return "a Transformer is run on a domain of this size"
    return None


@collector_paused()
def answer(question: Question) -> Audit:
    """The verdict, and the count if it is wanted and any method can make it in time."""
    from exactcert.audits import inside  # Loads the solvers.

    if any(isinstance(side, TransformerModel) for side in (question.model, question.target)):
        return inside.answer_for_transformers(question)
    return inside.answer_for_circuits(question)
