"""Two-level covers, read off decision diagrams by the method of Minato and Morreale."""

from collections.abc import Sequence
from typing import NamedTuple

from oxidd.bcdd import BCDDFunction
from oxidd.util import DDMemoryError

from exactcert.impl.circuits.diagrams import FEW_NODES, Diagrams, build
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.runtime.deadline import NO_LIMIT, Deadline
from exactcert.impl.runtime.processes import killable
from exactcert.impl.runtime.threads import stoppable
from exactcert.spec.types.errors import InputError

MOST_COVER_INPUTS = 256
MOST_CUBES = 1 << 18
COVER_NODES = 1 << 22

Cube = str
"""A product term: 0, 1 or - for each input."""


def cubes_of(
    graph: XorAndGraph, roots: Sequence[int], deadline: Deadline = NO_LIMIT
) -> list[list[Cube]]:
    """For each literal, irredundant cubes whose union is where it is true."""
    covers: list[list[Cube]] | None = None
    if graph.inputs <= MOST_COVER_INPUTS:
        covers = stoppable(lambda: _covers(graph, roots, FEW_NODES, is_cautious=True), deadline)
        if covers is None:
            covers = killable(_large_covers, graph.to_bytes(), deadline, roots=list(roots))
    if covers is None:
        raise InputError(
            f"a two-level form is limited to {MOST_COVER_INPUTS} inputs and {MOST_CUBES:,} product "
            "terms an output, and none was found within that; write .blif or .aig instead"
        )
    return covers


def _large_covers(content: bytes, roots: list[int]) -> list[list[Cube]] | None:
    return _covers(XorAndGraph.from_bytes(content), roots, COVER_NODES, is_cautious=False)


def _covers(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, is_cautious: bool
) -> list[list[Cube]] | None:
    diagrams = build(graph, roots, nodes, is_cautious, NO_LIMIT)
    if diagrams is None:
        return None
    search = _CoverSearch(diagrams)
    try:
        covers = [search.between(function, function) for function in diagrams.functions]
    except DDMemoryError:
        return None
    return [search.cubes(cover) for cover in covers]


class _Cover(NamedTuple):
    """A function, and the size and the parts of its cover. Covers share their parts."""

    function: BCDDFunction
    size: int
    level: int = 0
    parts: tuple[tuple[str, "_Cover"], ...] = ()
    """The cubes that have each mark at the level. A constant has none."""


class _CoverSearch:
    def __init__(self, diagrams: Diagrams) -> None:
        self._diagrams = diagrams
        self._known: dict[tuple[BCDDFunction, BCDDFunction], _Cover] = {}

    def between(self, lower: BCDDFunction, upper: BCDDFunction) -> _Cover:
        """A cover that holds all of `lower`, and nothing outside `upper`."""
        if not lower.satisfiable():
            return _Cover(lower, size=0)
        if upper.valid():
            return _Cover(upper, size=1)
        if (lower, upper) not in self._known:
            self._known[lower, upper] = self._split(lower, upper)
        return self._known[lower, upper]

    def _split(self, lower: BCDDFunction, upper: BCDDFunction) -> _Cover:
        levels = (lower.node_level(), upper.node_level())
        level = min(level for level in levels if level is not None)
        lower1, lower0 = _cofactors(lower, level)
        upper1, upper0 = _cofactors(upper, level)
        ones = self.between(lower1 & ~upper0, upper1)
        zeros = self.between(lower0 & ~upper1, upper0)
        uncovered = (lower1 & ~ones.function) | (lower0 & ~zeros.function)
        rest = self.between(uncovered, upper1 & upper0)
        size = ones.size + zeros.size + rest.size
        if size > MOST_CUBES:
            raise DDMemoryError
        variable = self._diagrams.manager.var(level)
        function = variable.ite(ones.function, zeros.function) | rest.function
        return _Cover(function, size, level, parts=(("1", ones), ("0", zeros), ("-", rest)))

    def cubes(self, cover: _Cover) -> list[Cube]:
        """The cover written out."""
        cubes: list[Cube] = []
        self._write(cover, ["-"] * len(self._diagrams.order), cubes)
        return cubes

    def _write(self, cover: _Cover, marks: list[str], cubes: list[Cube]) -> None:
        if cover.size and not cover.parts:
            cubes.append("".join(marks))
        for mark, part in cover.parts:  # The last is "-", which clears the mark again.
            marks[self._diagrams.order[cover.level]] = mark
            self._write(part, marks, cubes)


def _cofactors(function: BCDDFunction, level: int) -> tuple[BCDDFunction, BCDDFunction]:
    """The function with the level's input at 1, and at 0."""
    cofactors = function.cofactors()
    if cofactors is None or function.node_level() != level:
        return function, function
    return cofactors
