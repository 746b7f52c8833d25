"""A user's Python callable, named by a string."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from exactcert.spec.types.errors import InputError


@dataclass(frozen=True)
class PythonFunction:
    """`file.py:name` or `module:name`. A cluster's worker is sent the name, and imports it anew."""

    home: str
    name: str
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.home, self.name, self.folder)

    def __call__(self, rows: Any) -> Any:
        return self.function(rows)

    def loaded(self) -> Self:
        """Read it now, so that a mistake in the file is not blamed on an input."""
        _ = self.function
        return self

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
    is_file, path = home.lower().endswith(".py"), folder / home
    if (neighbours := str(path.parent if is_file else folder)) not in sys.path:
        sys.path.append(neighbours)
    try:
        if not is_file:
            return importlib.import_module(home)
        name = f"_exactcert_user_{path.stem}"
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{home}: {type(error).__name__}: {error}") from error
    return module
