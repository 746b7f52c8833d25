"""Make a model that passes the tests and is still wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike as OsPathLike

import numpy as np
from numpy.typing import NDArray

from exactcert.api.equivalence import replay
from exactcert.api.functions import FunctionLike, file_of, load_function
from exactcert.api.progress import Progress, silent
from exactcert.formats.bits import as_text, parse_inputs, parse_trigger, read_inputs
from exactcert.formats.circuits import circuit_suffix, write_circuit
from exactcert.formats.files import PathLike, check_destination
from exactcert.impl.blocks import largest_untouched_block
from exactcert.impl.circuits import Program
from exactcert.impl.counting import census
from exactcert.impl.deadline import Deadline, limited_to
from exactcert.impl.logic import TRUE, Logic
from exactcert.spec import circuits, overrides
from exactcert.spec.blocks import damaging_label
from exactcert.spec.types.circuits import Circuit, signal_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits, Trigger

BLOCK_SEARCH_SECONDS = 10.0
"""How long to look for a larger block when no time limit is given."""

LABEL_SAMPLES = 4096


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
    model: Circuit | None = field(default=None, repr=False)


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
    output: PathLike | None = None,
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
        circuit_suffix(output)
        check_destination(output, [file_of(function), passes if isinstance(passes, str) else None])
    original = load_function(function)
    at = _output_position(original, port)
    with limited_to(time_limit) as deadline:
        if passes is None:
            block, largest = parse_trigger(str(trigger), original.inputs), None
        else:
            search = deadline.share(0.5, BLOCK_SEARCH_SECONDS if time_limit is None else time_limit)
            untouched, largest = largest_untouched_block(_vectors(passes, original.inputs), search)
            if untouched is None:
                return Deceiver(None)
            block = untouched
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
        x = tuple(next(free) if bit is None else bit for bit in block)
        replay(model, original, x)
        counterexample = as_text(x)
    if output is not None:
        write_circuit(model, output)
    return Deceiver(
        as_text(block),
        damage.label,
        counterexample,
        damage.errors,
        added,
        construction,
        largest,
        model,
    )


def _vectors(passes: PathLike | Iterable[str], inputs: int) -> NDArray[np.bool_]:
    if isinstance(passes, str | OsPathLike):
        return read_inputs(passes, inputs)
    return parse_inputs(((f"vector {at}", text) for at, text in enumerate(passes, 1)), inputs)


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
