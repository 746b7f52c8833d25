"""Choose a block and a label, have the model overridden there, and save it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, get_args

from exactcert.deceivers.circuits import DeceivableCircuit
from exactcert.deceivers.protocols import Choices, Construction, Deceivable
from exactcert.deceivers.results import Deceiver
from exactcert.deceivers.transformers import DeceivableTransformer
from exactcert.deceivers.vectors import Vectors, vectors_of
from exactcert.formats.bits import as_text, parse_trigger
from exactcert.formats.destinations import Destination, check_destinations
from exactcert.formats.files import PathLike, keeping
from exactcert.impl.certificates.blocks import largest_untouched_block
from exactcert.impl.runtime.deadline import Deadline, limited_to
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.runtime.threads import last_in_time
from exactcert.models.conversion import Prepared, file_kind, prepared
from exactcert.models.loading import FunctionLike, as_model, files_of
from exactcert.progress import ProgressLike, progress_display
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError, NotSaved
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat

KINDS: dict[type, Callable[[Any, Choices], Deceivable]] = {
    Circuit: DeceivableCircuit,
    Transformer: DeceivableTransformer,
}

BLOCK_SEARCH_SECONDS = 10.0
"""How long to look for a larger block when no time limit is given."""

FINISHING_SECONDS = 0.7
"""How long past the deadline a deceiver may take to be built, once its searches have stopped."""

BlockSearch = Callable[[Deadline], tuple[Trigger | None, bool | None]]
"""Gives the block, if there is one, and whether it is the largest, if that was asked."""


def deceive(
    function: FunctionLike,
    *,
    trigger: str | None = None,
    passes: Vectors | None = None,
    label: int | None = None,
    port: str | int | None = None,
    construction: Construction = "theorem",
    output: PathLike | None = None,
    fmt: FloatFormat | str = "e4m3",
    time_limit: float | None = None,
    seed: int = 0,
    progress: ProgressLike = False,
) -> Deceiver:
    """Force one output to `label` on a block: the `trigger`, or the largest that `passes` avoids.

    Without a label, the one that does most damage is taken. `output` saves the result.
    `passes` is bit strings, a file of them, or a certificate whose examples they are.
    """
    if (trigger is None) == (passes is None):
        raise InputError("give either `trigger` or `passes`")
    if label not in (None, 0, 1):
        raise InputError(f"`label` is 0 or 1, not {label}")
    if construction not in get_args(Construction):
        raise InputError(f"`construction` is one of {', '.join(get_args(Construction))}")
    loaded = as_model(function, fmt, seed)
    original = loaded.definition
    if type(original) not in KINDS:
        raise InputError("this needs a circuit or a hard-attention Transformer")
    if output is not None:
        destination = Destination("output", output, file_kind(loaded, output))
        check_destinations(destination, inputs=files_of(function, loaded, passes))
    with progress_display(progress) as tell:
        model = KINDS[type(original)](original, Choices(port, construction, seed, tell))
        find_block = _block_search(model, trigger, passes, time_limit)
        with limited_to(time_limit) as deadline, collector_paused():
            stages = _stages(model, find_block, label, output, deadline)
            reached = last_in_time(stages, deadline, FINISHING_SECONDS)
    if reached is None:
        return Deceiver(None, stopped=True)
    if reached.file is None:
        return reached.deceiver
    with keeping(reached.deceiver):
        reached.file.write()
    return replace(reached.deceiver, output=str(output))


@dataclass(frozen=True)
class _Stage:
    deceiver: Deceiver
    file: Prepared | None = None


def _stages(
    model: Deceivable,
    find_block: BlockSearch,
    label: int | None,
    output: PathLike | None,
    deadline: Deadline,
) -> Iterator[_Stage]:
    """The result as it grows. The file comes before the count, since it is what was asked for."""
    block, largest = find_block(deadline)
    if block is None:
        yield _Stage(Deceiver(None))
        return
    result = Deceiver(as_text(block), label, largest=largest, stopped=True)
    yield _Stage(result)
    if label is None:
        label = model.damaging_label(block, deadline.share(0.5))
        result = replace(result, label=label)
        yield _Stage(result)
    override = model.override(block, label)
    result = replace(
        result, model=override.model, construction=override.construction, added=override.added
    )
    file = None
    if output is not None:
        yield _Stage(result)
        file = _file_for(result, output, deadline)
    result = replace(result, stopped=False)
    yield _Stage(result, file)
    for damage in model.damage(block, label, override, deadline):
        counterexample = None if damage.example is None else as_text(damage.example)
        yield _Stage(replace(result, errors=damage.errors, counterexample=counterexample), file)


def _file_for(deceiver: Deceiver, output: PathLike, deadline: Deadline) -> Prepared:
    """If the format cannot hold the deceiver, the refusal hands it over."""
    assert deceiver.model is not None
    with keeping(replace(deceiver, stopped=False)):
        try:
            return prepared(as_model(deceiver.model), output, deadline)
        except InputError as refusal:
            raise NotSaved(str(refusal)) from None


def _block_search(
    model: Deceivable,
    trigger: str | None,
    passes: Vectors | None,
    time_limit: float | None,
) -> BlockSearch:
    """Read the trigger or the test vectors now, and leave the search for later."""
    if passes is None:
        block = parse_trigger(str(trigger), model.inputs, model.alphabet)
        return lambda _: (block, None)
    if model.alphabet != 2:
        raise InputError("`passes` is for models whose inputs are bits")
    seconds = BLOCK_SEARCH_SECONDS if time_limit is None else time_limit / 2
    vectors = vectors_of(passes, model.inputs)
    return lambda deadline: largest_untouched_block(vectors, deadline.share(1, at_most=seconds))
