"""What the reports of all mutation tools have in common."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Fate(Enum):
    """What a run found out about a mutant."""

    KILLED = auto()
    TIMED_OUT = auto()
    SURVIVED = auto()
    UNTESTED = auto()
    """It did not compile, was ignored, or was not run."""


@dataclass(frozen=True)
class Mutant:
    """One change to the program."""

    name: str
    fate: Fate
    killers: list[str]


@dataclass(frozen=True)
class MutationReport:
    """Mutants, and every test that the report names."""

    mutants: list[Mutant]
    tests: list[str]
    names_only_killers: bool
    """Whether the suite may have many other tests."""
    stops_at_first_killer: bool
    full_matrix: str
    """How to make the tool record every killer."""


def told_apart(names: Sequence[str], details: Sequence[object]) -> list[str]:
    """The names, each followed by its detail if it occurs more than once."""
    times = Counter(names)
    pairs = zip(names, details, strict=True)
    return [name if times[name] == 1 else f"{name} ({detail})" for name, detail in pairs]


def shortened(paths: Sequence[str]) -> list[str]:
    """The paths without the absolute folder that they share, whichever system wrote them."""
    paths = [path.replace("\\", "/") for path in paths]
    shared = os.path.commonprefix(paths)  # noqa: RUF071 - It is cut back to a whole folder.
    is_absolute = shared.startswith("/") or shared[1:3] == ":/"
    start = shared.rfind("/") + 1 if is_absolute else 0
    return [path[start:] for path in paths]
