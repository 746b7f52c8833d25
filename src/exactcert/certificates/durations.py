"""Find the JUnit test cases that a source's name for a test stands for.

JUnit has a `classname` and a `name`. Every other tool joins them in a way of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from exactcert.formats.suites.junit import TimedCase
from exactcert.spec.types.errors import InputError

_JAVA_SIGNATURE = re.compile(r"^(\w+)\([\w.,$\s\[\]]*\)")
_PIT_JUNIT_4 = re.compile(r"(?P<test>.+)\([\w.$]+\)")
_PIT_SEGMENT = re.compile(r"\[([\w-]+):([^\]]*)\]")
_SPELLED_IN_JAVA = {
    "class": "{}",
    "nested-class": "${}",
    "method": ".{}",
    "test-template": ".{}",
    "test-template-invocation": "[{}]",
}
"""How each part of a JUnit 5 unique id adds to the test's dotted name."""

Index = defaultdict[str, list[int]]


class CaseFinder:
    """Looks a test up by its whole dotted name first, and by looser names only if that fails."""

    def __init__(self, cases: Sequence[TimedCase]) -> None:
        self.cases = cases
        self.by_path: Index = defaultdict(list)
        self.by_ending: Index = defaultdict(list)
        self.by_title: Index = defaultdict(list)
        for at, case in enumerate(cases):
            name = _JAVA_SIGNATURE.sub(r"\1", case.name)
            # A source that leaves a test's parameters out means all its cases together.
            for test in {name, _without_parameters(name)}:
                path = f"{case.classname}.{test}"
                self.by_path[path].append(at)
                for ending in _endings(path):
                    self.by_ending[ending].append(at)
            for title in _titles(case):
                self.by_title[title].append(at)

    def find(self, example: str) -> list[int]:
        """The positions of its cases: none if it has none, and several if it ran several times."""
        path = _dotted(example)
        if path in self.by_path:
            return self.by_path[path]
        # The two tools may have been started in different folders.
        guesses = [self.by_title.get(example), self.by_ending.get(path)]
        guesses += [self.by_path.get(ending) for ending in _endings(path)]
        found = next(filter(None, guesses), [])
        classes = sorted({self.cases[at].classname for at in found})
        if len(classes) > 1:
            raise InputError(f"{example!r} may be a test of {classes[0]!r} or of {classes[1]!r}")
        return found


def _dotted(example: str) -> str:
    """A pytest node id, or PIT's name for a test, as `classname.name`."""
    if "[engine:" in example:
        segments = _PIT_SEGMENT.findall(example)
        return "".join(
            _SPELLED_IN_JAVA.get(kind, "").format(value.partition("(")[0].removeprefix("#"))
            for kind, value in segments
        )
    address, bracket, parameters = example.partition("[")
    if "::" in address:
        file, *names = address.split("::")
        module = file.removesuffix(".py").replace("/", ".")
        return ".".join([module, *names]) + bracket + parameters
    java = _PIT_JUNIT_4.fullmatch(example)
    return java["test"] if java else example


def _without_parameters(name: str) -> str:
    return name.partition("[")[0]


def _endings(path: str) -> Iterator[str]:
    """The name without its first package, then without two, while a class or a module is left."""
    for _ in range(_without_parameters(path).count(".") - 1):
        path = path.partition(".")[2]
        yield path


def _titles(case: TimedCase) -> set[str]:
    """What Stryker may call the test: its suites and itself, and then its file if that is needed."""
    title = case.name.replace(" > ", " ")
    alone = {case.name, _without_parameters(case.name), title}
    joined = {f"{case.classname} {case.name}", f"{case.classname}::{case.name}"}
    return alone | joined | {f"{title} ({case.file or case.classname})"}
