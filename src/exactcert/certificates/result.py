"""What `certify` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactcert.certificates.questions import Posed
from exactcert.formats.costs import as_exact_text, as_number
from exactcert.impl.certificates.error_sets import common_points
from exactcert.results import Result, Status, counted, some
from exactcert.sources.listed import ListedSource
from exactcert.sources.source import Listing
from exactcert.spec.certificates import questions as spec
from exactcert.spec.types.certificates import CertificateFields, Cover, Name


@dataclass(frozen=True)
class Certificate(CertificateFields, Result):
    """Examples that catch every hypothesis with more than `mistakes` errors."""

    @property
    def exit_status(self) -> Status:
        """Undecided unless the certificate is known to be minimum."""
        return Status.DONE if self.optimal else Status.UNDECIDED

    def lines(self) -> Iterator[str]:
        """The examples, and why no fewer can do."""
        yield f"{self.heading()}:"
        yield from (f"  {example}" for example in self.examples)
        yield from self.remarks()

    def heading(self) -> str:
        """What was found, and for which question."""
        title, figures = "Minimum certificate", f"size {self.size:,}"
        if self.exact_cost is not None:
            title, figures = "Cheapest certificate", f"cost {self.exact_cost} and {figures}"
        if not self.optimal:
            title = "Incomplete test set" if self.undecided else "Certificate"
        conditions = {
            f"allowing mistakes up to {self.mistakes:,}": self.mistakes > 0,
            f"catching each {self.times:,} times where it has so many errors": self.times > 1,
            "telling apart those whose errors differ": self.distinguish,
            "from contested examples": self.contested,
            f"with {len(self.keep):,} kept": bool(self.keep),
        }
        asked = [words for words, is_asked in conditions.items() if is_asked]
        return ", ".join([f"{title} of {figures} for {self.scope}", *asked])

    def remarks(self) -> Iterator[str]:
        """What is known of the minimum, and whom the examples do not catch."""
        if names := self.undecided:
            yield f"Undecided at the time limit, and not caught ({len(names):,}): {some(names)}."
        else:
            yield from self._on_the_minimum()
        yield from self._on_those_failed_by_all()
        if names := self.indistinguishable:
            never = "Wrong on no contested example" if self.contested else "Never wrong here"
            yield f"{never}, so never caught ({len(names):,}): {some(names)}."

    def _on_the_minimum(self) -> Iterator[str]:
        if not self.optimal and self.exact_cost is not None:
            bounds = f"{self.exact_cost_bound} and {self.exact_cost}"
            yield f"Stopped early: the least cost is between {bounds}."
        elif not self.optimal:
            yield f"Stopped early: the minimum is between {self.lower_bound:,} and {self.size:,}."
        elif self.witness is None:
            better = "smaller" if self.exact_cost is None else "cheaper"
            yield f"The solver proved that no {better} one exists."
        if self.witness is not None and len(self.witness) > 1:
            claim = "None is smaller," if self.optimal else "The bound holds"
            also = ", which pass those kept" if self.keep else ""
            yield f"{claim} as no example catches two of: {some(self.witness)}{also}."

    def _on_those_failed_by_all(self) -> Iterator[str]:
        if not self.failed_by_all:
            return
        failed = counted(self.failed_by_all, "example")
        if self.contested:
            yield f"Left out, as every hypothesis fails them: {failed}."
        elif 0 < self.size <= min(self.times, self.failed_by_all) and not self.distinguish:
            yield (
                f"This says little: every hypothesis fails {failed}, and any {self.size:,} of them "
                "will catch all. --contested leaves such examples out."
            )


def certificate_from(
    asked: Posed,
    known: Listing | None,
    cover: Cover,
    indistinguishable: list[Name],
    epsilon: Fraction | None,
) -> Certificate:
    """The cover in the user's names. `indistinguishable` is what was known before the search."""
    source, question = asked.source, asked.question
    if isinstance(source, ListedSource):
        known = source.listing
    examples = source.examples if known is None else known.examples
    undecided = source.undecided_without_search() if known is None else known.undecided()
    witness = failed_by_all = None
    if known is not None and cover.witness is not None:
        witness = [known.hypotheses[row] for row in cover.witness]
    if known is not None and known.unlisted is not None:
        indistinguishable = known.without_errors()
    if known is not None and known.is_whole:
        failed_by_all = len(common_points(known.errors))
        if question.contested:
            rows = np.flatnonzero(known.errors.counts() == failed_by_all)
            indistinguishable = [known.hypotheses[row] for row in rows.tolist()]
    cost = spec.cost(cover.points, question)
    is_optimal = cost == cover.lower_bound and not undecided
    return Certificate(
        size=len(cover.points),
        lower_bound=max(spec.least_size_of_cost(cover.lower_bound, question), cover.fewest_points),
        optimal=is_optimal,
        examples=[examples[point] for point in cover.points],
        indistinguishable=indistinguishable,
        witness=witness,
        method=method_of(has_witness=witness is not None, is_optimal=is_optimal),
        mistakes=question.mistakes,
        epsilon=None if epsilon is None else str(epsilon),
        scope=source.scope,
        undecided=undecided,
        failed_by_all=failed_by_all,
        times=question.times,
        distinguish=question.distinguish,
        contested=question.contested,
        keep=[examples[point] for point in sorted(question.keep)],
        **cost_fields(asked, cost, cover.lower_bound),
    )


def cost_fields(asked: Posed, cost: int, bound: int) -> dict[str, Any]:
    """What a certificate says of a cost and its bound, which are given in whole units."""
    fields: dict[str, Any] = {}
    for name, units in (("cost", cost), ("cost_bound", bound)):
        has_costs, exact = asked.question.costs is not None, units * asked.unit
        fields[name] = as_number(exact) if has_costs else None
        fields[f"exact_{name}"] = as_exact_text(exact) if has_costs else None
    return fields


def method_of(*, has_witness: bool, is_optimal: bool) -> str:
    """A certificate's `method`: what its lower bound rests on."""
    if has_witness:
        return "disjoint deceivers"
    return "solver" if is_optimal else "stopped early"
