"""Train the paper's addition recognisers, in a folder that a later run can pick up."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from exactcert.experiments.checkpoints import TrainedModel, TrainingFolder
from exactcert.formats.destinations import Destination, FileKind, check_destinations
from exactcert.formats.files import PathLike, blaming
from exactcert.impl.runtime.backends import optional
from exactcert.impl.runtime.deadline import Deadline, OutOfTime, limited_to
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.runtime.threads import abandonable
from exactcert.models.built_ins import size_in
from exactcert.progress import ProgressLike, progress_display
from exactcert.results import RESUMABLE, Result, Status
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import MOST_BITS

if TYPE_CHECKING:
    from exactcert.impl.recogniser.training import Trainer

Outcome = TypeVar("Outcome")

MOST_MODELS = 10_000
FOLDER = FileKind("a folder", is_folder=True)


@dataclass(frozen=True)
class Training(Result):
    """The models that have been checked so far."""

    models: list[TrainedModel]
    complete: bool
    """False if the time limit or Ctrl-C came first. The same command carries on."""

    def lines(self) -> Iterator[str]:
        """A line for each model."""
        for model in self.models:
            verdict = "accepted" if model.accepted else "not accepted"
            yield f"{model.path}: {verdict} at {model.steps:,} steps"
        if not self.complete:
            yield RESUMABLE

    @property
    def exit_status(self) -> Status:
        """Undecided if it stopped early."""
        return Status.DONE if self.complete else Status.UNDECIDED


def train(
    task: str,
    output: PathLike,
    *,
    models: int = 1,
    seed: int = 0,
    max_steps: int = 10_000,
    time_limit: float | None = None,
    progress: ProgressLike = False,
) -> Training:
    """Train each model until it passes the four checks of appendix D.2.4, or reaches `max_steps`.

    A stop keeps every step taken, and a run that carries on gives the models of an unbroken one.
    """
    if not task.lower().startswith("addition:"):
        raise InputError(f"{task}: the task to train on is addition:N")
    if not 1 <= models <= MOST_MODELS:
        raise InputError(f"`models` is from 1 to {MOST_MODELS:,}, not {models}")
    if max_steps < 1:
        raise InputError(f"`max_steps` is at least 1, not {max_steps}")
    if seed < 0:
        raise InputError(f"`seed` is at least 0, not {seed}")
    folder = TrainingFolder(Path(output), size_in(task, MOST_BITS), seed)
    with limited_to(time_limit) as deadline, progress_display(progress) as tell:
        checked = {index: model for index in range(models) if (model := folder.model(index))}
        schedule = _Schedule(folder, models, max_steps, checked, deadline)
        with suppress(OutOfTime):
            schedule.run(tell)
    return Training([checked[index] for index in sorted(checked)], complete=not schedule.waiting())


@dataclass(frozen=True)
class _Schedule:
    folder: TrainingFolder
    models: int
    max_steps: int
    checked: dict[int, TrainedModel]
    """Each model as it was last checked. It is kept up to date."""
    deadline: Deadline

    def waiting(self) -> list[int]:
        finished = {
            index
            for index, model in self.checked.items()
            if model.accepted or model.steps >= self.max_steps
        }
        return [index for index in range(self.models) if index not in finished]

    def run(self, tell: Progress) -> None:
        if not self.waiting():
            return
        check_destinations(Destination("output", self.folder.path, FOLDER))
        for index in self.waiting():
            self.folder.check_writable(index)
        self.deadline.check()
        trainer = _abandonable_in_jax(self._trainer, self.deadline)
        with blaming(self.folder.path):
            self.folder.path.mkdir(parents=True, exist_ok=True)
        while (waiting := self.waiting()) and not self.deadline.expired:
            tell("Training", 1 - len(waiting) / self.models)
            # A cohort is finished before the next starts, so that its runs stay in step.
            cohort = waiting[0] // trainer.at_once
            self._advance(trainer, [i for i in waiting if i // trainer.at_once == cohort])

    def _trainer(self) -> Trainer:
        """Loading JAX and compiling take seconds, and neither looks at the deadline."""
        optional("optax", "train")
        from exactcert.impl.recogniser.training import Trainer, models_at_once

        return Trainer(self.folder.bits, self.folder.seed, models_at_once(self.models))

    def _advance(self, trainer: Trainer, cohort: list[int]) -> None:
        """Take the runs that are furthest behind to their next check."""
        runs = [self.folder.checkpoint(index) or trainer.start(index) for index in cohort]
        legs = [(run.steps, self._due(run.index)) for run in runs]
        steps, due = min(legs)
        behind = [run for run, leg in zip(runs, legs, strict=True) if leg == (steps, due)]
        advanced = trainer.advance(behind, due, self.deadline)
        for run in advanced:
            self.folder.save_checkpoint(run)
        for run in advanced:
            self.deadline.check()
            errors = _abandonable_in_jax(partial(trainer.check, run, self.deadline), self.deadline)
            self.checked[run.index] = self.folder.save_model(run, errors)

    def _due(self, index: int) -> int:
        """The step of the model's next check. A stop may have come between that step and its check."""
        from exactcert.impl.recogniser.training import next_check

        last_checked = self.checked[index].steps if index in self.checked else 0
        return min(next_check(last_checked), self.max_steps)


def _abandonable_in_jax(work: Callable[[], Outcome], deadline: Deadline) -> Outcome:
    """A Python that exits while a thread is inside XLA aborts, so its exit waits for this work."""

    def awaited_at_exit() -> Outcome:
        atexit.register(threading.current_thread().join)
        return work()

    return abandonable(awaited_at_exit, deadline)
