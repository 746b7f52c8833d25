"""The JSON report of StrykerJS, Stryker.NET and Stryker4s, by mutation-testing-report-schema."""

from pathlib import Path
from typing import Any, NotRequired

from pydantic_core import from_json
from typing_extensions import TypedDict

from exactcert.formats.files import MOST_DOCUMENT_BYTES, read_utf8
from exactcert.formats.json_documents import validated
from exactcert.formats.name_lists import clean_name
from exactcert.formats.suites.mutants import Fate, Mutant, MutationReport, shortened, told_apart
from exactcert.spec.types.errors import InputError

_MAJOR_VERSIONS = ("1", "2")
_FATES = {
    "Killed": Fate.KILLED,
    "Timeout": Fate.TIMED_OUT,
    **dict.fromkeys(["Survived", "NoCoverage"], Fate.SURVIVED),
    **dict.fromkeys(["CompileError", "RuntimeError", "Ignored", "Pending"], Fate.UNTESTED),
}


class _Position(TypedDict):
    line: int
    column: int


class _Location(TypedDict):
    start: _Position


class _Mutant(TypedDict):
    id: str | int
    mutatorName: str
    location: _Location
    status: str
    killedBy: NotRequired[list[str | int] | None]
    coveredBy: NotRequired[list[str | int] | None]
    testsCompleted: NotRequired[float | None]


class _File(TypedDict):
    mutants: list[_Mutant]


class _Test(TypedDict):
    id: str | int
    name: str


class _TestFile(TypedDict):
    tests: list[_Test]


class _Report(TypedDict):
    schemaVersion: str
    files: dict[str, _File]
    testFiles: NotRequired[dict[str, _TestFile] | None]
    config: NotRequired[dict[str, Any] | None]


def read_stryker(path: Path) -> MutationReport:
    """Tests go by their names, and mutants by their place, their kind and their id."""
    content = read_utf8(path, MOST_DOCUMENT_BYTES)
    try:
        fields = from_json(content)
    except ValueError as error:
        raise InputError(f"invalid JSON: {error}") from None
    report = validated(fields, _Report, extra="allow")
    if report["schemaVersion"].partition(".")[0] not in _MAJOR_VERSIONS:
        raise InputError(f"schemaVersion {report['schemaVersion']!r} is unknown here")
    entries = [entry for file in report["files"].values() for entry in file["mutants"]]
    tests = _test_names(report, entries)
    mutants = [
        _mutant(entry, name, tests)
        for name, file in zip(
            shortened(list(report["files"])), report["files"].values(), strict=True
        )
        for entry in file["mutants"]
    ]
    return MutationReport(
        mutants,
        list(tests.values()),
        names_only_killers=not report.get("testFiles"),
        stops_at_first_killer=_bails(report, entries),
        full_matrix="run Stryker with --disableBail, or Stryker.NET with --disable-bail",
    )


def _test_names(report: _Report, entries: list[_Mutant]) -> dict[str, str]:
    """A name for each id. A report need not define its tests, and then they go by their ids."""
    files = report.get("testFiles") or {}
    if not files:
        killers = [test for entry in entries for test in entry.get("killedBy") or []]
        others = [test for entry in entries for test in entry.get("coveredBy") or []]
        return {str(test): str(test) for test in killers + others}
    tests = {
        str(test["id"]): (clean_name(test["name"]), name)
        for name, file in zip(shortened(list(files)), files.values(), strict=True)
        for test in file["tests"]
    }
    names = told_apart([name for name, _ in tests.values()], [file for _, file in tests.values()])
    return dict(zip(tests, told_apart(names, list(tests)), strict=True))


def _mutant(entry: _Mutant, file: str, tests: dict[str, str]) -> Mutant:
    if entry["status"] not in _FATES:
        raise InputError(f"mutant {entry['id']} has the unknown status {entry['status']!r}")
    killers = list(map(str, entry.get("killedBy") or []))
    if strangers := [test for test in killers if test not in tests]:
        raise InputError(f"mutant {entry['id']} names test {strangers[0]}, which testFiles lacks")
    start = entry["location"]["start"]
    name = f"{file}:{start['line']}:{start['column']} {entry['mutatorName']} #{entry['id']}"
    return Mutant(name, _FATES[entry["status"]], [tests[test] for test in killers])


def _bails(report: _Report, entries: list[_Mutant]) -> bool:
    """Whether a mutant's run ended at its first failing test. Only StrykerJS says so itself."""
    setting = (report.get("config") or {}).get("disableBail")
    if isinstance(setting, bool):
        return not setting
    killed = [entry for entry in entries if entry.get("killedBy")]
    has_several = any(len(entry.get("killedBy") or []) > 1 for entry in killed)
    return not has_several or any(map(_was_cut_short, killed))


def _was_cut_short(entry: _Mutant) -> bool:
    completed = entry.get("testsCompleted")
    return completed is not None and completed < len(entry.get("coveredBy") or [])
