"""What the commands need to know of a model."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from exactcert.domains.protocols import Shape
from exactcert.formats.destinations import FileKind
from exactcert.formats.files import PathLike
from exactcert.formats.precision import FormatLike
from exactcert.impl.audit.batches import Runner
from exactcert.impl.runtime.backends import Backend
from exactcert.spec.types.circuits import Circuit


@dataclass(frozen=True)
class Signature:
    """What a model says of itself before it is run."""

    shape: Shape = field(default_factory=Shape)
    """Of its inputs, if they are rows of numbers."""
    rows: int | None = None
    """How many inputs its domain must have."""
    gives_labels: bool = False
    """Its outputs are never scores."""
    fixed_batch: int = 1
    """A call costs as much as so many inputs, however few it is given."""


@dataclass(frozen=True)
class Identity:
    """How a model is recognised again."""

    digest: str
    is_vouched_for: bool
    """The digest covers all that the model depends on. For Python code it never can."""


@dataclass(frozen=True)
class BuiltInOptions:
    """The choices that the name of a built-in leaves open."""

    fmt: FormatLike = "e4m3"
    seed: int = 0


@runtime_checkable
class Model(Protocol):
    """Something that can be run. A subclass needs only `runner`, and inherits cautious defaults."""

    is_black_box: bool = True
    """We cannot see that each input is run on its own, so its batches and its outputs are checked."""

    needs_this_thread: bool = False
    """It may depend on settings that its owner made for the calling thread."""

    @abstractmethod
    def runner(self, backend: Backend) -> Runner:
        """A function from a batch to its outputs, which the caller may then change."""

    @property
    def signature(self) -> Signature:
        """What it takes and gives, as far as it knows."""
        return Signature()

    def identity(self) -> Identity:
        """By default only its class, for which we do not vouch."""
        return Identity(type(self).__qualname__, is_vouched_for=False)

    def files(self) -> Sequence[Path]:
        """Those that it reads, besides one that it was loaded from. No result may replace them."""
        return ()

    @property
    def definition(self) -> Any:
        """What `load_function` returns for it."""
        return self


@runtime_checkable
class HasGates(Protocol):
    """A model that is a circuit, or can be made into one."""

    is_compiled: bool
    """Its gates have to be made, which takes time and may be refused."""

    def gates(self) -> Circuit:
        """A circuit that computes the same labels."""


@runtime_checkable
class CanBeSaved(Protocol):
    """A model with a file format of its own, besides those for circuits."""

    suffix: str
    file_kind: FileKind

    def save(self, path: PathLike) -> None:
        """Write it whole, so that it can be loaded again."""
