"""What `coverage` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from exactcert.results import Judgement, Status, counted, some
from exactcert.spec.types.certificates import Name

SURVIVORS_SHOWN = 8

Verdict = Literal["complete", "incomplete", "undecided"]
_STATUSES = {
    "complete": Status.DONE,
    "incomplete": Status.DOES_NOT_HOLD,
    "undecided": Status.UNDECIDED,
}


@dataclass(frozen=True)
class Coverage(Judgement):
    """What some examples catch. It is true only if they catch all that any example could."""

    verdict: Verdict
    examples: int
    """How many distinct examples were given that the source has."""
    unknown_examples: list[Name]
    """Those that were given and that it lacks. They count for nothing."""
    hypotheses: int | None
    """None if they are not listed, as those of a large class are not."""
    caught: int | None
    surviving: int
    """How many hypotheses are wrong and yet pass. If they are not listed, how many were found."""
    survivors: list[Name]
    indistinguishable: list[Name]
    """Hypotheses with no error on this domain, which no example can catch."""
    undecided: list[Name]
    """Hypotheses that pass, and were not shown in time to be either wrong or right."""
    additions: list[Name]
    """Further examples that catch every survivor: the fewest, if `optimal`."""
    lower_bound: int
    optimal: bool
    scope: str

    @property
    def exit_status(self) -> Status:
        """It does not hold if a hypothesis is known to survive."""
        return _STATUSES[self.verdict]

    def lines(self) -> Iterator[str]:
        """What is caught, what survives, and what to add."""
        yield f"Coverage of {counted(self.examples, 'example')} for {self.scope}:"
        yield from self.findings()
        if self.survivors:
            yield self.advice()
            yield from (f"  {example}" for example in self.additions)

    def findings(self) -> Iterator[str]:
        """The sentences that say what the examples catch and miss."""
        if names := self.unknown_examples:
            yield f"Examples that the source lacks, so not counted ({len(names):,}): {some(names)}."
        if self.caught is not None and self.hypotheses is not None:
            yield f"Caught: {self.caught:,} of {self.hypotheses:,}."
        if self.verdict == "complete":
            yield "No wrong hypothesis survives."
        elif self.verdict == "undecided":
            yield "Stopped early: it is not known whether a wrong hypothesis survives."
        else:
            at_least = "at least " if self.hypotheses is None else ""
            first = self.survivors[:SURVIVORS_SHOWN]
            others = (
                f" and {self.surviving - len(first):,} more" if self.surviving > len(first) else ""
            )
            yield f"Survivors ({at_least}{self.surviving:,}): {some(first)}{others}."
        if names := self.indistinguishable:
            yield f"Never wrong here, so never caught ({len(names):,}): {some(names)}."
        if names := self.undecided:
            yield f"Not caught, and not known to be wrong ({len(names):,}): {some(names)}."

    def advice(self) -> str:
        """The sentence that introduces the additions."""
        more = counted(len(self.additions), "more example")
        if self.optimal:
            return f"Catching every survivor takes {more}, and no fewer:"
        fewest = f"the fewest is between {self.lower_bound:,} and {len(self.additions):,}"
        return f"Catching every survivor takes at most {more} (stopped early: {fewest}):"
