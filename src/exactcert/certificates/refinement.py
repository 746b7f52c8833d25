"""The one loop behind `certify`: cover the hypotheses that are known, ask who escapes, and repeat."""

from contextlib import suppress
from dataclasses import replace

from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.runtime.threads import stoppable
from exactcert.sources.source import Listing, Source
from exactcert.spec.types.certificates import Cover

GRACE_SECONDS = 0.6
"""Time to finish a greedy cover of a large source, and still end within a second of the limit."""


def best_cover(
    source: Source, mistakes: int, deadline: Deadline, progress: Progress
) -> tuple[Listing | None, Cover]:
    """A minimum cover, or at the deadline the best so far, with the listing that it refers to.

    There is no listing if time ran out before any cover was found.
    """
    search = _Refinement(source, mistakes, deadline, progress)
    with suppress(OutOfTime):
        stoppable(search.run, deadline, GRACE_SECONDS)
    if search.best is not None:
        return search.best
    return None, Cover(tuple(source.sure_sample(mistakes)), search.lower_bound)


class _Refinement:
    """It may be abandoned at any line, so `best` and `lower_bound` are true at all times."""

    def __init__(
        self, source: Source, mistakes: int, deadline: Deadline, progress: Progress
    ) -> None:
        self.source, self.mistakes = source, mistakes
        self.deadline, self.progress = deadline, progress
        self.best: tuple[Listing, Cover] | None = None
        self.lower_bound = 0

    def run(self) -> None:
        known = self.source.known(self.deadline)
        while True:
            cover = self._cover(known)
            if (unlisted := known.unlisted) is not None:
                # A bound from the listed errors would hold only among the listed examples.
                cover = Cover(cover.points, unlisted.lower_bound, unlisted.witness)
                self.best = known, cover
                self._tell(cover.lower_bound, len(cover.points))
            self.lower_bound = max(self.lower_bound, cover.lower_bound)
            more = self.source.refined(known, cover.points, self.mistakes, self.deadline)
            if more is None:
                if known.unlisted is None:
                    self.best = known, replace(cover, lower_bound=self.lower_bound)
                return
            known = more
            if known.unlisted is not None:
                continue
            if self.deadline.expired:
                return
            deceivers = len(known.hypotheses)
            self.progress(f"At least {self.lower_bound} examples, from {deceivers} deceivers", None)

    def _cover(self, known: Listing) -> Cover:
        """Only a cover of every hypothesis is a certificate before the source has been asked."""
        if not known.is_whole:
            return minimum_cover(known.errors, self.mistakes, self.deadline)

        def keep(cover: Cover) -> None:
            self.best = known, cover

        return minimum_cover(known.errors, self.mistakes, self.deadline, self._tell, keep=keep)

    def _tell(self, lower: int, upper: int) -> None:
        self.progress(
            f"The minimum is between {lower:,} and {upper:,}; Ctrl-C keeps the best", None
        )
