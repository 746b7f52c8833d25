"""What an audit is asked, and what a way of answering must offer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from exactcert.audits.result import Audit
from exactcert.domains.protocols import Domain
from exactcert.domains.sample import Sampler
from exactcert.impl.audit.comparison import Reading
from exactcert.impl.runtime.backends import Backend
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.progress import Progress
from exactcert.models.protocols import Model


@dataclass(frozen=True)
class Effort:
    """How much of the domain to try. By default, all of it."""

    samples: int | None = None
    sampler: Sampler | None = None
    search: int | None = None
    """The most evaluations to spend on hunting for one error."""
    counts_errors: bool = True
    seed: int = 0


@dataclass(frozen=True)
class Resources:
    """Where and how batches are run. None of it changes the answer."""

    backend: str | Backend = "numpy"
    batch_size: int | None = None
    scheduler: str | None = None


@dataclass(frozen=True)
class Records:
    """What to keep of the errors."""

    folder: Path | None = None
    resume: bool = False
    """The user vouches that Python code is what it was when the folder was begun."""
    errors_file: Path | None = None

    def __bool__(self) -> bool:
        return self.folder is not None or self.errors_file is not None


@dataclass(frozen=True, eq=False)
class Question:
    """Does the model give the target's label on every input of the domain?"""

    model: Model
    target: Model
    domain: Domain
    reading: Reading
    effort: Effort
    resources: Resources
    records: Records
    deadline: Deadline
    progress: Progress


class Method(Protocol):
    """A way to answer."""

    def objection(self, question: Question) -> str | None:
        """Why it does not apply, or None if it does."""

    def answer(self, question: Question) -> Audit:
        """The answer, or at the deadline the best so far."""
