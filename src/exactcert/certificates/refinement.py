"""The one loop behind `certify`: cover the hypotheses that are known, ask who escapes, and repeat."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from exactcert.certificates.questions import Posed, useful_points
from exactcert.formats.costs import as_exact_text
from exactcert.impl.certificates.error_sets import barred_points
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.runtime.threads import stoppable
from exactcert.sources.listed import ListedSource
from exactcert.sources.source import Listing, Source
from exactcert.spec.certificates.questions import cost
from exactcert.spec.types.certificates import Cover, Question
from exactcert.spec.types.errors import InputError

GRACE_SECONDS = 0.6
"""Time to finish a greedy cover of a large source, and still end within a second of the limit."""

MOST_TO_TELL_APART = 2_000_000


def best_cover(
    source: Source,
    mistakes: int,
    deadline: Deadline,
    progress: Progress,
    asked: Posed | None = None,
) -> tuple[Listing | None, Cover]:
    """A minimum cover, or at the deadline the best so far, with the listing that it refers to.

    There is no listing if time ran out before any cover was found. `asked` has the rest of the
    question, if there is more to it than the mistakes allowed.
    """
    asked = asked or Posed(source, Question())
    question, unit = replace(asked.question, mistakes=mistakes), asked.unit
    search = _Refinement(source, question, deadline, progress, unit)
    with suppress(OutOfTime):
        stoppable(search.run, deadline, GRACE_SECONDS)
    if search.best is not None:
        return search.best
    points = question.keep.union(_sure_sample(source, question))
    return None, Cover(tuple(sorted(points)), search.lower_bound)


def _sure_sample(source: Source, question: Question) -> set[int]:
    """A certificate that takes no search."""
    if question.times == 1 and not question.distinguish and not question.contested:
        return set(source.sure_sample(question.mistakes))
    points = set(useful_points(source))
    # A class that is too large to list in time has, for each example, a member that gets it right.
    if isinstance(source, ListedSource):
        points.difference_update(barred_points(source.errors, question).tolist())
    return points


class _Refinement:
    """It may be abandoned at any line, so `best` and `lower_bound` are true at all times."""

    def __init__(
        self,
        source: Source,
        question: Question,
        deadline: Deadline,
        progress: Progress,
        unit: Fraction,
    ) -> None:
        self.source, self.question, self.unit = source, question, unit
        self.deadline, self.progress = deadline, progress
        self.best: tuple[Listing, Cover] | None = None
        self.lower_bound = cost(question.keep, question)

    def run(self) -> None:
        known = self.source.known(self.deadline)
        if self.question.distinguish and len(known.hypotheses) > MOST_TO_TELL_APART:
            limit, number = f"{MOST_TO_TELL_APART:,}", f"{len(known.hypotheses):,}"
            raise InputError(
                f"`distinguish` takes up to {limit} hypotheses, and there are {number}"
            )
        while True:
            cover = self._cover(known)
            if (unlisted := known.unlisted) is not None:
                # A bound from the listed errors would hold only among the listed examples.
                bound = len(self.question.keep) + unlisted.lower_bound
                cover = Cover(cover.points, bound, unlisted.witness)
                self.best = known, cover
                if unlisted.undecided:
                    self.progress(f"Hypotheses not yet decided: {len(unlisted.undecided):,}", None)
                else:
                    self._tell(cover.lower_bound, len(cover.points))
            self.lower_bound = max(self.lower_bound, cover.lower_bound)
            more = self.source.refined(known, cover.points, self.question.mistakes, self.deadline)
            if more is None:
                if known.unlisted is None:
                    self.best = known, replace(cover, lower_bound=self.lower_bound)
                return
            known = more
            if known.unlisted is not None:
                continue
            if self.deadline.expired:
                return
            least, deceivers = self._shown(self.lower_bound), len(known.hypotheses)
            self.progress(f"The minimum is at least {least}, from {deceivers} deceivers", None)

    def _cover(self, known: Listing) -> Cover:
        """Only a cover of every hypothesis is a certificate before the source has been asked."""
        if not known.is_whole:
            return self._search(known, lambda lower, upper: None, lambda cover: None)

        def keep(cover: Cover) -> None:
            self.best = known, cover

        return self._search(known, self._tell, keep)

    def _search(
        self, known: Listing, report: Callable[[int, int], None], keep: Callable[[Cover], None]
    ) -> Cover:
        question = self.question
        if question.is_plain:
            return minimum_cover(known.errors, question.mistakes, self.deadline, report, keep=keep)
        from exactcert.impl.certificates.questions import cheapest_cover  # Others need not load it.

        return cheapest_cover(known.errors, question, self.deadline, report, keep)

    def _tell(self, lower: int, upper: int) -> None:
        bounds = f"{self._shown(lower)} and {self._shown(upper)}"
        self.progress(f"The minimum is between {bounds}; Ctrl-C keeps the best", None)

    def _shown(self, units: int) -> str:
        return f"{units:,}" if self.question.costs is None else as_exact_text(units * self.unit)
