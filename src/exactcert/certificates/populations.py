"""What a random test set is drawn from, and how many errors each hypothesis has there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.certificates.examples import Examples, named_examples
from exactcert.formats.numbers import Number, whole_number
from exactcert.impl.certificates.confidence import escape_terms, tally_of
from exactcert.impl.certificates.survival import LARGEST_POPULATION, Tally
from exactcert.impl.runtime.arrays import indices
from exactcert.names import positions
from exactcert.results import counted
from exactcert.sources.source import Source
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

Counts = Number | Sequence[Number] | NDArray[Any]


@dataclass(frozen=True)
class Population:
    """The examples that can be sampled, and the hypotheses' errors among them."""

    size: int
    tally: Tally
    never_caught: list[Name]
    scope: str
    source: Source | None = None
    """With only the errors that can be sampled."""

    def escape_terms(self) -> tuple[Tally, bool]:
        """The terms of the chance that a catchable hypothesis survives, and if they are exact."""
        if self.source is not None:
            return escape_terms(self.source.errors)
        catchable = {errors: copies for errors, copies in self.tally.items() if errors}
        return catchable, sum(catchable.values()) <= 1


def from_counts(population: Number, errors: Counts, copies: Counts) -> Population:
    """Hypotheses that are known only by their numbers of errors, and named by position."""
    size = _population_size(population)
    counts = counts_up_to(size, errors, "`errors`")
    times = counts_up_to(LARGEST_POPULATION, copies, "`copies`")
    if len(times) == 1:
        times *= len(counts)
    if len(times) != len(counts):
        raise InputError("give one number of `copies`, or one for each error count")
    tally: Counter[int] = Counter()
    never_caught: list[Name] = []
    for position, (count, repeats) in enumerate(zip(counts, times, strict=True)):
        if repeats == 0:
            continue
        tally[count] += repeats
        if count == 0:
            never_caught.append(position)
    scope = f"{counted(tally.total(), 'hypothesis', 'hypotheses')} on {counted(size, 'example')}"
    return Population(size, tally, never_caught, scope)


def from_source(source: Source, within: Examples | None) -> Population:
    """A source's hypotheses, on all its examples or on those that `within` names."""
    if within is None:
        size = _population_size(source.require_population())
        if (counts := source.error_counts()) is not None:
            never_caught = [name for name, count in counts.items() if count == 0]
            return Population(size, Counter(counts.values()), never_caught, source.scope)
    else:
        names = named_examples(source, within, "within")
        if not names:
            raise InputError("`within` names no example")
        source, size = source.including(names), len(names)
        if source.population is not None and size > source.population:
            raise InputError(f"`within` names {size:,} examples, of only {source.population:,}")
        title = f"{source.scope}, sampling from {size:,} of them"
        points = indices(positions(source.examples, names).values())
        source = replace(source.restricted_to(points), title=title)
    tally = tally_of(source.errors.counts())
    return Population(size, tally, source.listed().without_errors(), source.scope, source)


def counts_up_to(limit: int, values: Counts, what: str) -> list[int]:
    """One number or several, as a list. `what` names the argument in a refusal."""
    cells = np.array(values, dtype=object, ndmin=1)
    if cells.ndim > 1:
        raise InputError(f"{what} must be a number or a flat list of numbers")
    counts = [whole_number(value, what) for value in cells.tolist()]
    if max(counts, default=0) > limit:
        raise InputError(f"{what} of {max(counts):,} is more than the population of {limit:,}")
    return counts


def _population_size(population: Number) -> int:
    size = whole_number(population, "`population`")
    if not 1 <= size <= LARGEST_POPULATION:
        raise InputError("`population` must be between 1 and 2^1000")
    return size
