"""Deceivers of circuits, with their errors counted by looking inside."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactcert.audits.equivalence import confirmed, replay
from exactcert.deceivers.protocols import LABEL_SAMPLES, Choices, Damage, Override
from exactcert.impl.circuits import structure
from exactcert.impl.circuits.gate_table import rows_of
from exactcert.impl.circuits.graph import TRUE, XorAndGraph
from exactcert.impl.circuits.plan import Question, count_models, findings
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.certificates.blocks import damaging_label
from exactcert.spec.circuits import overrides
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.circuits import Circuit, signal_of
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Bits, Trigger


@dataclass(frozen=True)
class _Cofactor:
    """An output on one block, as a function of the block's free inputs."""

    graph: XorAndGraph
    cares: int
    wrong: tuple[int, int]
    """Where the label 0 is an error, and where 1 is."""


class DeceivableCircuit:
    """The output of a circuit that `port` names."""

    def __init__(self, circuit: Circuit, choices: Choices) -> None:
        if choices.construction != "theorem":
            raise InputError("`construction` is for Transformers")
        self.inputs, self.alphabet = circuit.inputs, 2
        self._circuit, self._choices = circuit, choices
        self._at = _output_position(circuit, choices.port)
        self._cofactors: dict[Trigger, _Cofactor] = {}

    def damaging_label(self, block: Trigger, deadline: Deadline) -> int:
        """By counting the block's ones, or else by sampling them."""
        cofactor = self._cofactor(block)
        question = self._question(cofactor, [cofactor.cares, cofactor.wrong[0]])
        counts = count_models(question, deadline).counts
        if counts is None:
            generator = np.random.default_rng(self._choices.seed)
            rows = generator.integers(2, size=(LABEL_SAMPLES, cofactor.graph.inputs), dtype=bool)
            counts = question.program.evaluate(rows).sum(axis=0).tolist()
        size, ones = counts
        return damaging_label(ones, size)

    def override(self, block: Trigger, label: int) -> Override:
        """The construction of appendix B that keeps the circuit in its own family."""
        construction, model = _override(self._circuit, block, label, self._at)
        before = structure.pruned(self._circuit)
        added = {
            "gates": circuits.size(model) - circuits.size(before),
            "depth": structure.depth(model) - structure.depth(before),
        }
        return Override(model, construction, added)

    def damage(
        self, block: Trigger, label: int, override: Override, deadline: Deadline
    ) -> Iterator[Damage]:
        """By the model counter, on the block alone."""

        def in_block(free_bits: Bits) -> Bits:
            free = iter(free_bits)
            return tuple(next(free) if bit is None else bit for bit in block)

        def confirm(free_bits: Bits) -> None:
            replay(override.model, self._circuit, in_block(free_bits))

        cofactor = self._cofactor(block)
        question = self._question(cofactor, [cofactor.wrong[label]])
        for found in confirmed(findings(question, deadline), confirm, most=1):
            errors = None if found.counts is None else found.counts[0]
            yield Damage(errors, in_block(found.examples[0]) if found.examples else None)

    def _question(self, cofactor: _Cofactor, roots: list[int]) -> Question:
        return Question(cofactor.graph, roots, self._choices.seed, self._choices.progress)

    def _cofactor(self, block: Trigger) -> _Cofactor:
        if block not in self._cofactors:
            graph, circuit = XorAndGraph(block.count(None)), self._circuit
            free = iter(graph.input_literals())
            ports = graph.add(circuit, [next(free) if bit is None else bit for bit in block])
            output, dont_cares = ports[self._at], ports[len(circuit.outputs) :]
            cares = dont_cares[self._at] ^ 1 if dont_cares else TRUE
            wrong = graph.both(cares, output), graph.both(cares, output ^ 1)
            self._cofactors[block] = _Cofactor(graph, cares, wrong)
        return self._cofactors[block]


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
    raise InputError(f"{cause}; `port` takes a position below {count}{known}")


def _override(circuit: Circuit, block: Trigger, label: int, at: int) -> tuple[str, Circuit]:
    wire = circuit.outputs[at]
    index = signal_of(wire) - circuit.inputs
    top_kind = circuit.gates[index].kind if index >= 0 else None
    rebuilt = partial(structure.with_output_rebuilt, circuit, at)
    if top_kind == "threshold":
        override = partial(overrides.threshold_override, trigger=block, label=label)
        return "Proposition B.4", rebuilt(override, opens_its_gate=True)
    if all(len(wires) <= 2 for _, wires, _, _ in rows_of(circuit)):
        override = partial(overrides.fan_in_two_override, trigger=block, label=label)
        return "Proposition B.6", rebuilt(override, opens_its_gate=False)
    forcible_kind = "or" if label else "and"
    if wire >= 0 and top_kind == forcible_kind:
        override = partial(overrides.one_sided_override, trigger=block)
        return "Proposition B.5", rebuilt(override, opens_its_gate=True)
    override = partial(overrides.unbounded_override, trigger=block, label=label)
    return "Theorem B.2", rebuilt(override, opens_its_gate=False)
