"""The faults of a circuit with too many inputs to list, for which vectors have to be built."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace

import numpy as np

from exactcert.impl.certificates.error_sets import PackedErrors, from_pairs
from exactcert.impl.faults import counting
from exactcert.impl.faults.search import FaultCover, improving_covers
from exactcert.impl.faults.simulation import UNCAUGHT, Simulator, Vectors
from exactcert.impl.faults.solving import Solver
from exactcert.impl.runtime.arrays import Indices, indices, unpack
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.names import positions
from exactcert.sources.faults.circuit import as_texts
from exactcert.sources.faults.common import FaultSource
from exactcert.sources.faults.listed import ListedFaults, full_listing
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Listing, Source, Unlisted
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

MOST_INPUTS_LISTED, MOST_BITS_LISTED = 20, 2**30
MOST_INPUTS_COUNTED, MOST_BITS_COUNTED = 24, 2**34
"""Simulation gives a bit for each fault on each input. Listing keeps them, and counting does not."""

SECONDS_TO_COUNT = 50.0

_SOLVER = "the SAT solver Glucose, asked afresh"


@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltFaults(FaultSource):
    """Its listings have every fault, on the vectors of the best test set so far."""

    def known(self, deadline: Deadline) -> Listing:
        """The first test set of a search that its listings carry on."""
        given = self.circuit.vectors(self.examples)

        def search() -> Iterator[Listing]:
            for cover in improving_covers(self.circuit.graph, given, deadline):
                yield self._listing_of(cover, better=listings)

        listings = search()
        return next(listings)

    def _listing_of(self, cover: FaultCover, better: Iterator[Listing]) -> Listing:
        caught = np.flatnonzero(cover.first_tests != UNCAUGHT)
        witness = None if cover.witness is None else tuple(cover.witness)
        unlisted = Unlisted(cover.lower_bound, witness, tuple(cover.undecided.tolist()), better)
        return self._listing(cover.vectors, caught, cover.first_tests[caught], unlisted)

    def _listing(
        self, vectors: Vectors, rows: Indices, points: Indices, unlisted: Unlisted
    ) -> Listing:
        names = self.circuit.names
        errors = from_pairs(rows, points, len(names), len(vectors)).indexed()
        return Listing(errors, names, as_texts(vectors), is_whole=False, unlisted=unlisted)

    def sure_sample(self, mistakes: int) -> list[int]:
        """There is no such thing."""
        return []

    def undecided_without_search(self) -> list[Name]:
        """Every fault."""
        return list(self.circuit.names)

    def including(self, examples: Sequence[Name]) -> Source:
        """The source that starts from these vectors."""
        texts = as_texts(self.circuit.vectors(examples))
        return replace(self, examples=list(dict.fromkeys([*self.examples, *texts])))

    def rederived(self, hypotheses: Collection[Name]) -> Listing:
        """The included vectors, confirmed by the spec, and whatever the solver holds against them."""
        circuit = self.circuit
        simulator, every_fault = Simulator(circuit.graph), np.arange(len(circuit.faults))
        vectors = circuit.vectors(self.examples)
        first_tests = simulator.first_tests(vectors, every_fault)
        trusts = list(circuit.confirm(vectors, first_tests))
        missed = np.flatnonzero(first_tests == UNCAUGHT).tolist()
        named = sorted(set(positions(circuit.names, hypotheses).values()))

        solver = Solver(simulator)
        for test in (solver.test_for_any(missed), solver.test_for_any_two(named)):
            if test is not None and not (vectors == test).all(axis=1).any():
                vectors = np.vstack((vectors, test))
        if missed:
            trusts.append(f"{_SOLVER}, that no input shows the indistinguishable faults")
        if len(named) > 1:
            trusts.append(f"{_SOLVER}, that no two faults of the witness share a test")

        caught = np.flatnonzero(first_tests != UNCAUGHT)
        in_full = indices([*missed, *named])
        places, points = np.nonzero(unpack(simulator.errors(vectors, in_full), len(vectors)))
        rows, points = np.append(caught, in_full[places]), np.append(first_tests[caught], points)
        return replace(self._listing(vectors, rows, points, Unlisted()), trusts=tuple(trusts))

    def with_every_example(self, needed_by: str) -> Source:
        """Every input, if there is room for that."""
        if not self._fits(MOST_INPUTS_LISTED, MOST_BITS_LISTED):
            raise InputError(
                f"{needed_by} needs every input simulated on every fault, and 2^{self.circuit.inputs} "
                f"inputs on {len(self.circuit.faults):,} faults are too many: the limits are "
                f"2^{MOST_INPUTS_LISTED} inputs, and 2^{MOST_BITS_LISTED.bit_length() - 1} in all"
            )
        return self.listed_in_full()

    def listed_in_full(self) -> ListedFaults:
        """The same faults as a table."""
        listing = full_listing(self.circuit)
        shared = {field.name: getattr(self, field.name) for field in fields(self)}
        shared["examples"] = listing.examples
        return ListedFaults(listing, **shared)

    def listed(self) -> Listing:
        """Every fault on every input, if there is room for that."""
        return self.with_every_example("this").listed()

    def restricted_to(self, points: Indices) -> Source:
        """The faults, with their errors on those of the included vectors."""
        names = [self.examples[point] for point in points.tolist()]
        simulator, faults = Simulator(self.circuit.graph), np.arange(len(self.circuit.faults))
        errors = PackedErrors(simulator.errors(self.circuit.vectors(names), faults), len(names))
        return listed_source(errors, self.circuit.names, names, len(names), files=self.files)

    def error_counts(self) -> dict[Name, int]:
        """By simulating every input, or else from decision diagrams."""
        counts = None
        if self._fits(MOST_INPUTS_COUNTED, MOST_BITS_COUNTED):
            counts = counting.counts_by_simulation(self.circuit.graph)
        else:
            with suppress(OutOfTime):
                limit = Deadline().share(1.0, at_most=SECONDS_TO_COUNT)
                counts = counting.counts_by_diagrams(self.circuit.graph, limit)
        if counts is None:
            raise InputError(
                f"the tests for each fault cannot be counted: 2^{self.circuit.inputs} inputs are too "
                "many to simulate, and the decision diagrams grew too large; `within` can name "
                "vectors to sample from"
            )
        return dict(zip(self.circuit.names, counts, strict=True))

    def _fits(self, most_inputs: int, most_bits: int) -> bool:
        inputs = self.circuit.inputs
        return inputs <= most_inputs and len(self.circuit.faults) * 2**inputs <= most_bits
