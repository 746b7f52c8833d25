"""A circuit class that is too large to list: the paper's deceivers first, and then Z3's."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

from exactcert.classes.description import too_large_to_list
from exactcert.formats.bits import as_text
from exactcert.impl.circuits.simulation import truth_tables
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.deadline import Deadline
from exactcert.sources.classes.common import ClassSource
from exactcert.sources.classes.listed import list_class
from exactcert.sources.oracles import Hypotheses, OracleSource
from exactcert.sources.source import Listing
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import overrides
from exactcert.spec.circuits.functions import from_table
from exactcert.spec.circuits.semantics import fits, truth_table
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.circuits import Budget, Circuit


@dataclass(frozen=True, eq=False, kw_only=True)
class SolvedClass(ClassSource, OracleSource):
    """A member is known by a circuit within the budget."""

    budget: Budget
    oracle: ClassVar[str] = "Z3"
    _constructed: dict[str, Circuit] = field(default_factory=dict, repr=False)
    """The paper's deceivers that fit the budget, by truth table, once they have been built."""

    def known(self, deadline: Deadline) -> Listing:
        """The paper's deceivers, where the budget allows them."""
        self._construct(deadline)
        is_member = fits(self._circuit, self.budget) or bool(self._constructed)
        if not is_member and self._solver.member(self._labels, deadline) is None:
            raise self.outside_the_class()
        return self.listing_of(self._as_hypotheses(self._constructed))

    def escaping(self, sample: Collection[int], mistakes: int, deadline: Deadline) -> Hypotheses:
        """One member, with a minimal set of errors."""
        circuit = self._solver.deceiver(self._labels, sample, mistakes, deadline)
        if circuit is None:
            return {}
        return self._as_hypotheses([_table_of(circuit)])

    def errors_of(self, hypothesis: Name) -> Collection[int] | None:
        """Its errors, once the spec has confirmed a circuit for it that fits the budget."""
        kind, _, table = str(hypothesis).partition(":")
        if kind != "table" or len(table) != len(self.target) or table.strip("01"):
            return None
        circuit = self._constructed.get(table)
        if circuit is None:
            circuit = self._solver.member(list(map(int, table)), Deadline())
        if circuit is None or not fits(circuit, self.budget):
            return None
        if as_text(truth_table(circuit).values()) != table:
            return None
        return self._differences(table)

    def rederived(self, hypotheses: Collection[Name]) -> Listing:
        """Those of the hypotheses that are members."""
        self._construct(Deadline())
        return replace(super().rederived(hypotheses), trusts=self.trusts_for_the_target())

    def listed(self) -> Listing:
        """Every member, which another budget allows on very few inputs."""
        return self._whole

    @cached_property
    def _whole(self) -> Listing:
        if not self.members.is_enlarged:
            raise too_large_to_list(self.members)
        return list_class(self, Deadline())

    @cached_property
    def _labels(self) -> list[int]:
        return list(map(int, self.target))

    @cached_property
    def _circuit(self) -> Circuit:
        return self.circuit or from_table(tuple(self._labels))

    @cached_property
    def _solver(self) -> Synthesis:
        return Synthesis(self.budget)

    def _construct(self, deadline: Deadline) -> None:
        """Override each single input of the target (Proposition B.4 and Theorem B.2)."""
        if self.budget.family == "tc0":
            override, extra_gates, extra_depth = overrides.threshold_override, 1, 0
        else:
            override, extra_gates, extra_depth = overrides.unbounded_override, 2, 1
        gates, depth = self.budget.gates - extra_gates, self.budget.depth - extra_depth
        base = self._target_within(replace(self.budget, gates=gates, depth=depth), deadline)
        if base is None:
            return
        for x, label in zip(cube(self.budget.inputs), self._labels, strict=True):
            deadline.check()
            deceiver = override(base, x, 1 - label)
            if fits(deceiver, self.budget):
                self._constructed[_table_of(deceiver)] = deceiver

    def _target_within(self, room: Budget, deadline: Deadline) -> Circuit | None:
        """The target's own circuit if it fits, or else one from the base class, which is quick."""
        ends_in_a_gate = self._circuit.outputs[0] >= room.inputs
        if ends_in_a_gate and fits(self._circuit, room):
            return self._circuit
        if room.gates < 1 or room.depth < 1:
            return None
        base_gates = Budget(room.family, room.inputs).gates
        small = replace(room, gates=min(room.gates, base_gates), max_weight=1)
        return Synthesis(small).member(self._labels, deadline)

    def _as_hypotheses(self, tables: Collection[str]) -> Hypotheses:
        return {f"table:{table}": self._differences(table) for table in tables}

    def _differences(self, table: str) -> list[int]:
        return [x for x, label in enumerate(self.target) if table[x] != label]


def _table_of(circuit: Circuit) -> str:
    return as_text(truth_tables(circuit)[0].tolist())
