"""Deceivers of circuits, with their errors counted by looking inside."""

from dataclasses import dataclass

import numpy as np

from exactcert.audits.equivalence import replay
from exactcert.deceivers.results import LABEL_SAMPLES, Deceiver
from exactcert.formats.bits import as_text
from exactcert.impl.circuits.graph import TRUE, XorAndGraph
from exactcert.impl.circuits.plan import Question, count_models
from exactcert.impl.circuits.simulation import Program
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.runtime.progress import Progress
from exactcert.spec.certificates.blocks import damaging_label
from exactcert.spec.circuits import overrides
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.circuits import Circuit, signal_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits, Trigger


@dataclass(frozen=True)
class _Damage:
    label: int
    errors: int | None
    example: Bits | None
    """The free inputs of one point that the label gets wrong."""


@collector_paused()
def deceive_circuit(
    original: Circuit,
    port: str | int | None,
    block: Trigger,
    label: int | None,
    deadline: Deadline,
    seed: int,
    progress: Progress,
) -> Deceiver:
    at = _output_position(original, port)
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
    graph = XorAndGraph(block.count(None))
    free = iter(graph.input_literals())
    ports = graph.add(circuit, [next(free) if bit is None else bit for bit in block])
    cares = ports[len(circuit.outputs) + at] ^ 1 if circuit.dont_cares else TRUE
    wrong = [graph.both(cares, ports[at] ^ forced) for forced in (0, 1)]
    if label is None:
        counts = count_models(
            Question(graph, [cares, wrong[0]], seed, progress), deadline.share(0.5)
        ).counts
        if counts is None:
            rows = np.random.default_rng(seed).integers(
                2, size=(LABEL_SAMPLES, graph.inputs), dtype=bool
            )
            counts = Program(graph, [cares, wrong[0]]).evaluate(rows).sum(axis=0).tolist()
        label = damaging_label(counts[1], counts[0])
    found = count_models(Question(graph, [wrong[label]], seed, progress), deadline)
    return _Damage(
        label, found.counts[0] if found.counts else None, next(iter(found.examples), None)
    )


def _override(circuit: Circuit, block: Trigger, label: int, at: int) -> tuple[str, Circuit]:
    """The paper's construction for the circuit's own family."""
    wire = circuit.outputs[at]
    index = signal_of(wire) - circuit.inputs
    top = circuit.gates[index] if index >= 0 else None
    if top and top.kind == "threshold":
        return "Proposition B.4", overrides.threshold_override(circuit, block, label, at)
    if all(len(gate.wires) <= 2 for gate in circuit.gates):
        return "Proposition B.6", overrides.fan_in_two_override(circuit, block, label, at)
    if top and wire >= 0 and top.kind == ("or" if label else "and"):
        return "Proposition B.5", overrides.one_sided_override(circuit, block, at)
    return "Theorem B.2", overrides.unbounded_override(circuit, block, label, at)
