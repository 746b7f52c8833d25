"""Compare two circuits by looking inside them: build the miter, count, and replay."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from exactcert.impl.circuits import gate_by_gate
from exactcert.impl.circuits.counting import ModelCount
from exactcert.impl.circuits.gate_table import GateTable
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.plan import PLAN, UNFINISHED, Question, Step, findings
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.memory import collector_paused
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.runtime.threads import last_in_time
from exactcert.spec.circuits import semantics
from exactcert.spec.types.circuits import Circuit, ports
from exactcert.spec.types.functions import Bits

MOST_GATES_FOR_THE_SPEC = 5_000
"""The spec's evaluator takes a hundredth of a second on so many."""


class Difference(NamedTuple):
    """Both circuits' outputs on an input, and the places that differ and matter."""

    got: Bits
    expected: Bits
    places: list[int]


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
    found = circuit_findings(model, target, deadline, seed, progress, plan)
    return last_in_time(confirmed(found, partial(replay, model, target)), deadline) or UNFINISHED


def circuit_findings(
    model: Circuit,
    target: Circuit,
    deadline: Deadline,
    seed: int,
    progress: Progress,
    plan: Sequence[Step] = PLAN,
) -> Iterator[ModelCount]:
    """What the model counter finds of the two circuits' miter."""
    graph = XorAndGraph(model.inputs)
    roots, second_side = miter(
        graph,
        add_model=lambda: graph.add(model)[: len(model.outputs)],
        add_target=lambda: graph.add(target),
        model_is_smaller=_wire_count(model) <= _wire_count(target),
    )
    yield from findings(Question(graph, roots, seed, progress, second_side), deadline, plan)


def _wire_count(circuit: Circuit) -> int:
    gates = circuit.gates
    return len(gates.wires) if isinstance(gates, GateTable) else sum(len(g.wires) for g in gates)


def miter(
    graph: XorAndGraph,
    add_model: Callable[[], list[int]],
    add_target: Callable[[], list[int]],
    model_is_smaller: bool,
) -> tuple[list[int], int]:
    """The literal of an error, with one output also of a false accept; and the second side's start.

    The target gives its outputs and then any don't-cares. The smaller side is added first, so that
    the second has whatever was planted in a copy.
    """
    first = add_model() if model_is_smaller else add_target()
    second_side = len(graph.nodes)
    given, wanted = (first, add_target()) if model_is_smaller else (add_model(), first)
    count = len(given)
    ignored = wanted[count:] or [FALSE] * count
    wrong = graph.any(
        graph.both(graph.differ(a, b), dont_care ^ 1)
        for a, b, dont_care in zip(given, wanted[:count], ignored, strict=True)
    )
    roots = [wrong, graph.both(wrong, given[0])] if count == 1 else [wrong]
    return roots, second_side


def confirmed(
    results: Iterable[ModelCount], confirm: Callable[[Bits], object], most: int | None = None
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


def replay(model: Circuit, target: Circuit, x: Bits) -> Difference:
    """Confirm a counterexample on the gates as given, by code that had no part in finding it."""
    count = len(model.outputs)
    got, wanted = _port_values(model, x)[:count], _port_values(target, x)
    ignored = wanted[count:] or (0,) * count
    places = [at for at in range(count) if got[at] != wanted[at] and not ignored[at]]
    if not places:
        raise RuntimeError(f"exactcert is at fault: the counterexample {x} does not replay")
    return Difference(got, wanted[:count], places)


def _port_values(circuit: Circuit, x: Bits) -> Bits:
    whole = replace(circuit, outputs=tuple(ports(circuit)), output_names=None, dont_cares=None)
    is_small = len(circuit.gates) <= MOST_GATES_FOR_THE_SPEC
    return semantics.evaluate(whole, x) if is_small else gate_by_gate.evaluate(whole, x)
