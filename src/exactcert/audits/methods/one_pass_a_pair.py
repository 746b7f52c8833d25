"""The paper's trained recogniser against true addition, with one pass for each pair of operands."""

from collections.abc import Iterator
from functools import cached_property

from exactcert.audits.jobs import Job
from exactcert.audits.question import Question
from exactcert.audits.result import Audit
from exactcert.audits.running import answer_by_running
from exactcert.domains.grid import bits
from exactcert.impl.audit.loop import Findings
from exactcert.impl.recogniser import pairs
from exactcert.impl.recogniser.held_out import HeldOut
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import backend_named
from exactcert.models.recogniser import RecogniserModel
from exactcert.spec.recogniser.addition import recogniser

PAIRS_A_SHARD = 1 << 16


class _JobByPairs(Job):
    @cached_property
    def shard_size(self) -> int:
        assert isinstance(self.points, pairs.Sums)
        return PAIRS_A_SHARD * pairs.points_a_pair(self.points)

    def batches(self, shard: int) -> Iterator[tuple[Findings, Indices]]:
        assert isinstance(self.model, RecogniserModel) and isinstance(self.points, pairs.Sums)
        adder = self.model.adder(backend_named(self.backend))
        span = self.span(shard)
        return pairs.batches(adder, self.points, self._test_sets, span.start, span.stop)

    @cached_property
    def _test_sets(self) -> dict[str, HeldOut]:
        """On the whole domain, the errors in these are counted too."""
        if isinstance(self.points, HeldOut):
            return {}
        n = (self.points.shape.width or 0) // 3
        return {"held_out_errors": HeldOut(n), "targeted_errors": HeldOut(n, targeted=True)}


def objection(question: Question) -> str | None:
    """It rests on how the recogniser is built, and on the domain proposing sums for whole pairs."""
    model, domain = question.model, question.domain
    if not isinstance(model, RecogniserModel):
        return "the model is not a trained recogniser"
    n = model.recogniser.bits
    if question.target.definition != recogniser(n) or question.reading.tolerance is not None:
        return "the target is not true addition"
    if not isinstance(domain, HeldOut) and domain != bits(3 * n + 1):
        return "the domain is neither whole nor one of the paper's test sets"
    return None


def answer(question: Question) -> Audit:
    """Every error, from the sum that is predicted for each pair."""
    return answer_by_running(question, _JobByPairs.of(question, question.domain), "one pass a pair")
