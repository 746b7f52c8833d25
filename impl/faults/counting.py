"""How many of all the inputs are tests for each fault."""

from collections.abc import Iterator

import numpy as np

from exactcert.impl.circuits import diagrams
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.simulation import counting_inputs
from exactcert.impl.faults.clauses import Structure
from exactcert.impl.faults.graph import FaultGraph
from exactcert.impl.faults.simulation import LANES, Simulator
from exactcert.impl.runtime.arrays import Words
from exactcert.impl.runtime.deadline import Deadline

MOST_NODES_IN_FAULTY_COPIES = 500_000
DIAGRAM_NODES = (1 << 20, 1 << 23)
"""A poor order of the variables fills a small table quickly, and so makes way for the next."""


def every_test(graph: FaultGraph) -> Iterator[Words]:
    """For each 64 inputs in rising order, a word for each fault that says which are its tests."""
    simulator, faults, points = Simulator(graph), np.arange(len(graph.stems)), 2**graph.inputs
    lanes_in_use = np.uint64(2 ** min(points, LANES) - 1)
    for word in range(max(1, points // LANES)):
        inputs = counting_inputs(graph.inputs, word, 1).flatten()
        yield simulator.detect(inputs, faults) & lanes_in_use


def counts_by_simulation(graph: FaultGraph) -> list[int]:
    """Simulate every input."""
    counts = np.zeros(len(graph.stems), dtype=np.int64)
    for found in every_test(graph):
        counts += np.bitwise_count(found)
    return counts.tolist()


def counts_by_diagrams(graph: FaultGraph, deadline: Deadline) -> list[int] | None:
    """None if the decision diagrams do not fit. It may raise `OutOfTime`."""
    if not len(graph.stems):
        return []
    structure, miters = Structure(graph), XorAndGraph(graph.inputs)

    def rebuilt(node: int, changed: dict[int, int]) -> int:
        a, b = (changed.get(x >> 1, good[x >> 1]) ^ (x & 1) for x in structure.operands[node])
        return miters.differ(a, b) if structure.is_xor[node] else miters.both(a, b)

    good = [FALSE, *miters.input_literals()]
    for node in range(len(good), len(structure.operands)):
        good.append(rebuilt(node, {}))
    is_seen = {}
    for stem in sorted(set(structure.stems)):
        deadline.check()
        if len(miters.nodes) > MOST_NODES_IN_FAULTY_COPIES:
            return None
        faulty = {stem: good[stem] ^ 1}
        for node in structure.window(stem, len(good))[1:]:
            faulty[node] = rebuilt(node, faulty)
        outputs = [node for node in faulty if structure.is_output[node]]
        is_seen[stem] = miters.any(miters.differ(good[node], faulty[node]) for node in outputs)
    roots = [
        miters.all([*(good[x >> 1] ^ (x & 1) for x in conditions), is_seen[stem]])
        for stem, conditions in zip(structure.stems, structure.conditions, strict=True)
    ]
    found = diagrams.count_here(miters, roots, diagrams.FEW_NODES, deadline)
    for nodes in DIAGRAM_NODES:
        found = found or diagrams.count_in_child(miters, roots, nodes, deadline)
    return None if found is None else found.counts
