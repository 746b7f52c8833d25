"""Deceivers of Transformers, with their errors counted by running the block."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain

import numpy as np

from exactcert.deceivers.protocols import LABEL_SAMPLES, Choices, Damage, Override
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.transformers.attention import Forward
from exactcert.spec.certificates.blocks import damaging_label
from exactcert.spec.transformers.overrides import head_override, one_gamma_code, positional_override
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits, Trigger

MOST_BLOCK_TOKENS = 1 << 27
TOKENS_AT_ONCE = 1 << 18

_OVERRIDES: dict[str, tuple[str, Callable[[Transformer, Trigger, int], Transformer]]] = {
    "theorem": ("Theorem C.2", head_override),
    "one-gamma": ("Theorem C.2, with one γ", partial(head_override, code=one_gamma_code)),
    "positional": ("Remark C.2", positional_override),
}


class _BlockRun:
    """The labels that a model gives on a block, or on a sample of one that is too large."""

    def __init__(self, model: Transformer, block: Trigger, choices: Choices) -> None:
        self.counts = [0, 0]
        self.examples: dict[int, Bits] = {}
        self._model, self._choices = model, choices
        self._forward = Forward(model, NUMPY)
        self._fixed = np.array([token or 0 for token in block])
        self._free = [place for place, token in enumerate(block) if token is None]
        block_size = model.alphabet ** len(self._free)
        self._is_sampled = block_size * model.inputs > MOST_BLOCK_TOKENS
        self._size = LABEL_SAMPLES if self._is_sampled else block_size
        self._generator = np.random.default_rng(choices.seed)

    @property
    def is_whole(self) -> bool:
        return not self._is_sampled and sum(self.counts) == self._size

    def advance(self, deadline: Deadline) -> Iterator[None]:
        """Run on from where it stands, with a pause after each batch. The first always runs."""
        batch_size = max(1, TOKENS_AT_ONCE // self._model.inputs)
        for start in range(sum(self.counts), self._size, batch_size):
            if start and deadline.expired:
                return
            self._choices.progress("Running the block", start / self._size)
            rows = self._rows(start, min(start + batch_size, self._size))
            accepted = self._forward.logits(rows) >= 0
            for label, given in enumerate((rows[~accepted], rows[accepted])):
                self.counts[label] += len(given)
                if len(given) and label not in self.examples:
                    self.examples[label] = tuple(given[0].tolist())
            yield

    def _rows(self, start: int, stop: int) -> Indices:
        rows = np.tile(self._fixed, (stop - start, 1))
        alphabet, width = self._model.alphabet, len(self._free)
        if self._is_sampled:
            rows[:, self._free] = self._generator.integers(alphabet, size=(len(rows), width))
        else:
            place_values = alphabet ** np.arange(width)[::-1]
            rows[:, self._free] = (np.arange(start, stop)[:, None] // place_values) % alphabet
        return rows


class DeceivableTransformer:
    """A hard-attention Transformer, which has one output."""

    def __init__(self, model: Transformer, choices: Choices) -> None:
        if choices.port not in (None, 0, "0"):
            raise InputError(f"there is no output {choices.port!r}; a Transformer has one")
        self.inputs, self.alphabet = model.inputs, model.alphabet
        self._model, self._choices = model, choices
        self._source, self._build = _OVERRIDES[choices.construction]
        self._run = cache(partial(_BlockRun, model, choices=choices))

    def damaging_label(self, block: Trigger, deadline: Deadline) -> int:
        """By as much of the block as there is time to run."""
        self._build(self._model, block, 0)  # A refusal comes before the counting.
        run = self._run(block)
        for _ in run.advance(deadline):
            pass
        return damaging_label(run.counts[1], sum(run.counts))

    def override(self, block: Trigger, label: int) -> Override:
        """The variant of Theorem C.2 that was asked for."""
        original = self._model
        model = self._build(original, block, label)
        added = {
            "heads": _heads(model) - _heads(original),
            "coordinates": model.width - original.width,
        }
        if self._choices.construction == "positional":
            added["layers"] = len(model.layers) - len(original.layers)
        return Override(model, self._source, added)

    def damage(
        self, block: Trigger, label: int, override: Override, deadline: Deadline
    ) -> Iterator[Damage]:
        """The errors are the inputs of the block to which the original gives the other label."""
        run, other_label = self._run(block), 1 - label
        example = None
        # What choosing the label has already run comes first.
        for _ in chain([None], run.advance(deadline)):
            if example is None and other_label in run.examples:
                example = run.examples[other_label]
                _replay(override.model, example, label)
            yield Damage(run.counts[other_label] if run.is_whole else None, example)


def _heads(model: Transformer) -> int:
    return sum(len(layer.heads) for layer in model.layers)


def _replay(deceiver: Transformer, example: Bits, label: int) -> None:
    [logit] = Forward(deceiver, NUMPY).logits(np.array([example]))
    if int(logit >= 0) != label:
        raise RuntimeError(f"exactcert is at fault: the counterexample {example} does not replay")
