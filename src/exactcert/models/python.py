"""A user's Python callable, named by a string."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from exactcert.spec.types.errors import InputError

_NAMES: dict[Path, set[str]] = {}
"""For each folder that a callable came from, the modules that it offers."""
_SHELVED: dict[Path, dict[str, ModuleType]] = {}
"""Those of them that are loaded, and share a name with another folder's."""


@dataclass(frozen=True)
class PythonFunction:
    """`file.py:name` or `module:name`. A cluster's worker is sent the name, and imports it anew."""

    home: str
    name: str
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.home, self.name, self.folder)

    def __call__(self, rows: Any) -> Any:
        function = self.function
        with importing_from(self._neighbours):
            return function(rows)

    def loaded(self) -> Self:
        """Read it now, so that a mistake in the file is not blamed on an input."""
        _ = self.function
        return self

    @cached_property
    def _neighbours(self) -> Path:
        return folder_of(self.home, self.folder)

    @cached_property
    def function(self) -> Callable[[Any], Any]:
        found: Any = import_module(self.home, self.folder)
        for name in self.name.split("."):
            found = getattr(found, name, None)
        if not callable(found):
            raise InputError(f"{self.home} has no callable {self.name!r}")
        function: Callable[[Any], Any] = found
        return function


def import_module(home: str, folder: Path) -> ModuleType:
    """A file, or a module by name. As when Python runs a script, its neighbours can be imported."""
    neighbours = folder_of(home, folder)
    try:
        for place in (folder.resolve(), neighbours):
            _NAMES[place] = _importable_names(place)
        with importing_from(neighbours):
            if (path := script_of(home, folder)) is None:
                return importlib.import_module(home)
            name = f"_exactcert_user_{path.stem}"
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = str(path)
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{home}: {type(error).__name__}: {error}") from error
    return module


def _importable_names(folder: Path) -> set[str]:
    with os.scandir(folder) as entries:
        names = {
            e.name.removesuffix(".py") for e in entries if e.is_dir() or e.name.endswith(".py")
        }
    return set(filter(str.isidentifier, names)) - {"__pycache__"}


def script_of(home: str, folder: Path) -> Path | None:
    """The file, unless `home` is a module's name."""
    return folder / home if home.lower().endswith(".py") else None


def folder_of(home: str, folder: Path) -> Path:
    script = script_of(home, folder)
    return (script.parent if script else folder).resolve()


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Two versions of a project have neighbours of the same names, and each must get its own."""
    displaced: dict[str, ModuleType] = {}
    shared = set[str]()
    for other, names in _NAMES.items():
        if other != folder and (common := names & _NAMES[folder]):
            displaced |= _loaded_from(other, common)
            shared |= common
    for name in displaced:
        del sys.modules[name]
    sys.modules |= _SHELVED.get(folder, {})
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        with suppress(ValueError):  # The user's code may have taken it out.
            sys.path.remove(str(folder))
        if shared:
            _SHELVED[folder] = _loaded_from(folder, shared)
        sys.modules |= displaced


def _loaded_from(folder: Path, names: set[str]) -> dict[str, ModuleType]:
    def is_from_there(name: str, module: ModuleType) -> bool:
        places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
        return any(place.startswith(str(folder / name.partition(".")[0])) for place in places)

    return {
        name: module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in names and is_from_there(name, module)
    }
