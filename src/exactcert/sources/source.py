"""The `Source` protocol: examples, the error sets known so far, and who escapes a sample."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from typing_extensions import TypedDict

from exactcert.impl.certificates.error_sets import ErrorSets
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.names import LazyNames
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.faults import FaultModel

Location = str | list[str]
"""A file, the name of a class, or several folders."""


class ReadingOptions(TypedDict, total=False):
    """How to read a source. Each key is the command-line flag of the same name."""

    model: str
    example: str
    correct: str
    wrong: str
    prediction: str
    label: str
    threshold: float
    errors_only: bool
    ones: Literal["wrong", "correct"]
    ignore: list[str]
    target: str
    gates: int
    depth: int
    max_weight: int
    faults: FaultModel


class SourceOptions(ReadingOptions, total=False):
    """Those, and the size of the domain, which `survive` also takes without a source."""

    population: int


@dataclass(frozen=True, eq=False)
class Unlisted:
    """What is known of the examples that a listing leaves out, from a source that builds them.

    Such a listing has every hypothesis, so a cover of it is a certificate unless some are undecided.
    But it may give a hypothesis only its first error, and no bound can be found from its errors.
    """

    lower_bound: int = 0
    """How many examples any certificate needs, besides those that the source is `including`."""
    witness: tuple[int, ...] | None = None
    """The rows of as many hypotheses, which pass the included examples and share no error."""
    undecided: tuple[int, ...] = ()
    """The rows of those with no error listed, which may yet have one."""
    better: Iterator["Listing"] = field(default_factory=lambda: iter(()))
    """The listings that the search goes on to, each with fewer examples or with more decided."""


@dataclass(frozen=True, eq=False)
class Listing:
    """Some of a source's hypotheses, each with its errors, as positions in `examples`."""

    errors: ErrorSets
    hypotheses: Sequence[Name]
    examples: Sequence[Name]
    is_whole: bool = True
    """Whether the source has no other hypothesis, and no other example."""
    trusts: tuple[str, ...] = ()
    """For `verify`: whatever produced this listing and was not checked independently."""
    unlisted: Unlisted | None = None
    """None if every example is listed, and so every error of these hypotheses."""

    def without_errors(self) -> list[Name]:
        """The hypotheses that no example catches, whether it is listed or not."""
        has_none = self.errors.counts() == 0
        if self.unlisted is not None:
            has_none[list(self.unlisted.undecided)] = False
        return [self.hypotheses[row] for row in np.flatnonzero(has_none).tolist()]

    def undecided(self) -> list[Name]:
        """The hypotheses of which it is not known whether any example catches them."""
        rows = () if self.unlisted is None else self.unlisted.undecided
        return [self.hypotheses[row] for row in rows]


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(ABC):
    """Whatever says which hypotheses err on which examples.

    Most kinds need only fill in a `ListedSource`, or answer the two questions of an `OracleSource`.
    One whose domain is too large to list builds its examples, and its listings say what is `unlisted`.
    """

    examples: Sequence[Name]
    """All of them, or of a source that builds its own, those that it is `including`."""
    population: int | None
    """The size of the domain. A list of errors alone names fewer examples, or leaves it unknown."""
    title: str
    """Which hypotheses these are, and on which domain."""
    caveat: str = ""
    """What else a reader of any result must know."""
    files: Sequence[Path] = ()
    """What was read, and so must not be written over."""
    skipped_rows: Sequence[int | str] = ()
    location: Location | None = None
    """With `options`, how to read the source again."""
    options: SourceOptions = field(default_factory=SourceOptions)
    oracle: ClassVar[str] = "the source's oracle"
    """Who is trusted when `refined` says that nobody outside a listing escapes."""
    default_seconds: ClassVar[float | None] = None
    """The time limit when none is given, for a search that might never end by itself."""

    @abstractmethod
    def known(self, deadline: Deadline) -> Listing:
        """The hypotheses that are known before any sample is tried. It may raise `OutOfTime`."""

    def refined(
        self, known: Listing, sample: Collection[int], mistakes: int, deadline: Deadline
    ) -> Listing | None:
        """`known`, and after them others with more errors than `mistakes`, none in the sample.

        None if no other escapes, as is always so when `known` is whole. It may raise `OutOfTime`.
        A source that builds its examples gives a better listing instead, for as long as it finds one.
        """
        return None if known.unlisted is None else next(known.unlisted.better, None)

    def rederived(self, hypotheses: Collection[Name]) -> Listing:
        """For `verify`: a listing that has any of these that exist, and that trusts the least.

        If it leaves examples out, it still has one for a hypothesis that is wrong and passes the
        included examples, and one that two of these hypotheses both fail, if there are such.
        """
        return self.known(Deadline())

    def example_in(self, line: str) -> str:
        """The name of the example that a line of the user's stands for. It undoes `lines_of`."""
        return line

    def lines_of(self, examples: Sequence[Name]) -> list[str]:
        """The examples as they are saved, a line each."""
        return list(map(str, examples))

    def including(self, examples: Sequence[Name]) -> "Source":
        """The same source, whose `examples` have any of these that exist.

        One that builds its examples starts each listing with these, and takes them as chosen.
        """
        return self

    def with_every_example(self, needed_by: str) -> "Source":
        """The same source with no example `unlisted`, or a refusal that names what needs that."""
        return self

    def listed(self) -> Listing:
        """Every hypothesis, for the jobs in which no oracle can stand in."""
        known = self.known(Deadline())
        if not known.is_whole:
            raise InputError(f"{self.title}: this needs every hypothesis, and they are not listed")
        return known

    def error_counts(self) -> Mapping[Name, int] | None:
        """How many errors each hypothesis has, from a source that can count more than it can list."""
        return None

    def sure_sample(self, mistakes: int) -> list[int]:
        """A certificate that takes no search, for when time runs out before one is found."""
        return list(range(len(self.examples) - mistakes))

    def indistinguishable(self) -> list[Name]:
        """The hypotheses that are known to have no error."""
        return []

    def undecided_without_search(self) -> list[Name]:
        """The hypotheses that may be wrong and still pass the `sure_sample`."""
        return []

    def fingerprint(self) -> str:
        """A digest that changes when the source does. By default the title must tell that."""
        return hashlib.sha256(
            json.dumps([self.title, described(self.examples)]).encode()
        ).hexdigest()

    @property
    def scope(self) -> str:
        """For which class and domain a result holds."""
        return f"{self.title} ({self.caveat})" if self.caveat else self.title

    def is_described_by(self, scope: str) -> bool:
        """Whether a saved scope is true of this source. Those of format 1 have no caveat."""
        return scope in (self.scope, self.title)

    @property
    def errors(self) -> ErrorSets:
        """The errors of every hypothesis."""
        return self.listed().errors

    @property
    def hypotheses(self) -> Sequence[Name]:
        """The name of every hypothesis."""
        return self.listed().hypotheses

    def restricted_to(self, points: Indices) -> "Source":
        """The same hypotheses, with only their errors on the examples at those positions."""
        from exactcert.sources.listed import listed_source  # It derives from this class.

        errors = self.errors.restricted_to(points)
        return listed_source(
            errors,
            self.hypotheses,
            self.examples,
            self.population,
            title=self.scope,
            files=self.files,
        )

    def require_population(self) -> int:
        """The size of the domain, which a list of errors has to be told."""
        if self.population is None:
            raise InputError(
                f"{self.location}: a list of errors does not say how many examples there are; "
                "give `population`"
            )
        return self.population


@dataclass(frozen=True)
class Reader:
    """A kind of location, and how it becomes a source. `sources.reading.READERS` lists them."""

    subject: str
    """The kind in words, as in `a table`."""
    accepts: Callable[[Location], bool]
    read: Callable[[Location, SourceOptions], Source]
    options: Collection[str] = ()
    """The options that apply. Any other is refused."""
    is_path: bool = True
    """Whether a location is on disk, and so is saved as a path from the certificate's folder."""
    asked_for_by: str | None = None
    """An option that gives it any location, whatever that looks like."""


def described(names: Sequence[Name]) -> object:
    """The names as they enter a fingerprint, without spelling out those that follow a rule."""
    if isinstance(names, range):
        return {"from": names.start, "to": names.stop}
    if isinstance(names, LazyNames):
        return names.description
    return list(names)
