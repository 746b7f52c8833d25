"""The one induction rule: folds that run side by side over a sequence of any length.

A proof gives an invariant, and calls the spec's own functions on sequences whose items they can
reach only through a fold. Each fold hands over the start and the step that it was called with. The
invariant must hold of the starts, and be kept by the steps on any item. Then it holds of the folds'
results, and that is all that is known of them.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import z3

from exactcert.proofs.engine.paths import Closed, Path
from exactcert.proofs.engine.symbols import Unknown, term_of

CURRENT: ContextVar["Induction | None"] = ContextVar("induction", default=None)

SORTS = {"Bool": z3.Bool, "Int": z3.Int, "Real": z3.Real}
"""Each holds the values of those before it."""


class _Fold(NamedTuple):
    start: Any
    before: Any
    after: Any
    result: Any


class Induction:
    """The rule, for an invariant with one argument for each fold, in the order in which they run.

    It splits the path. On one half the sequences show one arbitrary item, and the step is checked.
    On the other they show none, the base is checked, and the proof goes on.
    """

    def __init__(self, path: Path, invariant: Callable[..., Any]) -> None:
        self._path = path
        self._invariant = invariant
        self._is_step = path.choice(["base", "step"]) == "step"
        self._folds: list[_Fold] = []
        self._directions: set[bool] = set()
        self._readers: list[bool] = []
        """For each iterable that is being collected, whether it has read an unknown sequence."""
        [self.position] = path.integers("position")
        path.assume(self.position >= 0)
        CURRENT.set(self)

    def sequence(self, item: Any) -> Any:
        """Any sequence of items like this one. All those of one induction have the same length."""
        return AnySequence(self, (item,) if self._is_step else (), is_given=True)

    def collected(self, items: Iterable[Any]) -> Any:
        """The items as a tuple or, if they come from an unknown sequence, as another such."""
        self._readers.append(False)
        found = tuple(items)
        if not self._readers.pop():
            return found
        if found and not self._is_step:
            raise Unknown("a sequence of any length is joined to other items")
        return AnySequence(self, found)

    def read(self, sequence: "AnySequence") -> None:
        """Refuse any reading but a single pass, within a fold, in the direction of all the others."""
        if not self._readers or any(self._readers):
            raise Unknown("a sequence of any length is read outside a fold, or inside another")
        self._readers[-1] = True
        if sequence.is_given:
            self._directions.add(sequence.is_reversed)
        if len(self._directions) > 1:
            raise Unknown("the folds run in opposite directions")

    def fold(self, step: Callable[[Any, Any], Any], sequence: "AnySequence", start: Any) -> Any:
        """The result of one fold. The last of them applies the rule."""
        before = self._any_state(start)
        self._readers.append(True)
        after = reduce(step, sequence.shown, before)
        self._readers.pop()
        if not _fits(after, start):
            raise Unknown("a step's state is not of the kind that its fold starts with")
        self._folds.append(_Fold(start, before, after, result=self._any_state(start)))
        if len(self._folds) == len(inspect.signature(self._invariant).parameters):
            self._conclude()
        return self._folds[-1].result

    def _conclude(self) -> None:
        invariant = self._invariant
        starts, before, after, results = zip(*self._folds, strict=True)
        if self._is_step:
            self._path.assume(invariant(*before))
            assert invariant(*after), "a step breaks the invariant"
            raise Closed
        assert invariant(*starts), "the invariant is false at the start"
        self._path.assume(invariant(*results))

    def _any_state(self, like: Any) -> Any:
        if not isinstance(like, tuple | list):
            return self._path.unknown("state", SORTS[_sort(like)])
        parts = [self._any_state(part) for part in like]
        return getattr(like, "_make", type(like))(parts)


def _sort(value: Any) -> str:
    return str(term_of(value).sort().name())


def _fits(state: Any, start: Any) -> bool:
    if isinstance(start, tuple | list):
        return len(state) == len(start) and all(map(_fits, state, start))
    order = list(SORTS)
    return order.index(_sort(state)) <= order.index(_sort(start))


@dataclass(frozen=True, eq=False)
class AnySequence:
    """A sequence of unknown length, of which one position at most is shown."""

    induction: Induction
    shown: tuple[Any, ...]
    is_given: bool = False
    """It is one of the proof's own, so no filter has moved its items from their positions."""
    is_reversed: bool = False

    def __iter__(self) -> Iterator[Any]:
        self.induction.read(self)
        yield from self.shown

    def __reversed__(self) -> "AnySequence":
        if not self.is_given:
            raise Unknown("a derived sequence of any length is reversed")
        return replace(self, is_reversed=not self.is_reversed)

    def __getitem__(self, index: Any) -> Any:
        if self._is_in_place() and self.shown and index == self.induction.position:
            return self.shown[0]
        raise Unknown("a sequence of any length is read away from the current position")

    def __eq__(self, other: object) -> bool:
        raise Unknown("a sequence of any length is compared")

    def __bool__(self) -> bool:
        raise Unknown("a sequence of any length is tested for emptiness")

    def numbered(self, start: int) -> Iterator[tuple[Any, Any]]:
        """What `enumerate` gives."""
        if not self._is_in_place():
            raise Unknown("a derived sequence of any length is numbered")
        return ((self.induction.position + start, item) for item in self)

    def _is_in_place(self) -> bool:
        return self.is_given and not self.is_reversed
