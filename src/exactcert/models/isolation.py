"""Load a user's file so that it shares no module of theirs, and no setting, with any other.

Two checkouts of a project have modules of the same names, and Python keeps one of each. So while a
namespace is entered, `sys.modules` and `sys.path` hold its own. Installed libraries stay shared.
"""

import hashlib
import importlib
import os
import sys
import sysconfig
from collections.abc import Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from exactcert.models.modes import current_modes, switch_modes
from exactcert.models.turns import Turn
from exactcert.spec.types.errors import InputError

_ALWAYS_SHARED = ("exactcert", "__main__", "__mp_main__")


class Namespace:
    """A file, or a module by name, with the user's modules that it imports. Enter it to call them."""

    def __init__(self, home: str, folder: Path) -> None:
        self.home = home
        self.script = folder / home if home.lower().endswith(".py") else None
        self.sources: dict[str, tuple[Path, bytes]] = {}
        """For each module that was loaded here, its file and the hash of what that held."""
        self._named = None if self.script else home.partition(".")[0]
        self._modules: dict[str, ModuleType] = {}
        # As when Python runs a script, its neighbours can be imported.
        self._path = [str(self.script.parent.resolve() if self.script else folder), *sys.path]
        self._modes = current_modes()
        self._turn = Turn(self._arrive, self._depart)
        self._outside = _Inventory(self._named)
        self._inside = _Inventory(self._named)

    def load(self) -> ModuleType:
        """Run the file, or import the module, from what is on the disk now."""
        importlib.invalidate_caches()
        try:
            with self:
                if self.script is None:
                    return importlib.import_module(self.home)
                name = f"_exactcert_user_{self.script.stem}"
                module = sys.modules[name] = ModuleType(name)
                module.__file__ = str(self.script)
                exec(_FreshLoader(name, self.script, self).get_code(name), vars(module))
                return module
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.home}: {type(error).__name__}: {error}") from error

    def __enter__(self) -> None:
        self._turn.__enter__()

    def __exit__(self, *_: object) -> None:
        self._turn.__exit__()

    def _arrive(self) -> None:
        self._swap(self._outside)
        sys.meta_path.insert(0, self)

    def _depart(self) -> None:
        sys.meta_path.remove(self)
        self._swap(self._inside)

    def _swap(self, leaving: "_Inventory") -> None:
        """Put what was set aside in place, and set aside what was there."""
        removed = {name: sys.modules.pop(name) for name in leaving.users_modules()}
        sys.modules.update(self._modules)
        self._modules = removed
        self._path, sys.path[:] = sys.path[:], self._path
        self._modes = switch_modes(self._modes)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python's import hook: find a module as usual, but load a user's from its source."""
        others = [finder for finder in sys.meta_path if not isinstance(finder, Namespace)]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return spec
        if name.partition(".")[0] == self._named or not _is_installed(name, str(spec.origin)):
            spec.loader = _FreshLoader(name, Path(str(spec.origin)), self)
        return spec


class _FreshLoader(SourceFileLoader):
    """Python's cached bytecode would miss an edit of the same length within the same second."""

    def __init__(self, name: str, path: Path, namespace: Namespace) -> None:
        super().__init__(name, str(path))
        self._sources = namespace.sources

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self._sources[fullname] = Path(self.path), hashlib.sha256(source).digest()
        return compile(source, self.path, "exec", dont_inherit=True)


class _Inventory:
    """Which loaded modules are the user's. There are thousands, so it looks only after a change."""

    def __init__(self, named: str | None) -> None:
        self._named = named
        self._count = 0
        self._names: list[str] = []

    def users_modules(self) -> list[str]:
        is_unchanged = len(sys.modules) == self._count and all(
            n in sys.modules for n in self._names
        )
        if not is_unchanged:
            self._count = len(sys.modules)
            self._names = users_modules(self._named)
        return self._names


def users_modules(named: str | None = None) -> list[str]:
    """The loaded modules of packages that are not installed, or have that name.

    A package with compiled parts is a library wherever it is, since it cannot be loaded twice.
    """
    loaded = sys.modules.copy()
    packages = {
        name for name, module in loaded.items() if "." not in name and _is_users(name, module)
    }
    if named and named not in _ALWAYS_SHARED and named not in sys.stdlib_module_names:
        packages.add(named)
    members = [name for name in loaded if name.partition(".")[0] in packages]
    is_compiled = [
        str(_file_of(loaded[name])).endswith(tuple(EXTENSION_SUFFIXES)) for name in members
    ]
    compiled = {
        name.partition(".")[0] for name, flag in zip(members, is_compiled, strict=True) if flag
    }
    return [name for name in members if name.partition(".")[0] not in compiled]


def _is_users(name: str, module: object) -> bool:
    if file := _file_of(module):
        return not _is_installed(name, file)
    # A package without `__init__.py` has only folders.
    folders = vars(module).get("__path__", ()) if isinstance(module, ModuleType) else ()
    return not all(_is_installed(name, folder) for folder in folders)


def _file_of(module: object) -> str | None:
    # Not `getattr`, which would make a lazy module load.
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return file if isinstance(file, str) else None


@cache
def _is_installed(name: str, place: str) -> bool:
    if name.partition(".")[0] in _ALWAYS_SHARED:
        return True
    levels = name.count(".") + place.endswith("__init__.py")
    folders = Path(place).absolute().parents
    return _holds_libraries(folders[min(levels, len(folders) - 1)])


@cache
def _holds_libraries(folder: Path) -> bool:
    """Python's own folders, those that packages add inside theirs, and any that pip has filled."""
    own = {sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")}
    if any(map(folder.is_relative_to, own)):
        return True
    return os.access(folder, os.R_OK) and any(folder.glob("*.dist-info"))
