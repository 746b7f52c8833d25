"""What `certify` returns."""

from collections.abc import Iterator
from dataclasses import dataclass

from exactcert.results import Result, Status, some
from exactcert.spec.types.certificates import CertificateFields


@dataclass(frozen=True)
class Certificate(CertificateFields, Result):
    """Examples that catch every hypothesis with more than `mistakes` errors."""

    @property
    def exit_status(self) -> Status:
        """Undecided unless the certificate is known to be minimum."""
        return Status.DONE if self.optimal else Status.UNDECIDED

    def lines(self) -> Iterator[str]:
        """The examples, and why no fewer can do."""
        tolerance = f", allowing mistakes up to {self.mistakes:,}" if self.mistakes else ""
        title = "Minimum certificate" if self.optimal else "Certificate"
        if self.undecided:
            title = "Incomplete test set"
        yield f"{title} of size {self.size:,} for {self.scope}{tolerance}:"
        yield from (f"  {example}" for example in self.examples)
        if names := self.undecided:
            yield f"Undecided at the time limit, and not caught ({len(names):,}): {some(names)}."
        elif not self.optimal:
            yield f"Stopped early: the minimum is between {self.lower_bound:,} and {self.size:,}."
            if self.witness and len(self.witness) > 1:
                yield f"The bound holds as no example catches two of: {some(self.witness)}."
        elif self.witness is None:
            yield "The solver proved that no smaller one exists."
        elif self.size > 1:
            yield f"None is smaller, as no example catches two of: {some(self.witness)}."
        if names := self.indistinguishable:
            yield f"Never wrong here, so never caught ({len(names):,}): {some(names)}."


def method_of(*, has_witness: bool, is_optimal: bool) -> str:
    """A certificate's `method`: what its lower bound rests on."""
    if has_witness:
        return "disjoint deceivers"
    return "solver" if is_optimal else "stopped early"
