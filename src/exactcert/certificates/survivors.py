"""The hypotheses that pass a sample, as a source. A certificate for it is what the sample lacks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from exactcert.impl.certificates.error_sets import from_lists, missed_by
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.names import positions
from exactcert.sources.source import Listing, Source, Unlisted
from exactcert.spec.types.certificates import Name


@dataclass(frozen=True, eq=False, kw_only=True)
class Passing(Listing):
    """The wrong hypotheses of another listing that pass the sample."""

    original: Listing
    rows: Indices
    """Where they stand in the original."""
    sample: Sequence[int]
    """The positions of its examples, in the order given."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Survivors(Source):
    """Whatever its original is asked, it is asked with the sample added."""

    original: Source
    sample: Sequence[Name]
    _latest: list[Passing] = field(default_factory=list, repr=False)
    """Holds the last listing that was made."""

    @classmethod
    def of(cls, source: Source, sample: Sequence[Name]) -> "Survivors":
        """Those of the source that pass these examples."""
        return cls(
            original=source,
            sample=sample,
            examples=source.examples,
            population=source.population,
            title=source.title,
        )

    def known(self, deadline: Deadline) -> Passing:
        """Those that the original knows from the start."""
        return self._passing(self.original.known(deadline))

    def refined(
        self, known: Listing, sample: Collection[int], mistakes: int, deadline: Deadline
    ) -> Passing | None:
        """Those too that the original finds to pass both samples."""
        assert isinstance(known, Passing)
        both = {*known.sample, *sample}
        more = self.original.refined(known.original, both, mistakes, deadline)
        return None if more is None else self._passing(more)

    def sure_sample(self, mistakes: int) -> list[int]:
        """The first error of each survivor if all are listed, and else what the original is sure of."""
        latest = self.latest()
        if latest.is_whole:
            return sorted(set(latest.errors.first_errors(np.arange(len(latest.rows))).tolist()))
        given = set(latest.sample)
        return [point for point in self.original.sure_sample(mistakes) if point not in given]

    def latest(self) -> Passing:
        """All that has been found so far, which may be nobody."""
        if not self._latest:
            nobody = from_lists([], len(self.examples))
            return _passing(Listing(nobody, [], self.examples, is_whole=False), self.sample)
        return self._latest[0]

    def _passing(self, listing: Listing) -> Passing:
        passing = _passing(listing, self.sample)
        self._latest[:] = [passing]
        return passing


def _passing(listing: Listing, sample: Sequence[Name]) -> Passing:
    points = list(dict.fromkeys(positions(listing.examples, sample).values()))
    missed = missed_by(listing.errors, points)
    rows = missed[listing.errors.counts()[missed] > 0]
    return Passing(
        errors=listing.errors.select(rows),
        hypotheses=range(len(rows)),
        examples=listing.examples,
        is_whole=listing.is_whole,
        unlisted=None if listing.unlisted is None else _among(rows, listing.unlisted),
        original=listing,
        rows=rows,
        sample=points,
    )


def _among(rows: Indices, unlisted: Unlisted) -> Unlisted:
    """The same facts, of a listing that has only these rows."""
    witness = unlisted.witness
    if witness is not None:
        witness = tuple(np.searchsorted(rows, witness).tolist())
    return replace(unlisted, witness=witness, undecided=())
