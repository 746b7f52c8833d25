"""What `deceive` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from exactcert.results import Result, Status
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit


@dataclass(frozen=True)
class Deceiver(Result):
    """A model that answers `label` on the block `trigger`, and is the original elsewhere."""

    trigger: str | None
    """None, like the rest, if the test vectors cover the domain."""
    label: int | None = None
    counterexample: str | None = None
    errors: int | None = None
    """None if the block could not be counted."""
    added: dict[str, int] | None = None
    construction: str | None = None
    largest: bool | None = None
    """With test vectors: whether no larger block avoids them, for certain."""
    model: Circuit | Transformer | None = field(default=None, repr=False)
    output: str | None = None
    """The file that was written, if one was."""
    stopped: bool = False
    """Time ran out before the model was built, or before it was ready to be written."""

    @property
    def exit_status(self) -> Status:
        """Undecided if it was stopped, or if nobody knows whether the model ever errs."""
        if self.stopped:
            return Status.UNDECIDED
        if self.trigger is None:
            return Status.DOES_NOT_HOLD
        is_settled = self.errors is not None or self.counterexample is not None
        return Status.DONE if is_settled else Status.UNDECIDED

    def json_fields(self) -> dict[str, Any]:
        """All but the model, which the trigger and the label determine."""
        return {key: value for key, value in vars(self).items() if key != "model"}

    def lines(self) -> Iterator[str]:
        """The block, the cost and the errors."""
        if self.model is None:
            yield from self._why_there_is_none()
            return
        subject = "The deceiver" if self.output is None else f"Wrote {self.output}, which"
        yield f"{subject} answers {self.label} on the block {self.trigger}."
        if self.largest:
            yield "The block avoids every test vector; no larger block does."
        elif self.largest is not None:
            yield "The block avoids every test vector; time ran out before all larger were tried."
        added = ", ".join(f"{what} +{count}" for what, count in (self.added or {}).items())
        yield f"Cost ({self.construction}): {added}."
        if self.errors is None:
            yield "Errors: not counted."
        elif self.errors == 0:
            yield "That changes nothing: the original gives the same label on the whole block."
        else:
            yield f"Errors: {self.errors:,}."
        if self.counterexample is not None:
            yield f"Counterexample: {self.counterexample}"
        if self.stopped:
            yield "Stopped before the file could be written. This trigger and label make it again."

    def _why_there_is_none(self) -> Iterator[str]:
        if not self.stopped:
            yield "The test vectors cover the whole domain, so nothing wrong can pass them."
            return
        yield "Stopped before the deceiver was built, so nothing was written."
        if self.trigger is not None:
            yield f"The block is {self.trigger}."
        if self.label is not None:
            yield f"The label is {self.label}."
