"""Certificates in a circuit class that is too large to list.

Start from the paper's deceivers, where the budget allows them. Then cover the deceivers known so
far, ask a solver for one that the cover misses, and repeat until there is none.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from exactcert.formats.bits import as_text
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.circuits.simulation import truth_tables
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.progress import Progress
from exactcert.sources.classes import outside_the_class
from exactcert.sources.source import Source
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import overrides
from exactcert.spec.circuits import semantics as circuits
from exactcert.spec.types.certificates import Cover
from exactcert.spec.types.circuits import Circuit


class UnlistedClass:
    def __init__(self, source: Source, deadline: Deadline) -> None:
        assert source.unlisted is not None and source.target is not None
        self.source, self.deadline = source, deadline
        self.budget, self.circuit = source.unlisted.budget, source.unlisted.target
        self.table = list(map(int, source.target))

    @cached_property
    def solver(self) -> Synthesis:
        return Synthesis(self.budget)

    @cached_property
    def constructed(self) -> dict[str, Circuit]:
        """The overrides of single inputs that fit the budget, by truth table."""
        is_threshold = self.budget.family == "tc0"
        gates, depth = (1, 0) if is_threshold else (2, 1)
        room = replace(
            self.budget, gates=self.budget.gates - gates, depth=self.budget.depth - depth
        )
        base: Circuit | None = self.circuit
        if not (circuits.fits(self.circuit, room) and self.circuit.outputs[0] >= room.inputs):
            small = replace(room, gates=min(room.gates, 2), max_weight=1)
            if min(small.gates, small.depth) < 1:
                return {}
            base = Synthesis(small).member(self.table, self.deadline)
        if base is None:
            return {}
        override = overrides.threshold_override if is_threshold else overrides.unbounded_override
        found = {}
        for at, x in enumerate(cube(room.inputs)):
            deceiver = override(base, x, 1 - self.table[at])
            if circuits.fits(deceiver, self.budget):
                found[as_text(truth_tables(deceiver)[0].tolist())] = deceiver
        return found

    def member(self, table: str) -> Circuit | None:
        return self.constructed.get(table) or self.solver.member(
            list(map(int, table)), self.deadline
        )

    def escapes(self, points: tuple[int, ...], mistakes: int) -> str | None:
        """The truth table of a member that passes the points and errs more than R times."""
        if len(self.table) - len(points) <= mistakes:
            return None
        found = self.solver.deceiver(self.table, points, mistakes, self.deadline)
        return None if found is None else as_text(truth_tables(found)[0].tolist())

    def certify(self, mistakes: int, progress: Progress) -> tuple[Source, Cover]:
        """The deceivers that settled it, and their cover. Only the whole domain is safe before."""
        width = len(self.table)
        found, lower_bound = list[str](), 0
        with suppress(OutOfTime):
            is_member = circuits.fits(self.circuit, self.budget) or self.constructed
            if not is_member and self.solver.member(self.table, self.deadline) is None:
                raise outside_the_class(self.source)
            found += self.constructed
            while True:
                known = self.with_members(found)
                cover = minimum_cover(known.errors, mistakes, self.deadline)
                lower_bound = max(lower_bound, cover.lower_bound)
                progress(f"At least {lower_bound} examples, from {len(found)} deceivers", None)
                if (table := self.escapes(cover.points, mistakes)) is None:
                    return known, cover
                found.append(table)
        return self.source, Cover(tuple(range(max(0, width - mistakes))), lower_bound)

    def with_members(self, tables: list[str]) -> Source:
        sets = [[x for x, y in enumerate(self.table) if int(table[x]) != y] for table in tables]
        names = [f"table:{table}" for table in tables]
        return replace(self.source, errors=from_lists(sets, len(self.table)), hypotheses=names)
