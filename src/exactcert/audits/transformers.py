"""Look inside a hard-attention Transformer, against a circuit or another Transformer.

What two Transformers share is set aside first, which may leave one block that holds every error.
A small block is run. On a large one each Transformer becomes gates, for the model counter: by
tabulating its heads if it has one layer, and else by Proposition C.1.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from exactcert.audits.equivalence import miter
from exactcert.audits.jobs import Job
from exactcert.audits.mismatches import replays
from exactcert.audits.question import Question
from exactcert.audits.result import Mismatch
from exactcert.audits.running import too_many
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.loop import MOST_EXAMPLES
from exactcert.impl.circuits import plan
from exactcert.impl.circuits.backbone import enclosing_block
from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.questions import in_block
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.transformers.heads import TooManyCases
from exactcert.impl.transformers.tabulation import Tabulation
from exactcert.impl.transformers.terms import Terms
from exactcert.models.circuit import CircuitModel
from exactcert.models.protocols import HasGates, Model
from exactcert.models.transformer import TransformerModel
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits, Trigger

QUICK_SCORES = 1 << 20
"""The forward pass computes so many attention scores in about a tenth of a second."""

AFFORDABLE_SCORES = 1 << 30
MOST_SAMPLES = 4_096
SECONDS_BEFORE_RUNNING = 10
FEWEST_COMPILED_GATES_AN_INPUT = 20

Lowering = Callable[[Model, XorAndGraph, Sequence[int]], list[int]]


class Pair:
    """A question's two models, at least one of which is a Transformer."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._sides = question.model, question.target
        self._transformers = [s.transformer for s in self._sides if isinstance(s, TransformerModel)]
        self._job = Job.of(question, question.domain)
        n = self._transformers[0].inputs
        self._scores_an_input = sum(
            n + n * n * max(0, len(model.layers) - 1) for model in self._transformers
        )
        self._block: Trigger = (None,) * n
        """No error lies outside it."""
        self._obstacle = "no method finished"

    def replay(self, x: Bits) -> Mismatch:
        """Confirm a counterexample on the real forward pass."""
        question = self._question
        [replayed] = replays(
            self._job.comparison, question.model, question.domain, Batch(np.array([x]))
        )
        if replayed.mismatch is None:
            raise RuntimeError(f"exactcert is at fault: the counterexample {x} does not replay")
        return replayed.mismatch

    def findings(self) -> Iterator[ModelCount]:
        """Each result that has examples or counts, as soon as it is found. One with counts is the last."""
        has_example = False
        for found in self._attempts():
            if found.counts is not None:
                yield found
                return
            if found.examples and not has_example:
                has_example = True
                yield found
        if not has_example and not self._question.deadline.expired:
            raise InputError(
                f"no sample shows an error, and we cannot look inside, as {self._obstacle}; "
                "hunt for an error with `search`, or give `samples` or a smaller `domain`"
            )

    def _attempts(self) -> Iterator[ModelCount]:
        yield from self._set_aside_what_is_shared()
        scores = 2 ** self._block.count(None) * self._scores_an_input
        if scores <= QUICK_SCORES:
            yield from self._run_block()
        yield self._sample_block()
        deadline = self._question.deadline
        is_affordable = scores <= AFFORDABLE_SCORES
        counter = next(filter(None, map(self._counter, self._lowerings())), None)
        if counter is not None:
            turn = deadline.share(0.5, SECONDS_BEFORE_RUNNING) if is_affordable else deadline
            yield from plan.findings(counter, turn)
        if is_affordable or not too_many(self._question.domain.size):
            yield from self._run_block()

    def _lowerings(self) -> Sequence[Lowering]:
        """A large circuit may itself have been compiled, and then compiling finds what is shared."""
        circuits = [side.circuit for side in self._sides if isinstance(side, CircuitModel)]
        if any(len(c.gates) > FEWEST_COMPILED_GATES_AN_INPUT * c.inputs for c in circuits):
            return _compiled, _tabulated
        return _tabulated, _compiled

    def _set_aside_what_is_shared(self) -> Iterator[ModelCount]:
        """Narrow the block, or find that there is no error at all."""
        formats = [model.format for model in self._transformers]
        if formats != [formats[0]] * 2:
            return
        terms, graph = Terms(formats[0]), XorAndGraph(len(self._block))
        logits = map(terms.logit, self._transformers)
        try:
            suspect = Tabulation(terms, graph, graph.input_literals()).may_differ(*logits)
        except TooManyCases:
            return
        deadline, steps = self._question.deadline, (plan.Sampling(), plan.Sat())
        for found in plan.findings(plan.Question(graph, [suspect, FALSE]), deadline, steps):
            if found.examples:
                self._block = enclosing_block(graph, suspect, found.examples, deadline)
            else:
                yield found

    def _counter(self, lowering: Lowering) -> plan.Question | None:
        """The miter on the block, unless this way to make gates does not reach so far."""
        question = self._question
        question.progress("Turning the Transformer into gates", None)
        graph = XorAndGraph(self._block.count(None))
        bits = in_block(self._block, graph.input_literals())
        try:
            roots, second_side = miter(
                graph,
                add_model=lambda: lowering(question.model, graph, bits)[:1],
                add_target=lambda: lowering(question.target, graph, bits),
                model_is_smaller=isinstance(question.model, TransformerModel),
            )
        except TooManyCases:
            return None
        except InputError as refusal:
            self._obstacle = str(refusal).partition(";")[0]
            return None

        def lift(found: ModelCount) -> ModelCount:
            examples = [in_block(self._block, example) for example in found.examples]
            return ModelCount(found.method, found.counts, examples)

        seed, progress = question.effort.seed, question.progress
        return plan.Question(graph, roots, seed, progress, second_side, lift=lift)

    def _sample_block(self) -> ModelCount:
        generator = np.random.default_rng(self._question.effort.seed)
        shape = min(MOST_SAMPLES, self._batch_size), self._block.count(None)
        wrong, _ = self._errors_among(generator.integers(2, size=shape))
        return ModelCount("sampling", None, list(map(tuple, wrong[:MOST_EXAMPLES].tolist())))

    def _run_block(self) -> Iterator[ModelCount]:
        free = self._block.count(None)
        method = "enumeration" if free == len(self._block) else "structure and one block"
        errors, false_accepts, examples = 0, 0, list[Bits]()
        for start in range(0, 2**free, self._batch_size):
            if self._question.deadline.expired:
                return
            self._question.progress("Running the block", start / 2**free)
            indices = np.arange(start, min(start + self._batch_size, 2**free))
            wrong, accepted = self._errors_among((indices[:, None] >> np.arange(free)[::-1]) & 1)
            errors, false_accepts = errors + len(wrong), false_accepts + accepted
            examples += map(tuple, wrong[: MOST_EXAMPLES - len(examples)].tolist())
            if errors and indices[-1] + 1 < 2**free:
                yield ModelCount(method, None, examples[:])
        yield ModelCount(method, [errors, false_accepts], examples)

    @property
    def _batch_size(self) -> int:
        return math.ceil(QUICK_SCORES / self._scores_an_input)

    def _errors_among(self, free_bits: Indices) -> tuple[Indices, int]:
        """The block's inputs with these free bits that are wrong, and how many of them are accepted."""
        rows = np.tile([bit or 0 for bit in self._block], (len(free_bits), 1))
        rows[:, [bit is None for bit in self._block]] = free_bits
        outcome = self._job.comparison.on(Batch(rows))
        return rows[outcome.wrong], int(np.count_nonzero(outcome.given.labels[outcome.wrong]))


def _tabulated(side: Model, graph: XorAndGraph, bits: Sequence[int]) -> list[int]:
    if not isinstance(side, TransformerModel):
        return _compiled(side, graph, bits)
    terms = Terms(side.transformer.format)
    return [Tabulation(terms, graph, bits).accepts(terms.logit(side.transformer))]


def _compiled(side: Model, graph: XorAndGraph, bits: Sequence[int]) -> list[int]:
    assert isinstance(side, HasGates)
    return graph.add(side.gates(), bits)
