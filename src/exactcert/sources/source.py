"""What every reader of results produces: error sets, under the user's own names."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypedDict

from exactcert.impl.certificates.error_sets import ErrorSets, from_matrix, in_batches
from exactcert.impl.runtime.arrays import Indices
from exactcert.names import LazyNames
from exactcert.results import counted
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.circuits import Budget, Circuit
from exactcert.spec.types.errors import InputError


class SourceOptions(TypedDict, total=False):
    """How to read a source. Each key is the command-line flag of the same name."""

    model: str
    example: str
    correct: str
    wrong: str
    prediction: str
    label: str
    errors_only: bool
    ones: Literal["wrong", "correct"]
    ignore: list[str]
    population: int
    target: str
    gates: int
    depth: int
    max_weight: int


@dataclass(frozen=True)
class Unlisted:
    """A circuit class whose members must be asked of a solver."""

    budget: Budget
    target: Circuit


@dataclass(frozen=True, eq=False)
class Source:
    errors: ErrorSets
    hypotheses: Sequence[Name]
    examples: Sequence[Name]
    population: int | None
    """The size of the domain. A list of errors alone names fewer examples, or leaves it unknown."""
    skipped_rows: Sequence[int] = ()
    location: str | list[str] | None = None
    options: SourceOptions = field(default_factory=SourceOptions)
    title: str | None = None
    target: str | None = None
    """For a class, the target's truth table."""
    unlisted: Unlisted | None = None

    @property
    def scope(self) -> str:
        """For which class and domain a result holds."""
        if self.title is not None:
            return self.title
        models = counted(len(self.hypotheses), "hypothesis", "hypotheses")
        if self.population is None:
            return f"{models} with errors on {counted(len(self.examples), 'example')}"
        return f"{models} on {counted(self.population, 'example')}"

    @property
    def files(self) -> list[str]:
        """What was read, and so must not be written over."""
        given = [self.location] if isinstance(self.location, str) else self.location or []
        return [*given, self.options.get("target", "")]

    def require_population(self) -> int:
        if self.population is None:
            raise InputError(
                f"{self.location}: a list of errors does not say how many examples there are; "
                "give --population"
            )
        return self.population

    def restricted_to(self, points: Indices) -> "Source":
        """The same hypotheses, with only their errors on the examples at those positions."""
        return replace(self, errors=self.errors.restricted_to(points))

    def without_errors(self) -> list[Name]:
        return [self.hypotheses[row] for row in np.flatnonzero(self.errors.counts() == 0).tolist()]

    def fingerprint(self) -> str:
        """A digest of the names and the errors: the same however the file was saved."""
        if self.target is not None:  # A class is fixed by its name, whatever order we list it in.
            return hashlib.sha256(self.target.encode()).hexdigest()
        names = map(_described, (self.hypotheses, self.examples))
        digest = hashlib.sha256(json.dumps([*names, self.population]).encode())
        digest.update(self.errors.counts().astype("<i8").tobytes())
        for batch in in_batches(self.errors):
            digest.update(batch.points.astype("<i8").tobytes())
        return digest.hexdigest()


def _described(names: Sequence[Name]) -> object:
    if isinstance(names, range):
        return {"from": names.start, "to": names.stop}
    return names.description if isinstance(names, LazyNames) else list(names)


def from_array(cells: ArrayLike, ones: Literal["wrong", "correct"] = "wrong") -> Source:
    """From a hypothesis × example array of 0 and 1. Both are named by position."""
    try:
        matrix = np.asarray(cells)
    except ValueError:
        raise InputError("the rows of the array differ in length") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"expected a 2-D array of 0 and 1, not {matrix.dtype} of shape {matrix.shape}"
        )
    is_one = matrix if matrix.dtype == bool else matrix == 1
    missing = np.ma.getmask(cells)
    if matrix.dtype != bool:
        missing = missing | (matrix != is_one)
    if missing.any():
        hypothesis, example = np.unravel_index(missing.argmax(), matrix.shape)
        raise InputError(f"hypothesis {hypothesis} has neither 0 nor 1 for example {example}")
    errors = from_matrix(is_one if ones == "wrong" else ~is_one)
    return Source(errors, range(len(errors)), range(errors.width), errors.width)
