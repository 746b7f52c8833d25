"""Hypothesis classes: how large they are, and how hard their members are to certify."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from exactcert.formats.bits import as_text
from exactcert.impl.certificates.error_sets import PackedErrors
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.classes import orbits as classes
from exactcert.impl.classes.halving import halve
from exactcert.impl.classes.orbits import Orbits
from exactcert.impl.runtime.arrays import pack
from exactcert.impl.runtime.deadline import Deadline, OutOfTime, limited_to
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.models.loading import size_in
from exactcert.spec.types.circuits import Budget
from exactcert.spec.types.errors import InputError

MOST_LISTED_WORDS = 1 << 26
MOST_HALVING_INPUTS = 8
MOST_SOLVER_LISTED_INPUTS = 4
MOST_GATES = 64

_NAMED: dict[str, tuple[Callable[[int], Orbits], int]] = {
    "tc0": (classes.base_threshold_class, 24),
    "ac0": (classes.base_ac0_class, 30),
    "ltf": (classes.threshold_functions, 6),
    "monomials": (classes.monomials, 30),
    "monotone-monomials": (partial(classes.monomials, negations=False), 30),
    "singletons": (classes.singletons, 30),
}


@dataclass(frozen=True)
class HypothesisClass:
    name: str
    inputs: int
    budget: Budget | None

    @property
    def is_enlarged(self) -> bool:
        return self.budget is not None and self.budget != Budget(self.budget.family, self.inputs)

    def __str__(self) -> str:
        text = f"{self.name}:{self.inputs}"
        if self.budget is None or not self.is_enlarged:
            return text
        weights = f", weights to {self.budget.max_weight}" if self.name == "tc0" else ""
        return f"{text} (size {self.budget.gates}, depth {self.budget.depth}{weights})"

    def orbits(self, deadline: Deadline) -> Orbits:
        if self.budget is None or not self.is_enlarged:
            return _NAMED[self.name][0](self.inputs)
        if self.inputs > MOST_SOLVER_LISTED_INPUTS:
            raise InputError(
                f"{self}: with another budget a class can be listed up to "
                f"{MOST_SOLVER_LISTED_INPUTS} inputs; `certify` goes further"
            )
        from exactcert.impl.classes.enlarged import listed_class  # Loads Z3.

        return listed_class(self.budget, deadline)


@dataclass(frozen=True)
class Halving:
    target: str
    """The truth table of the member that halving ends at."""
    examples: list[str]


@dataclass(frozen=True)
class ClassSummary:
    scope: str
    size: int | None = None
    halving: Halving | None = None
    histogram: dict[int, int] | None = None
    """How many targets have each certificate size."""
    teaching_dimension: int | None = None
    complete: bool = False
    """False if the time limit left out something that was asked for."""


def is_class(location: object) -> bool:
    return (
        isinstance(location, str)
        and location.partition(":")[0].lower() in _NAMED
        and ":" in location
    )


def parse_class(
    text: str, gates: int | None = None, depth: int | None = None, max_weight: int | None = None
) -> HypothesisClass:
    if not is_class(text):
        raise InputError(f"{text}: expected a class: {', '.join(f'{name}:N' for name in _NAMED)}")
    name = text.partition(":")[0].lower()
    inputs = size_in(text.strip(), _NAMED[name][1])
    given = {"gates": gates, "depth": depth, "max_weight": max_weight}
    changes = {key: value for key, value in given.items() if value is not None}
    allowed = {"tc0": given.keys(), "ac0": {"gates", "depth"}}.get(name, ())
    for key, value in changes.items():
        flag = f"--{key.replace('_', '-')}"
        if key not in allowed:
            raise InputError(f"{flag} does not apply to {name}")
        if value < 1 or (key == "gates" and value > MOST_GATES):
            raise InputError(f"{flag} must be at least 1, and --gates at most {MOST_GATES}")
    budget = Budget("tc0" if name == "tc0" else "ac0", inputs, **changes) if allowed else None
    return HypothesisClass(name, inputs, budget)


def describe_class(
    name: str,
    *,
    gates: int | None = None,
    depth: int | None = None,
    max_weight: int | None = None,
    halving: bool = False,
    histogram: bool = False,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> ClassSummary:
    """The size of a class such as `tc0:5`; its halving run; the certificate size of every target."""
    hypotheses = parse_class(name, gates, depth, max_weight)
    summary = ClassSummary(str(hypotheses))
    with limited_to(time_limit) as deadline, suppress(OutOfTime):
        orbits = hypotheses.orbits(deadline)
        summary = replace(summary, size=sum(orbits.sizes()))
        if histogram and not can_list(orbits):
            raise too_large_to_list(hypotheses)
        if halving:
            summary = replace(summary, halving=_halving(hypotheses, orbits, deadline))
        if histogram:
            counts = _histogram(orbits, deadline, progress)
            summary = replace(summary, histogram=counts, teaching_dimension=max(counts))
        summary = replace(summary, complete=True)
    return summary


def _halving(hypotheses: HypothesisClass, orbits: Orbits, deadline: Deadline) -> Halving:
    n = orbits.inputs
    if n > MOST_HALVING_INPUTS:
        raise InputError(f"{hypotheses}: --halving reaches {MOST_HALVING_INPUTS} inputs")
    target, asked = halve(orbits, deadline)
    return Halving(as_text(target), [f"{x:0{n}b}" for x in asked])


def _histogram(orbits: Orbits, deadline: Deadline, progress: Progress) -> dict[int, int]:
    """Members of one orbit have the same certificate size, so one of each is solved."""
    members = orbits.members()
    sizes = orbits.sizes()
    counts = Counter[int]()
    for done, (target, size) in enumerate(zip(pack(orbits.representatives()), sizes, strict=True)):
        progress("Certifying a target of each orbit", done / len(sizes))
        cover = minimum_cover(PackedErrors(members ^ target, 2**orbits.inputs), 0, deadline)
        if not cover.optimal or deadline.expired:
            raise OutOfTime
        counts[len(cover.points)] += size
    return dict(sorted(counts.items()))


def can_list(orbits: Orbits) -> bool:
    return sum(orbits.sizes()) * max(1, 2**orbits.inputs // 64) <= MOST_LISTED_WORDS


def too_large_to_list(hypotheses: HypothesisClass) -> InputError:
    return InputError(
        f"{hypotheses}: its truth tables pass the limit of {MOST_LISTED_WORDS >> 17} MB"
    )
