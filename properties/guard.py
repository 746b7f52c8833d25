"""Hold the spec to its annotations while a check runs: typeguard, on every item of a collection.

typeguard's import hook comes too late for a spec that is already loaded, and on every call it makes
the checks about ten times slower. So each function is diverted in place, which reaches whoever has
imported it, and runs at full speed again after its first calls in a case.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType, GenericAlias, ModuleType
from typing import Any, get_type_hints

from typeguard import CollectionCheckStrategy, TypeCheckError, check_type

from exactcert import spec

CALLS_A_CASE = 2
"""How many calls of each function are checked. The count starts anew, so a case fails on its own."""


@contextmanager
def guarded_spec() -> Iterator[Callable[[], None]]:
    """Guard the spec for one check, which calls the function that it is given before each case."""
    guards = list(map(_Guard, _functions()))

    def start_case() -> None:
        for guard in guards:
            if guard.calls_left < CALLS_A_CASE:
                guard.divert(CALLS_A_CASE)

    try:
        yield start_case
    finally:
        for guard in guards:
            guard.restore()


class _Guard:
    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.plain = FunctionType(function.__code__, function.__globals__)
        self.plain.__defaults__ = function.__defaults__
        self.plain.__kwdefaults__ = function.__kwdefaults__
        self.calls_left = 0

    def divert(self, calls: int) -> None:
        self.calls_left = calls
        self.function.__kwdefaults__ = {"_guard": self}
        self.function.__code__ = _diverted.__code__

    def restore(self) -> None:
        self.function.__code__ = self.plain.__code__
        self.function.__kwdefaults__ = self.plain.__kwdefaults__

    def call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        self.restore()
        signature, hints = _annotations(self.function)
        self.calls_left -= 1
        if self.calls_left > 0:
            self.divert(self.calls_left)
        for name, value in signature.bind(*arguments, **keywords).arguments.items():
            self._check(value, hints.get(name, Any), f"the argument {name}")
        result = self.plain(*arguments, **keywords)
        self._check(result, hints.get("return", Any), "the result")
        return result

    def _check(self, value: object, hint: Any, role: str) -> None:
        try:
            check_type(value, hint, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
        except TypeCheckError as error:
            raise TypeCheckError(f"{role} of {self.function.__qualname__}: {error}") from None


def _diverted(*arguments: Any, _guard: _Guard, **keywords: Any) -> Any:
    return _guard.call(arguments, keywords)


@cache
def _annotations(function: FunctionType) -> tuple[inspect.Signature, dict[str, Any]]:
    """The signature, and the type of what it binds to each name."""
    signature = inspect.signature(function)
    hints: dict[str, Any] = get_type_hints(function)
    for name in hints.keys() & signature.parameters.keys():
        kind = signature.parameters[name].kind
        if kind == inspect.Parameter.VAR_POSITIONAL:
            hints[name] = GenericAlias(tuple, (hints[name], ...))
        elif kind == inspect.Parameter.VAR_KEYWORD:
            hints[name] = GenericAlias(dict, (str, hints[name]))
    return signature, hints


def _functions() -> set[FunctionType]:
    """The functions and methods that are written in the spec's files."""
    found = set()
    for module in _modules():
        classes = [value for value in vars(module).values() if isinstance(value, type)]
        for owner in (module, *classes):
            for value in vars(owner).values():
                function = value.fget if isinstance(value, property) else value
                function = getattr(function, "__wrapped__", function)
                if not isinstance(function, FunctionType) or function.__closure__:
                    continue
                if function.__code__.co_filename == module.__file__:
                    found.add(function)
    return found


@cache
def _modules() -> list[ModuleType]:
    names = pkgutil.walk_packages(spec.__path__, f"{spec.__name__}.")
    return [importlib.import_module(module.name) for module in names]
