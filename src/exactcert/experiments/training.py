"""Train the paper's addition recognisers, in a folder that a later run can pick up."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from exactcert.formats.files import PathLike, blaming
from exactcert.formats.recogniser import KIND, write_recogniser
from exactcert.formats.tensors import Tensors, read_tensors, write_tensors
from exactcert.impl.runtime.backends import optional
from exactcert.impl.runtime.deadline import limited_to
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.models.loading import size_in
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import MOST_BITS, Recogniser

if TYPE_CHECKING:
    from exactcert.impl.recogniser.training import Run

MOST_MODELS = 10_000
MODELS_AT_ONCE_ON_A_GPU = 150


@dataclass(frozen=True)
class TrainedModel:
    path: str
    accepted: bool
    steps: int
    validation_errors: int | None
    """Errors on the fixed validation examples when the model was accepted."""


@dataclass(frozen=True)
class Training:
    models: list[TrainedModel]
    complete: bool
    """False if the time limit or Ctrl-C came first. The same command carries on."""


@dataclass(frozen=True)
class _Folder:
    path: Path
    bits: int
    seed: int

    def file(self, index: int, suffix: str = ".safetensors") -> Path:
        return self.path / f"model-{index:03}{suffix}"

    def _read(self, path: Path, kind: str) -> Tensors | None:
        if not path.exists():
            return None
        with blaming(path):
            tensors = read_tensors(path, kind)
            if (tensors.fields.get("bits"), tensors.fields.get("seed")) != (self.bits, self.seed):
                raise InputError("it was trained on another task or seed; use another folder")
        return tensors

    def model(self, index: int) -> TrainedModel | None:
        if (tensors := self._read(self.file(index), KIND)) is None:
            return None
        errors = tensors.fields.get("validation_errors")
        return TrainedModel(
            str(self.file(index)), errors is not None, tensors.field("steps", int), errors
        )

    def checkpoint(self, index: int) -> Run | None:
        from exactcert.impl.recogniser.training import Run

        if (tensors := self._read(self.file(index, ".checkpoint"), "checkpoint")) is None:
            return None
        weights = {name: array for name, array in tensors.arrays.items() if not name.isdecimal()}
        optimiser = [tensors.arrays[str(at)] for at in range(len(tensors.arrays) - len(weights))]
        return Run(index, tensors.field("steps", int), weights, optimiser)

    def save(self, run: Run, validation_errors: int | None) -> None:
        fields = {"bits": self.bits, "seed": self.seed, "steps": run.steps}
        notes = fields | {"validation_errors": validation_errors}
        write_recogniser(Recogniser(self.bits, run.weights), self.file(run.index), notes)
        if validation_errors is None:
            arrays = run.weights | {str(at): array for at, array in enumerate(run.optimiser)}
            write_tensors(self.file(run.index, ".checkpoint"), "checkpoint", fields, arrays)
        else:
            self.file(run.index, ".checkpoint").unlink(missing_ok=True)


def train(
    task: str,
    output: PathLike,
    *,
    models: int = 1,
    seed: int = 0,
    max_steps: int = 10_000,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Training:
    """Train each model until it passes the four checks of appendix D.2.4, or reaches `max_steps`."""
    if not task.lower().startswith("addition:"):
        raise InputError(f"{task}: the task to train on is addition:N")
    folder = _Folder(Path(output), size_in(task, MOST_BITS), seed)
    if not 1 <= models <= MOST_MODELS or max_steps < 1:
        raise InputError(f"--models is from 1 to {MOST_MODELS:,}, and --max-steps at least 1")
    optional("optax", "train")
    from exactcert.impl.recogniser.training import STEPS_BETWEEN_CHECKS, Trainer

    def is_done(index: int) -> bool:
        model = folder.model(index)
        return model is not None and (model.accepted or model.steps >= max_steps)

    waiting = [index for index in range(models) if not is_done(index)]
    with blaming(output):
        folder.path.mkdir(parents=True, exist_ok=True)
    trainer = Trainer(folder.bits, seed)
    at_once = 1 if trainer.backend.is_cpu else MODELS_AT_ONCE_ON_A_GPU
    with limited_to(time_limit) as deadline:
        while waiting and not deadline.expired:
            progress("Training", 1 - len(waiting) / models)
            runs = [folder.checkpoint(index) or trainer.start(index) for index in waiting[:at_once]]
            steps = min(STEPS_BETWEEN_CHECKS, max_steps - min(run.steps for run in runs))
            for run in trainer.advance(runs, steps):
                folder.save(run, trainer.check(run))
                if is_done(run.index):
                    waiting.remove(run.index)
    return Training(list(filter(None, map(folder.model, range(models)))), not waiting)
