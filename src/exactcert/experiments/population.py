"""A population of trained recognisers, each audited on its whole domain."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from exactcert.audits.plan import audit
from exactcert.experiments.training import train
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.runtime.progress import Progress
from exactcert.spec import published

PAPERS_BITS, PAPERS_MODELS = 10, published.POPULATION["accepted models"]


class Audited(NamedTuple):
    """An accepted model, and its errors on each set of examples."""

    name: str
    steps: int
    validation_errors: int
    held_out_errors: int
    targeted_errors: int
    errors: int
    path: str


@dataclass(frozen=True)
class Population:
    """Models and audits are kept in the folder, so that a stopped run carries on."""

    folder: Path
    bits: int
    models: int
    seed: int
    progress: Progress

    @cached_property
    def audited(self) -> dict[Path, Audited]:
        """The accepted models, by the folders of their audits. The first use trains them."""
        task = f"addition:{self.bits}"
        training = train(
            task, self.folder / "models", models=self.models, seed=self.seed, progress=self.progress
        )
        if not training.complete:
            raise OutOfTime
        found = {}
        for model in training.models:
            if not model.accepted:
                continue
            place = self.folder / "audits" / Path(model.path).stem
            result = audit(model.path, task, backend="jax", output=place, progress=self.progress)
            if result.errors is None:
                raise OutOfTime
            found[place] = Audited(
                name=place.name,
                steps=model.steps,
                validation_errors=model.validation_errors or 0,
                held_out_errors=result.held_out_errors or 0,
                targeted_errors=result.targeted_errors or 0,
                errors=result.errors,
                path=model.path,
            )
        return found

    @property
    def deceivers(self) -> list[Audited]:
        """The accepted models that err on the held-out set."""
        return [model for model in self.audited.values() if model.held_out_errors]

    @property
    def test_exact(self) -> list[Audited]:
        """The accepted models that do not."""
        return [model for model in self.audited.values() if not model.held_out_errors]

    @property
    def description(self) -> str:
        """Its size beside the paper's, as a note for its figures."""
        if (self.bits, self.models) == (PAPERS_BITS, PAPERS_MODELS):
            size = "the paper's size"
        else:
            relation = "smaller" if self.models < PAPERS_MODELS else "other"
            size = f"{relation} than the paper's {PAPERS_MODELS} of {PAPERS_BITS} bits"
        trained = f"{self.models} trained models of {self.bits} bits"
        text = f"{len(self.audited)} accepted of {trained}: {size}."
        if self.deceivers:
            return text
        return f"{text} None errs on the held-out set, so there is no deceiver."
