"""From the names of coverage.py's contexts to those by which pytest runs the tests."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

_PHASE = re.compile(r"\|(setup|run|teardown)$")
"""pytest-cov gives each test up to three contexts."""
_DOTTED = re.compile(r"\w+(\.\w+)*\.(test\w*|runTest)")
"""`dynamic_context = test_function` names a test by its module, any classes, and itself."""
_NO_TESTS_INSIDE = {"__pycache__", "build", "dist", "node_modules", "site-packages"}
MOST_FOLDERS_SEARCHED = 20_000


def tests_of(contexts: dict[int, str], project: Path) -> dict[int, str]:
    """The test of each context that has one. The files of dotted names are sought in `project`."""
    parts = {key: _static_and_dynamic(context) for key, context in contexts.items()}
    outside_any_test = {"", *(static for static, _ in parts.values())}
    tests = {key: test for key, (_, test) in parts.items() if contexts[key] not in outside_any_test}
    node_ids = _node_ids(set(filter(is_dotted, tests.values())), project)
    return {key: node_ids.get(test, test) for key, test in tests.items()}


def is_dotted(test: str) -> bool:
    """Whether the test goes by its name in Python, which pytest does not take."""
    return _DOTTED.fullmatch(test) is not None


def _static_and_dynamic(context: str) -> tuple[str, str]:
    """A run's own `--context` comes first, before a bar. Other bars are in a test's parameters."""
    label = _PHASE.sub("", context)
    static = label.partition("::")[0].rpartition("|")[0]
    return static, label.removeprefix(f"{static}|")


def _node_ids(dotted: Collection[str], project: Path) -> dict[str, str]:
    """`path.py::Class::test` for each name whose module is just one of the project's files."""
    if not dotted:
        return {}
    files_of: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for file in _python_files(project):
        # A module's name begins at whichever folder was on the path.
        whole_name = (project.name, *file.with_suffix("").parts)
        for start in range(len(whole_name)):
            files_of[whole_name[start:]].append(file)
    node_ids = {}
    for name in dotted:
        words = tuple(name.split("."))
        readings = [
            "::".join([file.as_posix(), *words[end:]])
            for end in range(1, len(words))
            for file in files_of.get(words[:end], [])
        ]
        if len(readings) == 1:
            node_ids[name] = readings[0]
    return node_ids


def _python_files(project: Path) -> Iterator[Path]:
    for folder, folders, files in islice(os.walk(project), MOST_FOLDERS_SEARCHED):
        is_an_environment = "pyvenv.cfg" in files
        folders[:] = sorted(
            name
            for name in folders
            if not (is_an_environment or name.startswith(".") or name in _NO_TESTS_INSIDE)
        )
        here = Path(folder).relative_to(project)
        yield from (here / name for name in files if name.endswith(".py") and name != "conftest.py")
