"""A user's Python callable as a model: one that is named by a string, or a live object."""

import hashlib
import inspect
import os
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import numpy as np

from exactcert.impl.audit.batches import Batch, Outputs, Runner, each_column
from exactcert.impl.runtime.backends import Backend
from exactcert.models import pytorch
from exactcert.models.isolation import Namespace
from exactcert.models.protocols import BuiltInOptions, Identity, Model, Signature
from exactcert.models.turns import Turn
from exactcert.models.values import as_outputs, called_with, in_batches_of
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class PythonModel(Model):
    """What the two have in common: how the function is called."""

    takes_one_input: bool = False
    """It is written for a single input, with no axis for the batch."""

    @property
    @abstractmethod
    def function(self) -> Callable[..., Any]:
        """The user's own object."""

    @property
    @abstractmethod
    def surroundings(self) -> AbstractContextManager[Any]:
        """What every call is made within."""

    def on_single_inputs(self) -> Self:
        """The same loaded function, to be called with one input at a time."""
        marked = replace(self, takes_one_input=True)
        loaded = {key: value for key, value in vars(self).items() if key not in vars(marked)}
        vars(marked).update(loaded)
        return marked

    @property
    def signature(self) -> Signature:
        """Only an exported PyTorch module says anything of itself."""
        return Signature(fixed_batch=self._fixed_batch or 1)

    @property
    def _fixed_batch(self) -> int | None:
        return pytorch.fixed_batch_of(self.function) if pytorch.is_module(self.function) else None

    def runner(self, backend: Backend) -> Runner:
        """A callable gets that library's arrays, and a PyTorch module gets tensors."""

        def as_argument(column: Any) -> Any:
            if isinstance(column, np.ndarray):
                return backend.array(column.copy())  # A copy, since it may work in place.
            return list(column) if isinstance(column, list) else column

        def call(batch: Batch) -> Outputs:
            return as_outputs(called_with(function, each_column(as_argument, batch.inputs)))

        function, surroundings = self.function, self.surroundings
        run: Runner = pytorch.ModuleRunner(function) if pytorch.is_module(function) else call
        if self.takes_one_input:
            run = _on_each_input(run)
        elif self._fixed_batch:
            run = in_batches_of(self._fixed_batch, run)

        def run_surrounded(batch: Batch) -> Outputs:
            with surroundings:
                return run(batch)

        return run_surrounded


def _on_each_input(run: Runner) -> Runner:
    def run_each(batch: Batch) -> Outputs:
        inputs = [each_column(itemgetter(at), batch.inputs) for at in range(len(batch))]
        parts = [run(Batch(one)) for one in inputs]
        return replace(parts[0], values=as_outputs([part.values for part in parts]).values)

    return run_each


@dataclass(frozen=True, eq=False)
class NamedFunction(PythonModel):
    """`file.py:name` or `module:name`, loaded anew in a namespace of its own."""

    home: str
    name: str
    folder: Path

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's worker is sent only the name, and reads the files itself."""
        return {key: vars(self)[key] for key in self.__dataclass_fields__}

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Call the function itself."""
        with self.surroundings:
            return self.function(*arguments, **keywords)

    @cached_property
    def surroundings(self) -> Namespace:
        """Its own modules and settings."""
        return Namespace(self.home, self.folder)

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The object of that name."""
        found: Any = self.surroundings.load()
        with self.surroundings:
            for name in self.name.split("."):
                found = getattr(found, name, None)
        if not callable(found):
            raise InputError(f"{self.home} has no callable {self.name!r}")
        function: Callable[..., Any] = found
        return function

    def identity(self) -> Identity:
        """Its name, and the source of every module of the user's that it has loaded so far."""
        digest = hashlib.sha256(self.name.encode())
        for _, (_, source_digest) in sorted(self.surroundings.sources.items()):
            digest.update(source_digest)
        return Identity(digest.hexdigest(), is_vouched_for=False)

    def files(self) -> Sequence[Path]:
        """The files of those modules."""
        return [path for path, _ in self.surroundings.sources.values()]


@dataclass(frozen=True, eq=False)
class LiveFunction(PythonModel):
    """An object in the caller's own process, which runs with the caller's modules and settings."""

    given: Callable[..., Any]
    digest: str

    needs_this_thread = True

    @property
    def function(self) -> Callable[..., Any]:
        """The object as it was given."""
        return self.given

    @property
    def definition(self) -> Callable[..., Any]:
        """The object as it was given."""
        return self.given

    @property
    def surroundings(self) -> AbstractContextManager[Any]:
        """Only a turn, which keeps other threads out."""
        return Turn()

    def identity(self) -> Identity:
        """Its name and its file."""
        return Identity(self.digest, is_vouched_for=False)

    def files(self) -> Sequence[Path]:
        """The file that defines it."""
        file = _file_defining(self.given)
        return [] if file is None else [file]


def _file_defining(function: Callable[..., Any]) -> Path | None:
    """Not the running script, which changes whenever the call of `audit` in it is edited."""
    module = inspect.getmodule(function)
    file = getattr(module, "__file__", None)
    is_script = getattr(module, "__name__", None) == "__main__"
    return Path(file) if file and not is_script and Path(file).is_file() else None


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """A callable, or the name of one."""
    if callable(given):
        name = getattr(given, "__qualname__", type(given).__qualname__)
        file = _file_defining(given)
        content = name.encode() + (file.read_bytes() if file else b"")
        return LiveFunction(given, hashlib.sha256(content).hexdigest())
    if not isinstance(given, str | os.PathLike):
        return None
    home, _, name = str(given).rpartition(":")
    if not home or not all(part.isidentifier() for part in name.split(".")):
        return None
    model = NamedFunction(home, name, Path.cwd())
    _ = model.function  # Now, so that a mistake in the file is not blamed on an input.
    return model
