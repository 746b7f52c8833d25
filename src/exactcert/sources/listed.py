"""Sources that hold the errors of every hypothesis, as a table does."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from exactcert.impl.certificates.error_sets import ErrorSets, from_matrix, in_batches
from exactcert.impl.runtime.deadline import Deadline
from exactcert.results import counted
from exactcert.sources.source import Listing, Source, described
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True, eq=False)
class ListedSource(Source):
    """A source that knows everything from the start. `listed_source` makes one."""

    listing: Listing

    def known(self, deadline: Deadline) -> Listing:
        """Every hypothesis."""
        return self.listing

    def sure_sample(self, mistakes: int) -> list[int]:
        """The first error of each deceiver, since the domain may be too large to take whole."""
        deceivers = np.flatnonzero(self.errors.counts() > mistakes)
        return sorted(set(self.errors.first_errors(deceivers).tolist()))

    def indistinguishable(self) -> list[Name]:
        """The hypotheses with no error."""
        return self.listing.without_errors()

    def fingerprint(self) -> str:
        """A digest of the names and the errors: the same however the file was saved."""
        names = [described(self.hypotheses), described(self.examples)]
        digest = hashlib.sha256(json.dumps([*names, self.population]).encode())
        digest.update(self.errors.counts().astype("<i8").tobytes())
        for batch in in_batches(self.errors):
            digest.update(batch.points.astype("<i8").tobytes())
        return digest.hexdigest()


def listed_source(
    errors: ErrorSets,
    hypotheses: Sequence[Name],
    examples: Sequence[Name],
    population: int | None,
    **details: Any,
) -> ListedSource:
    """Error sets under the user's names. `details` are any other fields of a `Source`."""
    models = counted(len(hypotheses), "hypothesis", "hypotheses")
    if population is None:
        details.setdefault("title", f"{models} with errors on {counted(len(examples), 'example')}")
    else:
        details.setdefault("title", f"{models} on {counted(population, 'example')}")
    listing = Listing(errors, hypotheses, examples)
    return ListedSource(listing, examples=examples, population=population, **details)


def with_population(source: Source, population: int | None) -> Source:
    """The source on a domain of that size, if one is given. Only a list of errors lacks its own."""
    if population is None or population == source.population:
        return source
    if population < len(source.examples):
        raise InputError(f"`population` is less than its {len(source.examples):,} examples")
    if source.population is not None:
        raise InputError(f"it has {source.population:,} examples, so leave out `population`")
    whole = listed_source(source.errors, source.hypotheses, source.examples, population)
    return replace(source, population=population, title=whole.title)


def is_frame(data: object) -> bool:
    """Whether it is a DataFrame, of whichever library."""
    return hasattr(type(data), "columns")


def from_array(cells: ArrayLike, ones: Literal["wrong", "correct"] = "wrong") -> Source:
    """From a hypothesis × example array of 0 and 1. Both are named by position."""
    if is_frame(cells):
        raise InputError("a DataFrame is a table, with a row for each example; use read_source()")
    try:
        matrix = np.asarray(cells)
    except ValueError:
        raise InputError("the rows of the array differ in length") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"expected a 2-D array of 0 and 1, not {matrix.dtype} of shape {matrix.shape}"
        )
    is_one, missing = matrix, np.ma.getmask(cells)
    if matrix.dtype != bool:
        is_one = matrix == 1
        missing = missing | (matrix != is_one)
    if missing.any():
        hypothesis, example = np.unravel_index(missing.argmax(), matrix.shape)
        raise InputError(f"hypothesis {hypothesis} has neither 0 nor 1 for example {example}")
    errors = from_matrix(is_one if ones == "wrong" else ~is_one)
    return listed_source(errors, range(len(errors)), range(errors.width), errors.width)
