"""A folder of models in training: each as it was last checked, and a checkpoint to carry on from."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from exactcert.formats import recogniser
from exactcert.formats.destinations import Destination, check_destinations
from exactcert.formats.files import blaming
from exactcert.formats.tensors import Tensors, file_kind, read_tensors, write_tensors
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import Recogniser

if TYPE_CHECKING:
    from exactcert.impl.recogniser.training import Run

CHECKPOINT = "checkpoint"
_SUFFIXES = {recogniser.KIND: ".safetensors", CHECKPOINT: ".checkpoint"}


@dataclass(frozen=True)
class TrainedModel:
    """A model's file, and how its last check went."""

    path: str
    accepted: bool
    steps: int
    validation_errors: int | None
    """Errors on the fixed validation examples when the model was accepted."""


@dataclass(frozen=True)
class TrainingFolder:
    """The files of one task and seed. Those of another are refused, never replaced."""

    path: Path
    bits: int
    seed: int

    def check_writable(self, index: int) -> None:
        """Refuse, before the work, to train a model whose files would replace any others."""
        for kind in _SUFFIXES:
            if (path := self._file(index, kind)).exists():
                check_destinations(Destination("output", path, file_kind(kind)))
                self._read(index, kind)

    def model(self, index: int) -> TrainedModel | None:
        """None until the model has had its first check."""
        if (tensors := self._read(index, recogniser.KIND)) is None:
            return None
        errors = tensors.fields.get("validation_errors")
        return self._described(index, tensors.field("steps", int), errors)

    def checkpoint(self, index: int) -> Run | None:
        """None if the model has not started, or has been accepted."""
        from exactcert.impl.recogniser.training import Run  # Loads JAX.

        if (tensors := self._read(index, CHECKPOINT)) is None:
            return None
        # The optimiser's arrays are numbered, and the weights named.
        weights = {name: array for name, array in tensors.arrays.items() if not name.isdecimal()}
        moments = [tensors.arrays[str(at)] for at in range(len(tensors.arrays) - len(weights))]
        return Run(index, tensors.field("steps", int), weights, moments)

    def save_checkpoint(self, run: Run) -> None:
        """Keep all that the run needs to take its next step."""
        arrays = run.weights | {str(at): array for at, array in enumerate(run.optimiser)}
        write_tensors(self._file(run.index, CHECKPOINT), CHECKPOINT, self._notes(run), arrays)

    def save_model(self, run: Run, validation_errors: int | None) -> TrainedModel:
        """Keep a checked run as a recogniser. One that is accepted needs its checkpoint no more."""
        notes = self._notes(run) | {"validation_errors": validation_errors}
        model = Recogniser(self.bits, run.weights)
        recogniser.write_recogniser(model, self._file(run.index, recogniser.KIND), notes)
        if validation_errors is not None:
            self._file(run.index, CHECKPOINT).unlink(missing_ok=True)
        return self._described(run.index, run.steps, validation_errors)

    def _described(self, index: int, steps: int, validation_errors: int | None) -> TrainedModel:
        path = str(self._file(index, recogniser.KIND))
        return TrainedModel(path, validation_errors is not None, steps, validation_errors)

    def _file(self, index: int, kind: str) -> Path:
        return self.path / f"model-{index:03}{_SUFFIXES[kind]}"

    def _notes(self, run: Run) -> dict[str, int | None]:
        return {"bits": self.bits, "seed": self.seed, "steps": run.steps}

    def _read(self, index: int, kind: str) -> Tensors | None:
        path = self._file(index, kind)
        if not path.exists():
            return None
        with blaming(path):
            tensors = read_tensors(path, kind)
            if (tensors.fields.get("bits"), tensors.fields.get("seed")) != (self.bits, self.seed):
                raise InputError("it was trained on another task or seed; use another folder")
        return tensors
