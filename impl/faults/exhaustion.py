"""Ask a solver for a whole test set of some size, with a copy of the circuit for each vector.

It starts with a few faults, and takes on others as its answers miss them. A refusal raises the lower
bound by one, which reaches further than faults that pairwise share no test.
"""

from collections.abc import Generator, Sequence

import numpy as np

from exactcert.impl.faults.clauses import CONFLICTS_AT_ONCE, Copy, Formula, Structure
from exactcert.impl.faults.simulation import UNCAUGHT, Simulator, Vectors
from exactcert.impl.runtime.arrays import Floats, Indices

MOST_VARIABLES = 200_000
"""A larger formula would not be settled within minutes."""

FAULTS_A_ROUND = 2


class TooLarge(Exception):
    """The formula has outgrown `MOST_VARIABLES`."""


def set_of_size(
    size: int,
    simulator: Simulator,
    structure: Structure,
    faults: Indices,
    hardness: Floats,
    independent: Sequence[int],
) -> Generator[None, None, Vectors | None]:
    """So many vectors that catch all the faults, or None if there are none. It pauses after each step.

    No two of the `independent` faults may share a test: each gets a vector, which breaks the symmetry.
    """
    nodes = len(structure.operands)
    if size * nodes > MOST_VARIABLES:
        raise TooLarge
    formula = Formula(simulator)
    copies = [Copy(structure, formula, window=nodes) for _ in range(size)]
    for copy, fault in zip(copies, independent, strict=False):
        _require_test(fault, [copy], formula)
        yield
    while True:
        while (is_possible := formula.solve([], CONFLICTS_AT_ONCE)) is None:
            yield
        if not is_possible:
            return None
        fillings = simulator.random.integers(2, size=(size, structure.inputs), dtype=bool)
        model = formula.model()
        vectors = np.array([c.vector(model, f) for c, f in zip(copies, fillings, strict=True)])
        missed = np.flatnonzero(simulator.first_tests(vectors, faults) == UNCAUGHT)
        if not len(missed):
            return vectors
        hardest = missed[np.argsort(-hardness[missed], kind="stable")[:FAULTS_A_ROUND]]
        for fault in faults[hardest].tolist():
            _require_test(fault, copies, formula)
            yield


def _require_test(fault: int, copies: list[Copy], formula: Formula) -> None:
    catches = [formula.variable() for _ in copies]
    for catch, copy in zip(catches, copies, strict=True):
        if formula.variables > MOST_VARIABLES:
            raise TooLarge
        for literal in copy.is_test(fault):
            formula.add([-catch, literal])
    formula.add(catches)
