"""What an audit found, and how it says so."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import starmap, zip_longest
from typing import Any, Literal

from exactcert.impl.audit.batches import briefly
from exactcert.impl.audit.loop import Example
from exactcert.results import Judgement, Status, some

Verdict = Literal["exact", "inexact", "undecided"]

_STATUSES = {"exact": Status.DONE, "inexact": Status.DOES_NOT_HOLD, "undecided": Status.UNDECIDED}


@dataclass(frozen=True)
class Mismatch:
    """An input on which the model, run on it alone, does not give the target's label."""

    input: Any
    got: Any
    expected: Any
    ports: list[str | int] | None = None
    """For a circuit, the outputs that differ: by name, or else by position."""


@dataclass(frozen=True)
class Audit(Judgement):
    """It is true only if the model is exact."""

    verdict: Verdict
    method: str
    domain: str
    domain_size: int
    errors: int | None
    """None unless the whole domain was counted."""
    counterexamples: list[Example] = field(default_factory=list)
    """Some of the errors. Inputs are in the model's order, and a dataset's go by row number."""
    mismatches: list[Mismatch] = field(default_factory=list)
    """For each counterexample, what went wrong."""
    false_accepts: int | None = None
    false_rejects: int | None = None
    checked: int | None = None
    """How many inputs were compared, and `errors_found` how many of them were wrong."""
    errors_found: int | None = None
    reused: int = 0
    """How many of those were taken from the folder, and not run."""
    first_error_after: int | None = None
    """How many evaluations a search took to reach an error. `checked` also has those that shrank it."""
    errors_saved: int | None = None
    """How many rows `save_errors` holds, if it was written."""
    error_rate_bound: float | None = None
    """After a uniform sample with no error: the error rate is below this, with 95% confidence."""
    decided: list[str] = field(default_factory=list)
    """The sides, `model` and `target`, whose scores `threshold` or `argmax` turned into labels."""
    run_alone: list[str] = field(default_factory=list)
    """The sides that were given one input at a time."""
    least_margin: float | None = None
    least_margin_at: Example | None = None
    close_calls: int = 0
    """Inputs of a user's model so near a change of label that other hardware might decide otherwise."""
    close_call_examples: list[Example] = field(default_factory=list)
    unrepeatable: list[Example] = field(default_factory=list)
    """Inputs that were wrong once, and right when they were run again."""
    dtype: str | None = None
    device: str | None = None
    held_out_errors: int | None = None
    """For a trained recogniser on its whole domain: its errors in the paper's two test sets."""
    targeted_errors: int | None = None
    words: Literal["unsigned", "signed"] | None = None
    """How the outputs were read as one number. The measures are None unless they are exact."""
    worst_error: int | None = None
    worst_error_at: Example | None = None
    mean_absolute_error: float | None = None
    mean_squared_error: float | None = None
    """A mean is the nearest float, or past 2^53 the nearest integer. The totals are not rounded."""
    total_absolute_error: int | None = None
    total_squared_error: int | None = None
    errors_by_part: dict[int, int] = field(default_factory=dict, repr=False, compare=False)
    """For the report: the errors from each of some points up to the next. The last is the end."""

    @property
    def exit_status(self) -> Status:
        """By the verdict."""
        return _STATUSES[self.verdict]

    def json_fields(self) -> dict[str, Any]:
        """All but what only the report needs."""
        return {key: value for key, value in vars(self).items() if key != "errors_by_part"}

    def lines(self) -> Iterator[str]:
        """The verdict, the counts, how the outputs were read, and the counterexamples."""
        where = f" in {self.dtype} on {self.device}" if self.dtype else ""
        yield f"{self.verdict.capitalize()} on {self.domain}, by {self.method}{where}."
        yield from self._counts()
        if self.words is not None:
            yield from self.measures()
        if self.decided:
            yield f"Scores were turned into labels for {_the(self.decided)}."
        if self.run_alone:
            yield f"Each input was run on its own by {_the(self.run_alone)}."
        if self.least_margin is not None:
            yield f"Least margin: {self.least_margin:.6g}, at {_text(self.least_margin_at)}"
        if self.counterexamples:
            yield "Counterexamples:"
            yield from starmap(_described, zip_longest(self.counterexamples, self.mismatches))
        if self.close_call_examples:
            yield f"So close that other hardware might differ ({self.close_calls:,}):"
            yield from (f"  {_text(example)}" for example in self.close_call_examples)
        if self.unrepeatable:
            yield "Wrong once but right when run again, so the outputs are not repeatable:"
            yield from (f"  {_text(example)}" for example in self.unrepeatable)

    def measures(self) -> Iterator[str]:
        """How far the model's number lies from the target's."""
        if self.worst_error is None:
            yield "The size of the error was not measured, as not every input was counted."
            return
        place = "" if self.worst_error_at is None else f", at {_text(self.worst_error_at)}"
        yield f"Worst error, with {self.words} outputs: {self.worst_error:,}{place}"
        yield f"Mean absolute error: {self.mean_absolute_error:,}"
        yield f"Mean squared error: {self.mean_squared_error:,}"

    def _counts(self) -> Iterator[str]:
        if self.errors is not None:
            kinds = ""
            if self.errors and self.false_accepts is not None:
                kinds = (
                    f" ({self.false_accepts:,} false accepts, {self.false_rejects:,} false rejects)"
                )
            yield f"Errors: {self.errors:,} of {self.domain_size:,}{kinds}"
        elif self.method == "search":
            found = self.first_error_after
            outcome = "no error" if found is None else f"the first error after {found:,}"
            yield f"Evaluations: {self.checked:,}, with {outcome}"
        elif self.checked is not None:
            yield f"Errors: {self.errors_found:,} in the {self.checked:,} inputs that were run"
        if self.reused:
            yield f"Taken from the folder, and not run again: {self.reused:,}"
        if self.errors_saved is not None:
            yield f"Wrong inputs saved: {self.errors_saved:,}"
        if self.error_rate_bound is not None:
            yield f"With 95% confidence the error rate is below {self.error_rate_bound:.3g}."
        if self.held_out_errors is not None:
            yield f"Errors in the held-out set: {self.held_out_errors:,}; in Q_tgt: {self.targeted_errors:,}"


def verdict_of(found_an_error: bool, is_whole: bool) -> Verdict:
    """One error is enough to be inexact, but only the whole domain is enough to be exact."""
    if found_an_error:
        return "inexact"
    return "exact" if is_whole else "undecided"


def _the(sides: list[str]) -> str:
    return " and ".join(f"the {side}" for side in sides)


def _text(example: Example | None) -> str:
    if isinstance(example, int):
        return f"row {example}"
    return ",".join(map(str, example)) if isinstance(example, list) else str(example)


def _described(example: Example, mismatch: Mismatch | None) -> str:
    place = _text(example)
    if mismatch is None:
        return f"  {place}"
    if isinstance(example, int):
        place += f", {briefly(mismatch.input)}"
    got, expected = mismatch.got, mismatch.expected
    if mismatch.ports is None:
        return f"  {place}: got {briefly(got)}, expected {briefly(expected)}"
    has_several = isinstance(got, str)
    ports = f" (they differ at {some(mismatch.ports)})" if has_several else ""
    return f"  {place}: got {got}, expected {expected}{ports}"
