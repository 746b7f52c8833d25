"""The part of `verify` that asks whether a certificate's examples do what it says."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from exactcert.impl.certificates.error_sets import (
    as_frozensets,
    common_points,
    missed_by,
    total_errors,
)
from exactcert.impl.certificates.needs import TARGET, Needs
from exactcert.impl.runtime.arrays import indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.results import counted
from exactcert.sources.source import Listing, Source
from exactcert.spec.certificates import error_sets
from exactcert.spec.certificates import questions as spec
from exactcert.spec.types.certificates import CertificateFields, Name, Question

MOST_ERRORS_FOR_THE_SPEC = 20_000_000
MOST_ERRORS_TO_TELL_APART = 5_000_000
"""For that the spec holds every error set at once."""


class Invalid(Exception):
    """The certificate says something false."""


class Facts:
    """What is so of a listing: by the spec, or by array code if the listing is too large for that."""

    def __init__(self, known: Listing, question: Question) -> None:
        self.known, self.question = known, question
        self.errors_in_all = total_errors(known.errors)
        most = MOST_ERRORS_TO_TELL_APART if question.distinguish else MOST_ERRORS_FOR_THE_SPEC
        self.is_for_the_spec = self.errors_in_all <= most

    @property
    def trusts(self) -> list[str]:
        """What the facts rest on besides the spec."""
        if self.is_for_the_spec:
            return []
        return ["array code, to set aside the hypotheses that the examples catch or tell apart"]

    @cached_property
    def failed_by_all(self) -> frozenset[int]:
        """The examples on which every listed hypothesis errs."""
        if self.is_for_the_spec:
            return spec.failed_by_all(as_frozensets(self.known.errors))
        return frozenset(common_points(self.known.errors).tolist())

    @property
    def unusable(self) -> frozenset[int]:
        """The examples that the question bars."""
        return self.failed_by_all if self.question.contested else frozenset()

    @cached_property
    def fewest_points(self) -> int:
        """How many examples it takes to have an outcome for each hypothesis, if that is asked."""
        if not self.question.distinguish:
            return 0
        if self.is_for_the_spec:
            return spec.fewest_to_tell_apart(list(as_frozensets(self.known.errors)), self.question)
        return self._needs.fewest_points

    def suspects(self, sample: frozenset[int]) -> Iterable[tuple[int, frozenset[int]]]:
        """The rows of the hypotheses that the spec must look at, with their errors."""
        errors = self.known.errors
        if self.is_for_the_spec:
            rows = np.arange(len(errors))
        else:
            rows = missed_by(errors, sample - self.unusable)
            if self.question.times > 1 or self.question.distinguish:
                rows = np.setdiff1d(np.append(rows, self._needs.unmet(sample, most=1)), TARGET)
        return zip(rows.tolist(), as_frozensets(errors.select(rows)), strict=True)

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self.known.errors, self.question, indices(sorted(self.unusable)))


def check_sample(
    saved: CertificateFields, sample: frozenset[int], source: Source, facts: Facts
) -> list[str]:
    """That the examples suffice. Returns whatever that rests on besides the spec."""
    known, question = facts.known, facts.question
    if left_out := question.keep - sample:
        raise Invalid(f"it lacks {known.examples[min(left_out)]!r}, which it was to keep")
    if barred := (sample & facts.unusable) - question.keep:
        raise Invalid(f"its example {known.examples[min(barred)]!r} is not contested")
    failed_by_all = len(facts.failed_by_all) if known.is_whole else None
    if saved.failed_by_all not in (None, failed_by_all):
        raise Invalid("its number of examples that every hypothesis fails is wrong")
    never_caught = _check_hypotheses(sample, facts)
    if more := source.refined(known, sample, question.mistakes, Deadline()):
        raise Invalid(f"hypothesis {more.hypotheses[-1]!r} is wrong, yet passes them all")
    if saved.indistinguishable != never_caught:
        raise Invalid("its list of indistinguishable hypotheses is wrong")
    leaves_room_to_escape = len(source.examples) - len(sample) > question.mistakes
    if leaves_room_to_escape and not known.is_whole:
        return [f"{source.oracle}, that no other hypothesis passes the examples"]
    return []


def _check_hypotheses(sample: frozenset[int], facts: Facts) -> list[Name]:
    """That each is caught, and told from the others. Returns those that no usable example catches."""
    question, unusable = facts.question, facts.unusable
    names = facts.known.hypotheses  # A class spells each name on demand, which is slow.
    never_caught: list[Name] = []
    first_to_show: dict[frozenset[int], tuple[int, frozenset[int]]] = {}
    for row, errors in facts.suspects(sample):
        if not spec.is_caught(errors, sample, unusable, question):
            if error_sets.slips_past(errors, sample, question.mistakes):
                raise Invalid(f"hypothesis {names[row]!r} is wrong, yet passes them all")
            times = counted(spec.times_to_catch(errors, unusable, question), "time")
            raise Invalid(f"hypothesis {names[row]!r} is not caught {times}")
        if errors <= unusable:
            never_caught.append(names[row])
        if question.distinguish:
            other, its_errors = first_to_show.setdefault(errors & sample, (row, errors))
            if not spec.tells_apart(sample, [errors, its_errors]):
                raise Invalid(f"its examples do not tell {names[other]!r} from {names[row]!r}")
    return never_caught
