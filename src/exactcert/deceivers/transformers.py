"""Deceivers of Transformers."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from exactcert.deceivers.results import LABEL_SAMPLES, Deceiver
from exactcert.formats.bits import as_text
from exactcert.impl.audit.domains import Grid, Rows, Sample
from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.transformers.attention import Forward
from exactcert.spec.certificates.blocks import damaging_label
from exactcert.spec.transformers.overrides import head_override, one_gamma_code, positional_override
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.functions import Trigger

MOST_BLOCK_TOKENS = 1 << 27
TOKENS_AT_ONCE = 1 << 18

Construction = Literal["theorem", "one-gamma", "positional"]
_TRANSFORMER_OVERRIDES: dict[
    str, tuple[str, Callable[[Transformer, Trigger, int], Transformer]]
] = {
    "theorem": ("Theorem C.2", head_override),
    "one-gamma": ("Theorem C.2, with one γ", partial(head_override, code=one_gamma_code)),
    "positional": ("Remark C.2", positional_override),
}


def deceive_transformer(
    original: Transformer,
    block: Trigger,
    label: int | None,
    construction: Construction,
    deadline: Deadline,
    seed: int,
    progress: Progress,
) -> Deceiver:
    """The block's labels are counted by running it, or sampled if it is too large."""
    source, override = _TRANSFORMER_OVERRIDES[construction]
    override(original, block, 0)  # A refusal comes before the counting.
    grid = Grid(tuple(original.alphabet if token is None else 1 for token in block))
    can_count = grid.size * original.inputs <= MOST_BLOCK_TOKENS
    points = grid if can_count else Sample(grid, LABEL_SAMPLES, seed)
    fixed = np.array([token or 0 for token in block])
    forward = Forward(original, NUMPY)
    counts = [0, 0]
    examples = dict[int, Rows]()
    step = max(1, TOKENS_AT_ONCE // original.inputs)
    for start in range(0, points.size, step):
        rows = points.rows(start, min(start + step, points.size)) + fixed
        accepted = forward.logits(rows) >= 0
        for answer, given in enumerate((rows[~accepted], rows[accepted])):
            counts[answer] += len(given)
            if len(given):
                examples.setdefault(answer, given[0])
        progress("Running the block", start / points.size)
        if deadline.expired:
            break
    label = damaging_label(counts[1], sum(counts)) if label is None else label
    model = override(original, block, label)
    example = examples.get(1 - label)
    if example is not None and (Forward(model, NUMPY).logits(example[None])[0] >= 0) != label:
        raise RuntimeError(f"exactcert is at fault: the counterexample {example} does not replay")
    heads = [sum(len(layer.heads) for layer in m.layers) for m in (model, original)]
    added = {"heads": heads[0] - heads[1], "coordinates": model.width - original.width}
    if construction == "positional":
        added["layers"] = len(model.layers) - len(original.layers)
    errors = counts[1 - label] if can_count and sum(counts) == grid.size else None
    return Deceiver(
        as_text(block),
        label,
        None if example is None else as_text(example),
        errors,
        added,
        source,
        model=model,
    )
