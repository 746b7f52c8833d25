"""On how many inputs is a literal true, and on which? Simulation, diagrams and SAT take turns."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from exactcert.impl.audit.loop import MOST_EXAMPLES
from exactcert.impl.circuits import diagrams
from exactcert.impl.circuits.graph import FALSE, XorAndGraph
from exactcert.impl.circuits.sat import Search
from exactcert.impl.circuits.simulation import Program, counting_inputs
from exactcert.impl.runtime.arrays import Words, count_bits, unpack
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.spec.types.functions import Bits

WORD_STEPS_A_SECOND = 4e9
"""A rough rate of simulation, used only to choose a method."""

AT_ONCE, SOON, EVENTUALLY = 0.2, 30.0, 600.0
FEW_NODES, MANY_NODES = 1 << 17, 1 << 23
FIRST_SAT_SECONDS = 5.0

Report = Callable[[str, float | None], None]


@dataclass(frozen=True)
class ModelCount:
    method: str
    counts: list[int] | None
    """For each root, the inputs on which it is true. None if they were not counted."""
    examples: list[Bits]
    """Some inputs on which the first root is true."""


def count_models(
    graph: XorAndGraph,
    roots: Sequence[int],
    deadline: Deadline,
    seed: int = 0,
    report: Report = lambda activity, share: None,
) -> ModelCount:
    """Count if any method can. Every root must imply the first."""
    if roots[0] == FALSE:
        return ModelCount("structure", [0] * len(roots), [])
    best = ModelCount("unfinished search", None, [])
    for can_count, attempt in _plan(graph, roots, deadline, seed, report):
        if can_count or not best.examples:
            with suppress(OutOfTime):
                found = attempt()
                if found is not None and found.counts is not None:
                    return found
                best = found if found is not None and found.examples else best
    return best


def _plan(
    graph: XorAndGraph, roots: Sequence[int], deadline: Deadline, seed: int, report: Report
) -> Iterator[tuple[bool, Callable[[], ModelCount | None]]]:
    """The attempts, cheapest first, each with whether it can count a root that is ever true."""
    program, search = Program(graph, roots), Search(graph, roots[0])
    seconds = 2.0 ** min(graph.inputs - 6, 100) * (len(program.steps) + graph.inputs)
    seconds /= WORD_STEPS_A_SECOND
    simulate = partial(by_simulation, program, deadline, report)
    if seconds <= AT_ONCE:
        yield True, simulate
    yield False, partial(by_sampling, program, seed)
    yield True, partial(by_diagrams, graph, roots, FEW_NODES, deadline.share(0.25))
    if seconds <= min(SOON, deadline.seconds_left):
        yield True, simulate
    report("Searching with SAT", None)
    yield False, partial(by_sat, search, len(roots), deadline.share(0.5, FIRST_SAT_SECONDS))
    report("Counting with decision diagrams", None)
    yield True, partial(by_diagrams, graph, roots, MANY_NODES, deadline.share(0.5, SOON))
    if seconds <= (EVENTUALLY if math.isinf(deadline.end) else deadline.seconds_left):
        yield True, simulate
    report("Searching with SAT", None)
    yield False, partial(by_sat, search, len(roots), deadline)


def by_simulation(program: Program, deadline: Deadline, report: Report) -> ModelCount:
    n, words = program.inputs, max(1, 2**program.inputs // 64)
    block = min(words, program.block_words)
    workers = min(os.cpu_count() or 1, words // block)

    def sweep(worker: int) -> tuple[list[int] | None, list[Bits]]:
        run = program.bind(block)
        counts = np.zeros(program.roots, dtype=np.int64)
        examples = list[Bits]()
        for first in range(worker * block, words, workers * block):
            if deadline.expired:
                return None, examples
            inputs = counting_inputs(n, first, block)
            results = run(inputs) & np.uint64(2 ** min(2**n, 64) - 1)
            counts += count_bits(results)
            examples += _where_true(inputs, results[0], MOST_EXAMPLES - len(examples))
            if worker == 0:
                report("Simulating every input", first / words)
        return counts.tolist(), examples

    with ThreadPoolExecutor(workers) as pool:
        counts, examples = zip(*pool.map(sweep, range(workers)), strict=True)
    totals = None if None in counts else list(map(sum, zip(*counts, strict=True)))
    return ModelCount(
        "simulation", totals, sorted(x for part in examples for x in part)[:MOST_EXAMPLES]
    )


def by_sampling(program: Program, seed: int) -> ModelCount:
    words = min(64, program.block_words)
    inputs = np.random.default_rng(seed).integers(
        2**64, size=(program.inputs, words), dtype=np.uint64
    )
    return ModelCount(
        "sampling", None, _where_true(inputs, program.bind(words)(inputs)[0], MOST_EXAMPLES)
    )


def by_diagrams(
    graph: XorAndGraph, roots: Sequence[int], nodes: int, deadline: Deadline
) -> ModelCount | None:
    built = diagrams.build(graph, roots, nodes, deadline)
    if built is None:
        return None
    block = built.functions[0].pick_cube()
    examples = (
        [] if block is None else [tuple(int(bit or 0) for bit in built.in_input_order(block))]
    )
    return ModelCount("bdd", [f.sat_count(graph.inputs) for f in built.functions], examples)


def by_sat(search: Search, roots: int, deadline: Deadline) -> ModelCount:
    if (example := search.find(deadline)) is None:
        return ModelCount("sat", [0] * roots, [])
    return ModelCount("sat", None, [example])


def _where_true(inputs: Words, result: Words, most: int) -> list[Bits]:
    words = np.flatnonzero(result)[:most] if most else np.arange(0)
    lanes = np.flatnonzero(unpack(result[None, words], 64 * len(words)))[:most]
    return list(
        map(tuple, unpack(inputs[:, words], 64 * len(words))[:, lanes].T.astype(int).tolist())
    )
