"""PIT's `mutations.xml`, as its XMLReportListener writes it."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from exactcert.formats.name_lists import clean_name
from exactcert.formats.suites.mutants import Fate, Mutant, MutationReport, told_apart
from exactcert.formats.xml_documents import read_xml
from exactcert.spec.types.errors import InputError

_FATES = {
    **dict.fromkeys(["KILLED", "MEMORY_ERROR", "RUN_ERROR"], Fate.KILLED),
    "TIMED_OUT": Fate.TIMED_OUT,
    **dict.fromkeys(["SURVIVED", "NO_COVERAGE", "EQUIVALENT"], Fate.SURVIVED),
    **dict.fromkeys(["NON_VIABLE", "NOT_STARTED", "STARTED"], Fate.UNTESTED),
}
_SEPARATOR = "|"


def read_pit(path: Path) -> MutationReport:
    """Tests go by PIT's names, and mutants by their method, line and mutator."""
    root = read_xml(path)
    if root.tag != "mutations":
        raise InputError(f"its root is <{root.tag}>, and that of a PIT report is <mutations>")
    entries = root.findall("mutation")
    mutants = [_mutant(entry, number) for number, entry in enumerate(entries, 1)]
    numbers = [f"mutation {number}" for number in range(1, len(mutants) + 1)]
    names = told_apart([mutant.name for mutant in mutants], numbers)
    tests = [test for mutant in mutants for test in mutant.killers]
    for tag in ("succeedingTests", "coveringTests"):
        tests += [test for entry in entries for test in _tests(entry, tag)]
    has_first_killers = root.find("mutation/killingTest") is not None
    return MutationReport(
        [replace(mutant, name=name) for mutant, name in zip(mutants, names, strict=True)],
        list(dict.fromkeys(tests)),
        names_only_killers=has_first_killers,
        stops_at_first_killer=has_first_killers,
        full_matrix="run PIT with fullMutationMatrix=true",
    )


def _mutant(entry: Element, number: int) -> Mutant:
    def text(tag: str) -> str:
        return clean_name(entry.findtext(tag, ""))

    status = entry.get("status", "")
    if status not in _FATES:
        raise InputError(f"mutation {number} has the unknown status {status!r}")
    mutator = text("mutator").rpartition(".")[2]
    name = f"{text('mutatedClass')}.{text('mutatedMethod')}:{text('lineNumber')} {mutator}"
    killers = [text("killingTest")] if text("killingTest") else _tests(entry, "killingTests")
    return Mutant(name, _FATES[status], killers)


def _tests(entry: Element, tag: str) -> list[str]:
    """PIT does not escape its separator, which may also stand in a test's [parameters]."""
    tests: list[str] = []
    for part in entry.findtext(tag, "").split(_SEPARATOR):
        if tests and _ends_inside_parameters(tests[-1]):
            tests[-1] += _SEPARATOR + part
        else:
            tests.append(part)
    return list(filter(None, map(clean_name, tests)))


def _ends_inside_parameters(text: str) -> bool:
    return text.rfind("[") > text.rfind("]")
