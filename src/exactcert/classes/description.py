"""Hypothesis classes: how large they are, and how hard their members are to certify."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from exactcert.formats.bits import as_text, function_name
from exactcert.impl.certificates.error_sets import PackedErrors
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.classes import orbits as classes
from exactcert.impl.classes.halving import halve
from exactcert.impl.classes.orbits import Orbits
from exactcert.impl.runtime.arrays import pack
from exactcert.impl.runtime.deadline import Deadline, OutOfTime, limited_to
from exactcert.impl.runtime.progress import Progress
from exactcert.impl.runtime.threads import abandonable, stoppable
from exactcert.models.built_ins import size_in
from exactcert.progress import ProgressLike, progress_display
from exactcert.results import Result, Status
from exactcert.spec.types.circuits import Budget
from exactcert.spec.types.errors import InputError

MOST_LISTED_WORDS = 1 << 26
MOST_HALVING_INPUTS = 8
MOST_SOLVER_LISTED_INPUTS = 4
MOST_GATES = 64
WORDS_A_MEGABYTE = 1 << 17


class _Family(NamedTuple):
    orbits: Callable[[int], Orbits]
    most_inputs: int
    budget_arguments: tuple[str, ...] = ()


_NAMED = {
    "tc0": _Family(classes.base_threshold_class, 24, ("gates", "depth", "max_weight")),
    "ac0": _Family(classes.base_ac0_class, 30, ("gates", "depth")),
    "ltf": _Family(classes.threshold_functions, most_inputs=6),
    "monomials": _Family(classes.monomials, most_inputs=30),
    "monotone-monomials": _Family(partial(classes.monomials, negations=False), most_inputs=30),
    "singletons": _Family(classes.singletons, most_inputs=30),
}


@dataclass(frozen=True)
class HypothesisClass:
    """A named class on so many inputs. Only a class of circuits has a budget."""

    name: str
    inputs: int
    budget: Budget | None

    @property
    def is_enlarged(self) -> bool:
        """Whether the budget is another than the paper's two gates of unit weight."""
        return self.budget is not None and self.budget != Budget(self.budget.family, self.inputs)

    def __str__(self) -> str:
        text = f"{self.name}:{self.inputs}"
        if self.budget is None or not self.is_enlarged:
            return text
        weights = f", weights to {self.budget.max_weight}" if self.name == "tc0" else ""
        return f"{text} (size {self.budget.gates}, depth {self.budget.depth}{weights})"

    def orbits(self, deadline: Deadline) -> Orbits:
        """The members, grouped by symmetry, or `OutOfTime`."""
        if self.budget is None or not self.is_enlarged:
            return stoppable(partial(_NAMED[self.name].orbits, self.inputs), deadline)
        if self.inputs > MOST_SOLVER_LISTED_INPUTS:
            raise InputError(
                f"{self}: with another budget a class can be listed up to "
                f"{MOST_SOLVER_LISTED_INPUTS} inputs; `certify` goes further"
            )
        from exactcert.impl.classes.enlarged import listed_class  # Loads Z3.

        return listed_class(self.budget, deadline)


@dataclass(frozen=True)
class Halving:
    """The run of Lemma A.1, whose examples certify the member that it ends at."""

    target: str
    """The truth table of the member that halving ends at."""
    examples: list[str]


@dataclass(frozen=True)
class ClassSummary(Result):
    """What `describe_class` returns. What was not asked for, or not reached, is None."""

    scope: str
    size: int | None = None
    halving: Halving | None = None
    histogram: dict[int, int] | None = None
    """How many targets have each certificate size."""
    teaching_dimension: int | None = None
    complete: bool = False
    """False if the time limit left out something that was asked for."""

    @property
    def exit_status(self) -> Status:
        """Undecided if something was left out."""
        return Status.DONE if self.complete else Status.UNDECIDED

    def lines(self) -> Iterator[str]:
        """The size, then the halving run and the histogram."""
        if self.size is not None:
            yield f"{self.scope} has {self.size:,} functions."
        if self.halving:
            yield f"Halving ends at {function_name(self.halving.target)}, certified by:"
            yield from (f"  {example}" for example in self.halving.examples)
        if self.histogram:
            yield "Certificate size       Targets"
            yield from (f"{size:16,} {targets:13,}" for size, targets in self.histogram.items())
            yield f"Teaching dimension: {self.teaching_dimension}"
        if not self.complete:
            yield "Stopped before the rest was known."


def is_class(location: object) -> bool:
    """Whether it is text such as `tc0:5`, and so no file's name."""
    if not isinstance(location, str):
        return False
    name, colon, _ = location.partition(":")
    return bool(colon) and name.lower() in _NAMED


def parse_class(
    text: str, gates: int | None = None, depth: int | None = None, max_weight: int | None = None
) -> HypothesisClass:
    """The class that text such as `tc0:5` names, with any changes to its budget."""
    if not is_class(text):
        raise InputError(f"{text}: expected a class: {', '.join(f'{name}:N' for name in _NAMED)}")
    name = text.partition(":")[0].lower()
    family = _NAMED[name]
    inputs = size_in(text.strip(), family.most_inputs)
    given = {"gates": gates, "depth": depth, "max_weight": max_weight}
    changes = {argument: value for argument, value in given.items() if value is not None}
    for argument, value in changes.items():
        if argument not in family.budget_arguments:
            raise InputError(f"`{argument}` does not apply to {name}")
        if value < 1:
            raise InputError(f"`{argument}` must be at least 1")
    if gates is not None and gates > MOST_GATES:
        raise InputError(f"`gates` must be at most {MOST_GATES}")
    if not family.budget_arguments:
        return HypothesisClass(name, inputs, budget=None)
    return HypothesisClass(
        name, inputs, Budget("tc0" if name == "tc0" else "ac0", inputs, **changes)
    )


def describe_class(
    name: str,
    *,
    gates: int | None = None,
    depth: int | None = None,
    max_weight: int | None = None,
    halving: bool = False,
    histogram: bool = False,
    time_limit: float | None = None,
    progress: ProgressLike = False,
) -> ClassSummary:
    """The size of a class such as `tc0:5`; its halving run; the certificate size of every target."""
    hypotheses = parse_class(name, gates, depth, max_weight)
    if halving and hypotheses.inputs > MOST_HALVING_INPUTS:
        raise InputError(f"{hypotheses}: `halving` reaches {MOST_HALVING_INPUTS} inputs")
    summary = ClassSummary(str(hypotheses))
    with (
        progress_display(progress) as tell,
        limited_to(time_limit) as deadline,
        suppress(OutOfTime),
    ):
        tell("Listing the class", None)
        orbits = hypotheses.orbits(deadline)
        summary = replace(summary, size=stoppable(lambda: sum(orbits.sizes()), deadline))
        if histogram and not stoppable(partial(can_list, orbits), deadline):
            raise too_large_to_list(hypotheses)
        if halving:
            tell("Halving", None)
            summary = replace(summary, halving=_halving(orbits, deadline))
        if histogram:
            counts = abandonable(partial(_histogram, orbits, deadline, tell), deadline)
            summary = replace(summary, histogram=counts, teaching_dimension=max(counts))
        summary = replace(summary, complete=True)
    return summary


def _halving(orbits: Orbits, deadline: Deadline) -> Halving:
    target, asked = halve(orbits, deadline)
    return Halving(as_text(target), [f"{x:0{orbits.inputs}b}" for x in asked])


def _histogram(orbits: Orbits, deadline: Deadline, progress: Progress) -> dict[int, int]:
    """Members of one orbit have the same certificate size, so one of each is solved."""
    members = orbits.members(deadline)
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
    """Whether every member's truth table fits in memory at once."""
    words_a_table = max(1, 2**orbits.inputs // 64)
    return sum(orbits.sizes()) * words_a_table <= MOST_LISTED_WORDS


def too_large_to_list(hypotheses: HypothesisClass) -> InputError:
    """The refusal of a job that needs every member."""
    return InputError(
        f"{hypotheses}: its truth tables pass the limit of {MOST_LISTED_WORDS // WORDS_A_MEGABYTE} MB"
    )
