"""JUnit XML, as pytest, Surefire, Gradle and the JavaScript reporters write it."""

from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.name_lists import clean_name
from exactcert.formats.xml_documents import read_xml
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True)
class TimedCase:
    """One run of a test."""

    classname: str
    name: str
    file: str
    seconds: str
    """As written, since some tools follow the machine's way with commas."""


def read_junit(path: Path) -> list[TimedCase]:
    """Each test case that has a time, however its suites are nested."""
    root = read_xml(path)
    if root.tag not in ("testsuite", "testsuites"):
        raise InputError(f"this is not JUnit XML: it opens with <{root.tag}>, not <testsuite>")
    return [
        TimedCase(
            classname=clean_name(case.get("classname", "")),
            name=clean_name(case.get("name", "")),
            file=case.get("file", ""),
            seconds=case.attrib["time"].strip(),
        )
        for case in root.iter("testcase")
        if case.get("time", "").strip()
    ]
