"""The methods that tell on how many inputs a literal is true, and on which. `plan` orders them."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from exactcert.impl.audit.loop import MOST_EXAMPLES
from exactcert.impl.circuits import diagrams
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.circuits.sat import Search
from exactcert.impl.circuits.simulation import Program, counting_inputs, where_true
from exactcert.impl.runtime.arrays import count_bits
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.progress import Progress
from exactcert.spec.types.functions import Bits


@dataclass(frozen=True)
class ModelCount:
    """What a method has learned about some roots, each of which implies the first."""

    method: str
    counts: list[int] | None
    """For each root, the inputs on which it is true. None if they were not counted."""
    examples: list[Bits]
    """Some inputs on which the first root is true."""


def by_simulation(program: Program, deadline: Deadline, progress: Progress) -> ModelCount:
    """Run every input, on all cores. At the deadline, the examples so far are kept."""
    n = program.inputs
    words = max(1, 2**n // 64)
    lanes_in_use = np.uint64(2 ** min(2**n, 64) - 1)
    block = min(words, program.block_words)
    workers = min(os.cpu_count() or 1, words // block)

    def sweep(worker: int) -> ModelCount:
        run = program.bind(block, deadline, runs=words // block)
        counts = np.zeros(program.roots, dtype=np.int64)
        examples = list[Bits]()
        for first in range(worker * block, words, workers * block):
            inputs = counting_inputs(n, first, block)
            try:
                results = run(inputs) & lanes_in_use
            except OutOfTime:
                return ModelCount("simulation", None, examples)
            counts += count_bits(results)
            examples += where_true(inputs, results[0], MOST_EXAMPLES - len(examples))
            if worker == 0:
                progress("Simulating every input", first / words)
        return ModelCount("simulation", counts.tolist(), examples)

    with ThreadPoolExecutor(workers) as pool:
        parts = list(pool.map(sweep, range(workers)))
    examples = sorted(x for part in parts for x in part.examples)[:MOST_EXAMPLES]
    finished = [part.counts for part in parts if part.counts is not None]
    if len(finished) < workers:
        return ModelCount("simulation", None, examples)
    return ModelCount("simulation", list(map(sum, zip(*finished, strict=True))), examples)


def by_diagrams(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, deadline: Deadline, in_child: bool = False
) -> ModelCount | None:
    """Count with decision diagrams of at most so many nodes. None if they do not fit."""
    count = diagrams.count_in_child if in_child else diagrams.count_here
    found = count(graph, roots, nodes, deadline)
    if found is None:
        return None
    return ModelCount("bdd", found.counts, [] if found.example is None else [found.example])


def by_sat(search: Search, roots: int, deadline: Deadline, in_child: bool = False) -> ModelCount:
    """Find one example, or prove that every count is 0. In this process the search is brief."""
    example = search.find_in_child(deadline) if in_child else search.find_briefly(deadline)
    if example is None:
        return ModelCount("sat", [0] * roots, [])
    return ModelCount("sat", None, [example])
