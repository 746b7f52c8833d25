"""Compare two circuits by looking inside them."""

from collections.abc import Sequence
from dataclasses import replace

from exactcert.impl.circuits.counting import ModelCount, count_models
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.runtime.progress import Progress
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.circuits import Circuit, Wire, ports, signal_of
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

        def moved(wire: Wire) -> Wire:
            if signal_of(wire) >= target.inputs:
                return wire
            return inputs[wire] if wire >= 0 else ~inputs[~wire]

        target = replace(
            target,
            gates=tuple(replace(g, wires=tuple(map(moved, g.wires))) for g in target.gates),
            outputs=tuple(map(moved, target.outputs)),
            dont_cares=target.dont_cares and tuple(map(moved, target.dont_cares)),
        )
    if outputs is not None:
        dont_cares = target.dont_cares and tuple(target.dont_cares[at] for at in outputs)
        target = replace(
            target, outputs=tuple(target.outputs[at] for at in outputs), dont_cares=dont_cares
        )
    return target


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
        raise InputError(f"the ports cannot be matched by name, as {cause}; try --match position")
    return [places[name] for name in names]


@collector_paused()
def compare(
    model: Circuit, target: Circuit, deadline: Deadline, seed: int, progress: Progress
) -> ModelCount:
    """The inputs on which the two differ where the target cares; then those that the model accepts."""
    graph, count = XorAndGraph(model.inputs), len(model.outputs)
    given, wanted = graph.add(model)[:count], graph.add(target)
    ignored = wanted[count:] or [FALSE] * count
    wrong = graph.any(
        graph.both(graph.differ(a, b), dont_care ^ 1)
        for a, b, dont_care in zip(given, wanted[:count], ignored, strict=True)
    )
    roots = [wrong, graph.both(wrong, given[0])] if count == 1 else [wrong]
    found = count_models(graph, roots, deadline, seed, progress)
    for x in found.examples:
        replay(model, target, x)
    return found


def replay(model: Circuit, target: Circuit, x: Bits) -> None:
    """Confirm a counterexample with the spec, which shares no code with what found it."""
    given = circuits.evaluate(model, x)
    wanted = circuits.evaluate(Circuit(target.inputs, target.gates, tuple(ports(target))), x)
    ignored = wanted[len(given) :] or (0,) * len(given)
    if all(a == b or dont_care for a, b, dont_care in zip(given, wanted, ignored, strict=False)):
        raise RuntimeError(f"exactcert is at fault: the counterexample {x} does not replay")
