"""What a search cannot do against the trigger deceivers, and which stronger queries can."""

import random
from collections.abc import Callable, Sequence

from hypothesis import strategies as st

from exactcert.properties.certificates.blocks import siblings
from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import triggered_circuits, triggered_tables
from exactcert.spec.certificates import blocks
from exactcert.spec.circuits.overrides import threshold_override
from exactcert.spec.circuits.semantics import fires, read
from exactcert.spec.search import queries as spec
from exactcert.spec.types.circuits import Circuit, Gate
from exactcert.spec.types.functions import Bits, Trigger, TruthTable

SOURCE = "Section 6"


def _always_one(target: TruthTable, trigger: Trigger) -> TruthTable:
    return blocks.override(target, trigger, 1)


def _on_half_the_coordinates(target: TruthTable, trigger: Trigger) -> TruthTable:
    half = len(trigger) // 2
    return blocks.deceiver(target, (None,) * half + trigger[half:])


def _chosen_in_advance(
    target: TruthTable, deceivers: Sequence[TruthTable], *_: object
) -> TruthTable:
    return deceivers[-1]


def _strategy(n: int, seed: int) -> spec.Strategy:
    """Any function of the whole transcript that never asks twice."""

    def next_query(seen: spec.Transcript) -> Bits:
        unasked = [x for x in blocks.cube(n) if x not in dict(seen)]
        return random.Random(f"{seed} {seen}").choice(unasked)

    return next_query


@sampled(
    "adaptive-queries",
    SOURCE,
    st.tuples(triggered_tables(), st.integers(0, 2**16)),
    broken={
        "the blocks overlap": {"deceiver": _on_half_the_coordinates},
        "the adversary picks its block in advance": {"adversary": _chosen_in_advance},
    },
    effort=0.4,
)
def adaptive_label_queries_still_need_every_block(
    case: tuple[tuple[TruthTable, Trigger], int],
    deceiver: Callable[..., TruthTable] = blocks.deceiver,
    adversary: Callable[..., TruthTable | None] = spec.adversary,
) -> None:
    """The best adaptive search needs 2^t label queries to tell the target from its 2^t deceivers:
    after any 2^t − 1, some deceiver has given the very answers of the target."""
    (target, trigger), seed = case
    deceivers = [deceiver(target, sibling) for sibling in siblings(trigger)]
    assert spec.label_queries_needed(target, deceivers) == len(deceivers)
    strategy, too_few = _strategy(len(trigger), seed), len(deceivers) - 1
    hidden = adversary(target, deceivers, strategy, too_few)
    assert hidden in deceivers and hidden is not None and hidden != target
    assert spec.transcript(strategy, hidden, too_few) == spec.transcript(strategy, target, too_few)


def _on_a_sample(target: TruthTable, model: TruthTable) -> Bits | None:
    all_but_one = dict(list(target.items())[1:])
    return spec.equivalence_query(all_but_one, model)


@sampled(
    "one-equivalence-query",
    SOURCE,
    triggered_tables(),
    broken={
        "the query compares all inputs but one": {"query": _on_a_sample},
        "σ is always 1": {"deceiver": _always_one},
    },
    effort=0.4,
)
def one_equivalence_query_catches_any_deceiver(
    case: tuple[TruthTable, Trigger],
    query: Callable[..., Bits | None] = spec.equivalence_query,
    deceiver: Callable[..., TruthTable] = blocks.deceiver,
) -> None:
    """One equivalence query passes the target, and catches any of its 2^t deceivers with an input
    that shows the pattern π."""
    target, trigger = case
    assert query(target, target) is None
    for sibling in siblings(trigger):
        model = deceiver(target, sibling)
        x = query(target, model)
        assert x is not None and model[x] != target[x]
        assert [other for other in siblings(trigger) if blocks.in_block(x, other)] == [sibling]


def _only_whether_it_fires(gate: Gate, x: Bits) -> int:
    return int(fires(gate, read(x, gate.wires)))


def _with_no_baseline(n: int, surplus_on: Callable[[Bits], int]) -> Trigger:
    return spec.recovered_trigger(n, lambda x: surplus_on(x) if any(x) else 0)


@sampled(
    "trigger-from-sums",
    SOURCE,
    triggered_circuits("tc0", 6),
    broken={
        "only the gate's output is read": {"surplus": _only_whether_it_fires},
        "the threshold is taken for 0": {"recovered": _with_no_baseline},
    },
    effort=0.4,
)
def the_trigger_gates_sum_gives_the_trigger_away(
    case: tuple[Circuit, Trigger, int],
    surplus: Callable[[Gate, Bits], int] = spec.surplus,
    recovered: Callable[..., Trigger] = spec.recovered_trigger,
) -> None:
    """In the deceiver of Proposition B.4, reading the sum of the added gate on n + 1 inputs recovers
    both the coordinates I and the pattern π, and so the block on which the output is forced."""
    circuit, trigger, label = case
    deceiver = threshold_override(circuit, trigger, label)
    check = deceiver.gates[deceiver.gates[-1].wires[-1] - deceiver.inputs]
    asked: list[Bits] = []

    def surplus_on(x: Bits) -> int:
        asked.append(x)
        return surplus(check, x)

    found = recovered(circuit.inputs, surplus_on)
    assert found == trigger
    assert len(asked) == circuit.inputs + 1
    assert table_of(deceiver) == blocks.override(table_of(circuit), found, label)
