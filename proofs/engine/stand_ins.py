"""Python's own functions, extended to symbols and to sequences of any length.

`sum`, `all`, `any` and `len` are folds, like `reduce`, so the induction rule applies to them all.
On plain values each gives what the original gives.
"""

import functools
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import Any
from unittest.mock import patch

import z3

from exactcert.proofs.engine.induction import CURRENT, AnySequence
from exactcert.proofs.engine.symbols import Symbol, Term, truth


class AnyCollection:
    """A collection of which only the size is known, as a symbol."""

    def __init__(self, size: Any) -> None:
        self.size = size

    def __bool__(self) -> bool:
        return bool(self.size)


def fold(step: Callable[[Any, Any], Any], items: Iterable[Any], *start: Any) -> Any:
    """`functools.reduce`."""
    collected = _collected(items)
    if isinstance(collected, AnySequence):
        return collected.induction.fold(step, collected, *start)
    return functools.reduce(step, collected, *start)


def total(items: Iterable[Any], start: Any = 0) -> Any:
    """`sum`."""
    return fold(operator.add, items, start)


def every(items: Iterable[Any]) -> Any:
    """`all`, which does not split the path."""
    return fold(functools.partial(_connected, _both, all), items, True)


def some(items: Iterable[Any]) -> Any:
    """`any`, which does not split the path."""
    return fold(functools.partial(_connected, _either, any), items, False)


def length(items: Any) -> Any:
    """`len`, which Python does not allow to be a symbol."""
    if isinstance(items, AnySequence):
        return total(1 for _ in items)
    return items.size if isinstance(items, AnyCollection) else len(items)


def zipped(*iterables: Iterable[Any], strict: bool = False) -> Any:
    """`zip`. Sequences of any length must stay in step, so for them it is always strict."""
    collected = [_collected(items) for items in iterables]
    if not any(isinstance(items, AnySequence) for items in collected):
        return zip(*collected, strict=strict)
    shown = zip(*(items.shown for items in collected), strict=True)
    return AnySequence(collected[0].induction, tuple(shown))


def numbered(items: Iterable[Any], start: int = 0) -> Iterator[tuple[Any, Any]]:
    """`enumerate`."""
    sequence = items if isinstance(items, AnySequence) else _collected(items)
    if isinstance(sequence, AnySequence):
        return sequence.numbered(start)
    return enumerate(sequence, start)


def _collected(items: Iterable[Any]) -> Any:
    induction = CURRENT.get()
    return induction.collected(items) if induction else tuple(items)


def _both(a: Term, b: Term) -> Term:
    return z3.And(truth(a), truth(b))


def _either(a: Term, b: Term) -> Term:
    return z3.Or(truth(a), truth(b))


def _connected(on_terms: Callable[..., Term], on_values: Callable[..., bool], *pair: Any) -> Any:
    for operand in pair:
        if isinstance(operand, Symbol):
            return operand.path.apply(on_terms, *pair)
    return on_values(pair)


# These three are classes, because the spec's annotations use their names as types.
class _Tuple(tuple[Any, ...]):
    def __new__(cls, items: Iterable[Any] = ()) -> Any:
        return _collected(items)


class _Int(int):
    def __new__(cls, value: Any) -> Any:
        is_bit = isinstance(value, Symbol) and z3.is_bool(value.term)
        return value if is_bit else int(value)


class _Fraction(Fraction):
    def __new__(cls, *parts: Any) -> Any:
        if any(isinstance(part, Symbol) for part in parts):
            return functools.reduce(operator.truediv, parts)
        return Fraction(*parts)


STAND_INS: dict[str, Any] = {
    "reduce": fold,
    "sum": total,
    "all": every,
    "any": some,
    "len": length,
    "zip": zipped,
    "enumerate": numbered,
    "tuple": _Tuple,
    "int": _Int,
    "Fraction": _Fraction,
}


@contextmanager
def lent_to_the_spec() -> Iterator[None]:
    """Bind the stand-ins in every module of definitions, for as long as the block runs."""
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if name.startswith("exactcert.spec.") and not name.startswith("exactcert.spec.types"):
                stack.enter_context(patch.multiple(module, create=True, **STAND_INS))
        yield
