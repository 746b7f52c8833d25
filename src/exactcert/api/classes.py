"""Hypothesis classes: how large they are, and how hard their members are to certify."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from exactcert.api.batched import Decision, batched
from exactcert.api.functions import FunctionLike, file_of, load_function, shape_of, size_in
from exactcert.api.progress import Progress, silent
from exactcert.formats.bits import as_text
from exactcert.formats.sources import LazyNames, Source, Unlisted
from exactcert.impl import classes
from exactcert.impl.backends import NUMPY
from exactcert.impl.certificates import minimum_cover
from exactcert.impl.classes import Orbits
from exactcert.impl.deadline import Deadline, OutOfTime, limited_to
from exactcert.impl.domains import Grid
from exactcert.impl.error_sets import PackedErrors, Words, from_lists, pack, unpack
from exactcert.impl.halving import halve
from exactcert.spec.functions import from_table
from exactcert.spec.types.circuits import Budget, Circuit
from exactcert.spec.types.errors import InputError

MOST_LISTED_WORDS = 1 << 26
MOST_HALVING_INPUTS = 8
MOST_SOLVER_INPUTS = 10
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
        from exactcert.impl.synthesis import listed_class  # Loads Z3.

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
        if histogram and not _can_list(orbits):
            raise _too_large_to_list(hypotheses)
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
    members, sizes, counts = orbits.members(), orbits.sizes(), Counter[int]()
    for done, (target, size) in enumerate(zip(pack(orbits.representatives()), sizes, strict=True)):
        progress("Certifying a target of each orbit", done / len(sizes))
        cover = minimum_cover(PackedErrors(members ^ target, 2**orbits.inputs), 0, deadline)
        if not cover.optimal or deadline.expired:
            raise OutOfTime
        counts[len(cover.points)] += size
    return dict(sorted(counts.items()))


def _can_list(orbits: Orbits) -> bool:
    return sum(orbits.sizes()) * max(1, 2**orbits.inputs // 64) <= MOST_LISTED_WORDS


def _too_large_to_list(hypotheses: HypothesisClass) -> InputError:
    return InputError(
        f"{hypotheses}: its truth tables pass the limit of {MOST_LISTED_WORDS >> 17} MB"
    )


def _table_names(errors: PackedErrors, target: Words) -> LazyNames:
    """Members are named as the built-in `table:` functions."""

    def name_of(row: int) -> str:
        return f"table:{as_text(unpack(errors.words[[row]] ^ target, errors.width)[0])}"

    def position_of(name: str) -> int:
        bits = np.resize([mark == "1" for mark in name.removeprefix("table:")], (1, errors.width))
        return int((errors.words == pack(bits.astype(bool)) ^ target).all(axis=1).argmax())

    return LazyNames(len(errors), "tables", name_of, position_of)


def class_source(hypotheses: HypothesisClass, target: FunctionLike) -> Source:
    """The errors of every member but the target. A class too large to list is left to the solver."""
    n, function = hypotheses.inputs, load_function(target)
    orbits = None if hypotheses.is_enlarged or n > 16 else hypotheses.orbits(Deadline())
    is_listed = orbits is not None and _can_list(orbits)
    if not is_listed and (hypotheses.budget is None or n > MOST_SOLVER_INPUTS):
        raise InputError(
            f"{_too_large_to_list(hypotheses)}, and a solver takes tc0 and ac0 to 10 inputs"
        )
    answers = None
    if shape_of(function)[0] in (None, n):
        answers = batched(function, "the target", NUMPY, Decision())(Grid((2,) * n).rows(0, 2**n))
    if (
        answers is None
        or answers.ignored is not None
        or answers.labels.size != 2**n
        or not np.isin(answers.labels, (0, 1)).all()
    ):
        raise InputError(
            f"a target in {hypotheses} has {n} inputs, one output bit and no don't-cares"
        )
    table = tuple(answers.labels[:, 0].astype(int).tolist())
    named = isinstance(target, str) or file_of(target)
    source = Source(
        errors=from_lists([], 2**n),
        hypotheses=[],
        examples=[f"{x:0{n}b}" for x in range(2**n)],
        population=2**n,
        title=f"{target if named else 'the target'} in {hypotheses}",
        target=as_text(table),
    )
    if orbits is not None and is_listed:
        return _listed(source, orbits)
    assert hypotheses.budget is not None
    circuit = function if isinstance(function, Circuit) else from_table(table)
    return replace(source, unlisted=Unlisted(hypotheses.budget, circuit))


def listed_anyway(source: Source) -> Source:
    """The source with every hypothesis in it, for the jobs that no solver can stand in for."""
    if source.unlisted is None:
        return source
    budget = source.unlisted.budget
    hypotheses = HypothesisClass(budget.family, budget.inputs, budget)
    if not hypotheses.is_enlarged:
        raise _too_large_to_list(hypotheses)
    return _listed(source, hypotheses.orbits(Deadline()))


def _listed(source: Source, orbits: Orbits) -> Source:
    target = pack(np.array([[mark == "1" for mark in str(source.target)]]))
    words = orbits.members()
    words ^= target
    is_other = words.any(axis=1)
    if is_other.all():
        raise outside_the_class(source)
    errors = PackedErrors(words[is_other], len(source.examples))
    return replace(source, errors=errors, hypotheses=_table_names(errors, target), unlisted=None)


def outside_the_class(source: Source) -> InputError:
    return InputError(f"there is no certificate for {source.title}: the target is not a member")
