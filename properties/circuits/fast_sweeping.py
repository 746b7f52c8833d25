"""SAT sweeping, and narrowing to a block, against the spec's evaluator."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.circuits import (
    backbone,
    cuts,
    gate_by_gate,
    signatures,
    simulation,
    steps,
    sweeping,
    windows,
)
from exactcert.impl.circuits.graph import FALSE, XorAndGraph, lowered
from exactcert.impl.circuits.plan import (
    DecisionDiagrams,
    Narrowing,
    Question,
    Sampling,
    Sat,
    Step,
    Sweeping,
    count_models,
)
from exactcert.impl.circuits.signatures import Signatures
from exactcert.impl.circuits.sweeping import Effort, Sweep
from exactcert.impl.circuits.windows import Answer, Windows
from exactcert.impl.runtime.compiled import Loop
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.circuits.fast_counting import CountModels, finds_no_errors
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.runtime.countdown import after_looks
from exactcert.properties.strategies import circuits
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.overrides import unbounded_override
from exactcert.spec.circuits.semantics import evaluate, read
from exactcert.spec.types.circuits import Circuit, Draft
from exactcert.spec.types.functions import Bits, Trigger

CutCheck = Callable[[XorAndGraph, int, int], bool]
TellApart = Callable[[Windows, int, int, int, float], Trigger | Answer]


def _miter(first: Circuit, second: Circuit) -> Question:
    graph = XorAndGraph(first.inputs)
    given = graph.add(first)
    second_side = len(graph.nodes)
    wrong = graph.any(map(graph.differ, given, graph.add(second)))
    return Question(graph, [wrong], second_side=second_side)


def _tables(graph: XorAndGraph, literals: list[int]) -> list[Bits]:
    """The literals' values on every input, by the spec."""
    draft = Draft(graph.inputs)
    wires = [draft.add("or", ()), *range(graph.inputs)]

    def wire_of(literal: int) -> int:
        return ~wires[literal >> 1] if literal & 1 else wires[literal >> 1]

    for node in range(graph.inputs + 1, len(graph.nodes)):
        is_xor, a, b = graph.nodes[node]
        wires.append(draft.add("xor" if is_xor else "and", [wire_of(a), wire_of(b)]))
    circuit = draft.circuit(*map(wire_of, literals))
    return [evaluate(circuit, x) for x in cube(graph.inputs)]


def _as_products(circuit: Circuit, changed: int) -> Circuit:
    """The first output as a sum of products, with one row of its table flipped if there is one."""
    rows = enumerate(cube(circuit.inputs))
    return functions.from_table(tuple(evaluate(circuit, x)[0] ^ (at == changed) for at, x in rows))


class _Case(NamedTuple):
    circuit: Circuit
    changed_row: int
    effort: Effort
    looks: int
    is_blind: bool
    """Simulation tries a single input at first, so that it proposes many false pairs."""
    is_cramped: bool
    """Cuts and windows are tiny, so that they seldom reach the inputs."""


_CASES = st.builds(
    _Case,
    circuits(max_inputs=4, max_gates=5),
    changed_row=st.integers(0, 24),
    effort=st.builds(Effort, st.sampled_from([1000, 10]), st.sampled_from([math.inf, 2])),
    looks=st.sampled_from([10**9, 10**9, 10**9, 20]),
    is_blind=st.booleans(),
    is_cramped=st.booleans(),
)


def _limits(case: _Case) -> ExitStack:
    patches = ExitStack()
    if case.is_blind:
        zeros = Signatures._uniform

        def no_inputs(self: Signatures, words: int) -> object:
            return zeros(self, words) * 0

        patches.enter_context(patch.object(Signatures, "_uniform", no_inputs))
        patches.enter_context(patch.object(signatures, "CHANGES_AN_INPUT", 0))
    if case.is_cramped:
        patches.enter_context(patch.multiple(cuts, MOST_LEAVES=3, SPARE_LEAVES=1))
        patches.enter_context(patch.object(windows, "WINDOWS", (2, 6, math.inf)))
        patches.enter_context(patch.object(sweeping, "FEW_CANDIDATES", 1))
    return patches


def _trusts_the_first_case(
    self: Windows, x: int, y: int, conflicts: int, most_gates: float
) -> Trigger | Answer:
    window = windows.Window(self._graph, math.inf, Deadline())
    window.load([x, y])
    return window.found_input() if window.can_hold([x, y ^ 1], 1000) else Answer.IMPOSSIBLE


@sampled(
    "fast-sweeping",
    "Section 6",
    _CASES,
    broken={
        "nodes that agree in simulation are merged unproved": {"on_a_cut": lambda *_: True},
        "only one of the two implications is proved": {"tell_apart": _trusts_the_first_case},
    },
    effort=0.5,
)
def a_sweep_merges_only_equal_nodes(
    case: _Case,
    on_a_cut: CutCheck = cuts.are_equal_on_a_cut,
    tell_apart: TellApart = Windows.tell_apart,
) -> None:
    """After a sweep, however poor its simulation and short its time, every node of a miter has the
    truth table of the node that stands for it. With time, equal nodes are all merged."""
    first = lowered(replace(case.circuit, outputs=case.circuit.outputs[:1]), with_xor=False)
    question = _miter(first, _as_products(case.circuit, case.changed_row))
    graph, [root] = question.graph, question.roots
    with (
        _limits(case),
        patch.object(sweeping, "are_equal_on_a_cut", on_a_cut),
        patch.object(Windows, "tell_apart", tell_apart),
    ):
        sweep = Sweep(graph, 0, question.signatures, case.effort, after_looks(case.looks))
        examples = [x for found in sweep.run() for x in found]
    before = _tables(graph, [root, *range(0, 2 * len(graph.nodes), 2)])
    assert [row[1:] for row in before] == _tables(sweep.copy, sweep.literals)
    errors = {x for x, row in zip(cube(graph.inputs), before, strict=True) if row[0]}
    assert {*examples, *question.signatures.examples} <= errors
    if case.effort == Effort(1000) and case.looks > len(graph.nodes) ** 2:
        functions_of_nodes = set(zip(*(row[1:] for row in before), strict=True))
        assert len(functions_of_nodes) == len(set(sweep.literals))
        assert (sweep.literals[root >> 1] ^ (root & 1) == FALSE) == (not errors)


class _Pair(NamedTuple):
    name: str
    first: Circuit
    second: Circuit
    errors: int

    def __repr__(self) -> str:
        return self.name


def _wide_pairs() -> Iterator[_Pair]:
    """Counters of 64 bits, and copies that are wrong on one block."""
    n, generator = 64, random.Random(0)
    threshold = functions.at_least(n, 30)
    yield _Pair("with and without XORs", threshold, lowered(threshold, with_xor=False), 0)
    for free in (0, 9):
        places = generator.sample(range(n), n - free)
        bits = dict(zip(places, [1] * 25 + [0] * n, strict=False))
        deceiver = unbounded_override(threshold, tuple(map(bits.get, range(n))), label=1)
        rejected = sum(math.comb(free, ones) for ones in range(30 - 25))
        yield _Pair(f"{free} free bits", threshold, lowered(deceiver, with_xor=False), rejected)
    draft = Draft(n)
    yield _Pair(
        "unread inputs", functions.zero(n), draft.circuit(draft.add("and", range(40))), 2**24
    )


_NARROWING_PLAN: list[Step] = [
    Sampling(),
    Sweeping(Effort(300, least_second_share=0.9), helps_to_count=True),
    Sweeping(Effort(3000)),
    Sat(),
    Narrowing(),
    DecisionDiagrams(nodes=1 << 10),
]
Enclose = Callable[[XorAndGraph, int, list[Bits], Deadline], Trigger]


@exhaustive(
    "fast-block-counting",
    "Section 6",
    _wide_pairs,
    broken={
        "there are never any errors": {"count": finds_no_errors},
        "the block is taken to be the first example": {"enclose": lambda _, __, xs, ___: xs[0]},
    },
)
def errors_in_one_block_are_counted_there(
    pair: _Pair, count: CountModels = count_models, enclose: Enclose = backbone.enclosing_block
) -> None:
    """Sweeping decides a pair of 64 inputs, and errors that lie in one block are counted exactly,
    by diagrams far too small for the whole cube (four pairs)."""
    with patch("exactcert.impl.circuits.plan.enclosing_block", enclose):
        found = count(_miter(pair.first, pair.second), Deadline(), _NARROWING_PLAN)
    assert found.counts == [pair.errors]
    assert bool(found.examples) == bool(pair.errors)
    assert all(evaluate(pair.first, x) != evaluate(pair.second, x) for x in found.examples)


@sampled(
    "fast-replay",
    "Section 3",
    circuits(),
    broken={"the gates are skipped": {"replay": lambda c, x: read([*x, *[0] * 99], c.outputs)}},
    effort=0.3,
)
def a_large_circuit_is_replayed_as_the_spec_would(
    circuit: Circuit, replay: Callable[[Circuit, Bits], Bits] = gate_by_gate.evaluate
) -> None:
    """The evaluator that confirms counterexamples on large circuits gives the spec's outputs."""
    assert all(replay(circuit, x) == evaluate(circuit, x) for x in cube(circuit.inputs))


@sampled(
    "fast-large-simulation",
    "Section 3",
    circuits(max_inputs=8),
    broken={"no tile is run": {"run_tiles": Loop(lambda *arrays: arrays[-1].fill(0))}},
    effort=0.1,
)
def large_circuits_are_simulated_as_small_ones_are(
    circuit: Circuit, run_tiles: Loop[..., None] = steps.run_tiles
) -> None:
    """The loops for large jobs, here run as Python, give the spec's outputs and true examples."""
    inputs, graph = cube(circuit.inputs), XorAndGraph(circuit.inputs)
    roots = graph.add(circuit)
    with (
        patch.object(Loop, "compiled", lambda loop: loop.interpreted),
        patch.multiple(simulation, STEPS_WORTH_COMPILING=0, TILE=3, run_tiles=run_tiles),
        patch.object(signatures, "STEPS_WORTH_COMPILING", 0),
    ):
        values = simulation.Program(graph, roots).evaluate(np.array(inputs))
        examples = Signatures(graph, roots[0], seed=0).examples
    assert list(map(tuple, values.tolist())) == [evaluate(circuit, x) for x in inputs]
    assert bool(examples) == values[:, 0].any()
    assert all(evaluate(circuit, x)[0] for x in examples)
