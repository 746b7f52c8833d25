"""Make a model that passes the tests and is still wrong."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from exactcert.api.conversion import convert, require_writable
from exactcert.api.equivalence import replay
from exactcert.api.functions import FunctionLike, file_of, load_function
from exactcert.api.progress import Progress, silent
from exactcert.formats.bits import as_text, parse_inputs, parse_trigger, read_inputs
from exactcert.formats.files import PathLike, check_destination
from exactcert.impl.attention import Forward
from exactcert.impl.backends import NUMPY
from exactcert.impl.blocks import largest_untouched_block
from exactcert.impl.circuits import Program
from exactcert.impl.counting import census
from exactcert.impl.deadline import Deadline, limited_to
from exactcert.impl.domains import Grid, Rows, Sample
from exactcert.impl.logic import TRUE, Logic
from exactcert.spec import circuits, overrides
from exactcert.spec.attention_overrides import head_override, one_gamma_code, positional_override
from exactcert.spec.blocks import damaging_label
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit, signal_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits, Trigger
from exactcert.spec.types.precision import FloatFormat

BLOCK_SEARCH_SECONDS = 10.0
"""How long to look for a larger block when no time limit is given."""

LABEL_SAMPLES = 4096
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


@dataclass(frozen=True)
class Deceiver:
    trigger: str | None
    """None, like the rest, if the test vectors cover the domain."""
    label: int | None = None
    counterexample: str | None = None
    errors: int | None = None
    """None if the block could not be counted."""
    added: dict[str, int] | None = None
    construction: str | None = None
    largest: bool | None = None
    """With test vectors: whether no larger block avoids them, for certain."""
    model: Circuit | Transformer | None = field(default=None, repr=False)


@dataclass(frozen=True)
class _Damage:
    label: int
    errors: int | None
    example: Bits | None
    """The free inputs of one point that the label gets wrong."""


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
    if output is not None:
        check_destination(
            output, [file_of(function), passes if isinstance(passes, str | os.PathLike) else None]
        )
    original = require_writable(load_function(function, fmt, seed), output)
    with limited_to(time_limit) as deadline:
        search = deadline.share(0.5, BLOCK_SEARCH_SECONDS if time_limit is None else time_limit)
        block, largest = _block(original, trigger, passes, search)
        if block is None:
            return Deceiver(None)
        if isinstance(original, Transformer):
            result = _deceive_transformer(
                original, block, label, construction, deadline, seed, progress
            )
        elif construction != "theorem":
            raise InputError("--construction is for Transformers")
        else:
            result = _deceive_circuit(
                original, _output_position(original, port), block, label, deadline, seed, progress
            )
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
        vectors = read_inputs(passes, model.inputs)
    else:
        vectors = parse_inputs(
            ((f"vector {at}", text) for at, text in enumerate(passes, 1)), model.inputs, 2
        )
    return largest_untouched_block(vectors == 1, deadline)


def _deceive_circuit(
    original: Circuit,
    at: int,
    block: Trigger,
    label: int | None,
    deadline: Deadline,
    seed: int,
    progress: Progress,
) -> Deceiver:
    damage = _circuit_damage(original, at, block, label, deadline, seed, progress)
    construction, model = _override(original, block, damage.label, at)
    before = circuits.pruned(original)
    added = {
        "gates": circuits.size(model) - circuits.size(before),
        "depth": circuits.depth(model) - circuits.depth(before),
    }
    counterexample = None
    if damage.example is not None:
        free = iter(damage.example)
        replay(model, original, x := tuple(next(free) if bit is None else bit for bit in block))
        counterexample = as_text(x)
    return Deceiver(
        as_text(block),
        damage.label,
        counterexample,
        damage.errors,
        added,
        construction,
        model=model,
    )


def _deceive_transformer(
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
    points = (
        grid
        if grid.size * original.inputs <= MOST_BLOCK_TOKENS
        else Sample(grid, LABEL_SAMPLES, seed)
    )
    fixed, forward = np.array([token or 0 for token in block]), Forward(original, NUMPY)
    counts, examples, step = [0, 0], dict[int, Rows](), max(1, TOKENS_AT_ONCE // original.inputs)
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
    model, example = override(original, block, label), examples.get(1 - label)
    if example is not None and (Forward(model, NUMPY).logits(example[None])[0] >= 0) != label:
        raise RuntimeError(f"exactcert is at fault: the counterexample {example} does not replay")
    heads = [sum(len(layer.heads) for layer in m.layers) for m in (model, original)]
    added = {"heads": heads[0] - heads[1], "coordinates": model.width - original.width}
    if construction == "positional":
        added["layers"] = len(model.layers) - len(original.layers)
    errors = counts[1 - label] if points is grid and sum(counts) == grid.size else None
    return Deceiver(
        as_text(block),
        label,
        None if example is None else as_text(example),
        errors,
        added,
        source,
        model=model,
    )


def _output_position(circuit: Circuit, port: str | int | None) -> int:
    names, count = circuit.output_names or (), len(circuit.outputs)
    if port is None and count == 1:
        return 0
    if port in names:
        return names.index(port)
    if str(port) in map(str, range(count)):
        return int(str(port))
    cause = f"the circuit has {count} outputs" if port is None else f"there is no output {port!r}"
    known = f", or a name such as {names[0]!r}" if names else ""
    raise InputError(f"{cause}; --output takes a position below {count}{known}")


def _circuit_damage(
    circuit: Circuit,
    at: int,
    block: Trigger,
    label: int | None,
    deadline: Deadline,
    seed: int,
    progress: Progress,
) -> _Damage:
    logic = Logic(block.count(None))
    free = iter(logic.input_literals())
    ports = logic.add(circuit, [next(free) if bit is None else bit for bit in block])
    cares = ports[len(circuit.outputs) + at] ^ 1 if circuit.dont_cares else TRUE
    wrong = [logic.both(cares, ports[at] ^ forced) for forced in (0, 1)]
    if label is None:
        counts = census(logic, [cares, wrong[0]], deadline.share(0.5), seed, progress).counts
        if counts is None:
            rows = np.random.default_rng(seed).integers(
                2, size=(LABEL_SAMPLES, logic.inputs), dtype=bool
            )
            counts = Program(logic, [cares, wrong[0]]).evaluate(rows).sum(axis=0).tolist()
        label = damaging_label(counts[1], counts[0])
    found = census(logic, [wrong[label]], deadline, seed, progress)
    return _Damage(
        label, found.counts[0] if found.counts else None, next(iter(found.examples), None)
    )


def _override(circuit: Circuit, block: Trigger, label: int, at: int) -> tuple[str, Circuit]:
    """The paper's construction for the circuit's own family."""
    wire = circuit.outputs[at]
    top = (
        circuit.gates[signal_of(wire) - circuit.inputs]
        if signal_of(wire) >= circuit.inputs
        else None
    )
    if top and top.kind == "threshold":
        return "Proposition B.4", overrides.threshold_override(circuit, block, label, at)
    if all(len(gate.wires) <= 2 for gate in circuit.gates):
        return "Proposition B.6", overrides.fan_in_two_override(circuit, block, label, at)
    if top and wire >= 0 and top.kind == ("or" if label else "and"):
        return "Proposition B.5", overrides.one_sided_override(circuit, block, at)
    return "Theorem B.2", overrides.unbounded_override(circuit, block, label, at)
