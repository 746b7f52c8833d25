"""Compare two circuits by looking inside them: pair their ports, build the miter, and replay."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.plan import PLAN, UNFINISHED, Question, Step, findings
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.runtime.threads import last_in_time
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.circuits import Circuit, Gate, Wire, ports, signal_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits


def paired(target: Circuit, model: Circuit, by_name: bool) -> Circuit:
    """The target with its ports in the order of the model's."""
    if len(model.outputs) != len(target.outputs):
        raise InputError(
            f"the model has {len(model.outputs)} outputs and the target has {len(target.outputs)}"
        )
    if not by_name:
        return target
    inputs = _places("input", target.input_names, model.input_names)
    outputs = _places("output", model.output_names, target.output_names)
    if inputs is not None:
        target = _with_inputs_at(target, inputs)
    if outputs is not None:
        dont_cares = target.dont_cares and tuple(target.dont_cares[at] for at in outputs)
        target = replace(
            target, outputs=tuple(target.outputs[at] for at in outputs), dont_cares=dont_cares
        )
    return target


@collector_paused()
def _with_inputs_at(circuit: Circuit, places: list[int]) -> Circuit:
    def moved(wire: Wire) -> Wire:
        if signal_of(wire) >= circuit.inputs:
            return wire
        return places[wire] if wire >= 0 else ~places[~wire]

    def moved_gate(gate: Gate) -> Gate:
        if min(map(signal_of, gate.wires), default=circuit.inputs) >= circuit.inputs:
            return gate
        return replace(gate, wires=tuple(map(moved, gate.wires)))

    return replace(
        circuit,
        gates=tuple(map(moved_gate, circuit.gates)),
        outputs=tuple(map(moved, circuit.outputs)),
        dont_cares=circuit.dont_cares and tuple(map(moved, circuit.dont_cares)),
    )


def _places(
    side: str, names: Sequence[str] | None, among: Sequence[str] | None
) -> list[int] | None:
    """Where each name stands among the others, or None if positions already match."""
    if names is None or among is None or names == among:
        return None
    places = {name: at for at, name in enumerate(among)}
    if len(places) < len(among) or set(names) != set(places):
        strays = sorted(set(names) ^ set(places))
        cause = f"only one has an {side} {strays[0]!r}" if strays else f"an {side} name repeats"
        raise InputError(f'the ports cannot be matched by name, as {cause}; try `match="position"`')
    return [places[name] for name in names]


@collector_paused()
def compare(
    model: Circuit,
    target: Circuit,
    deadline: Deadline,
    seed: int,
    progress: Progress,
    plan: Sequence[Step] = PLAN,
) -> ModelCount:
    """The inputs on which the two differ where the target cares; then those that the model accepts.

    It returns at the deadline with the best so far, in which every example has been replayed.
    """

    def results() -> Iterator[ModelCount]:
        graph = XorAndGraph(model.inputs)
        question = Question(graph, miter(graph, model, target), seed, progress)
        yield from confirmed(findings(question, deadline, plan), partial(replay, model, target))

    return last_in_time(results(), deadline) or UNFINISHED


def miter(graph: XorAndGraph, model: Circuit, target: Circuit) -> list[int]:
    """Add both circuits, and give the literal of an error; with one output, also of a false accept."""
    count = len(model.outputs)
    given = graph.add(model)[:count]
    wanted = graph.add(target)
    ignored = wanted[count:] or [FALSE] * count
    wrong = graph.any(
        graph.both(graph.differ(a, b), dont_care ^ 1)
        for a, b, dont_care in zip(given, wanted[:count], ignored, strict=True)
    )
    return [wrong, graph.both(wrong, given[0])] if count == 1 else [wrong]


def confirmed(
    results: Iterable[ModelCount], confirm: Callable[[Bits], None], most: int | None = None
) -> Iterator[ModelCount]:
    """The results with confirmed examples only, which is slow on a large circuit.

    While the search goes on, one example is enough. The last result then grows to the `most`.
    """
    confirm_once = cache(confirm)

    def first_examples(found: ModelCount, count: int) -> ModelCount:
        for example in found.examples[:count]:
            confirm_once(example)
        return replace(found, examples=found.examples[:count])

    found = UNFINISHED
    for found in results:
        yield first_examples(found, 1)
    for count in range(2, len(found.examples[:most]) + 1):
        yield first_examples(found, count)


def replay(model: Circuit, target: Circuit, x: Bits) -> None:
    """Confirm a counterexample with the spec, which shares no code with what found it."""
    given = circuits.evaluate(model, x)
    if target.dont_cares:
        target = Circuit(target.inputs, target.gates, tuple(ports(target)))
    wanted = circuits.evaluate(target, x)
    ignored = wanted[len(given) :] or (0,) * len(given)
    if all(a == b or dont_care for a, b, dont_care in zip(given, wanted, ignored, strict=False)):
        raise RuntimeError(f"exactcert is at fault: the counterexample {x} does not replay")
