"""Choose the block, and have the model of either kind overridden on it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from exactcert.deceivers.circuits import deceive_circuit
from exactcert.deceivers.results import Deceiver
from exactcert.deceivers.transformers import Construction, deceive_transformer
from exactcert.formats.bits import parse_inputs, parse_trigger, read_inputs
from exactcert.formats.files import PathLike, check_destination
from exactcert.impl.certificates.blocks import largest_untouched_block
from exactcert.impl.runtime.deadline import Deadline, limited_to
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.models.conversion import convert, require_writable
from exactcert.models.loading import FunctionLike, load_function
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat

BLOCK_SEARCH_SECONDS = 10.0
"""How long to look for a larger block when no time limit is given."""


def deceive(
    function: FunctionLike,
    *,
    trigger: str | None = None,
    passes: PathLike | Iterable[str] | None = None,
    label: int | None = None,
    port: str | int | None = None,
    construction: Construction = "theorem",
    output: PathLike | None = None,
    fmt: FloatFormat | str = "e4m3",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Deceiver:
    """Force one output to `label` on a block: the `trigger`, or the largest that `passes` avoids.

    Without a label, the one that does most damage is taken. `output` saves the result.
    """
    if (trigger is None) == (passes is None):
        raise InputError("give either --trigger or --passes")
    if label not in (None, 0, 1):
        raise InputError(f"--label is 0 or 1, not {label}")
    check_destination(output, [function, passes])
    original = require_writable(load_function(function, fmt, seed), output)
    if isinstance(original, Transformer) and port not in (None, 0, "0"):
        raise InputError(f"there is no output {port!r}; a Transformer has one")
    if isinstance(original, Circuit) and construction != "theorem":
        raise InputError("--construction is for Transformers")
    if construction not in get_args(Construction):
        raise InputError(f"the construction is one of {', '.join(get_args(Construction))}")
    with limited_to(time_limit) as deadline:
        search = deadline.share(0.5, BLOCK_SEARCH_SECONDS if time_limit is None else time_limit)
        block, largest = _block(original, trigger, passes, search)
        if block is None:
            return Deceiver(None)
        if isinstance(original, Transformer):
            result = deceive_transformer(
                original, block, label, construction, deadline, seed, progress
            )
        else:
            result = deceive_circuit(original, port, block, label, deadline, seed, progress)
    if output is not None and result.model is not None:
        convert(result.model, output)
    return replace(result, largest=largest)


def _block(
    model: Circuit | Transformer,
    trigger: str | None,
    passes: PathLike | Iterable[str] | None,
    deadline: Deadline,
) -> tuple[Trigger | None, bool | None]:
    alphabet = model.alphabet if isinstance(model, Transformer) else 2
    if passes is None:
        return parse_trigger(str(trigger), model.inputs, alphabet), None
    if alphabet != 2:
        raise InputError("--passes is for models whose inputs are bits")
    if isinstance(passes, str | os.PathLike):
        vectors = read_inputs(passes, model.inputs, 2)
    else:
        vectors = parse_inputs(
            ((f"vector {at}", text) for at, text in enumerate(passes, 1)), model.inputs, 2
        )
    return largest_untouched_block(vectors == 1, deadline)
