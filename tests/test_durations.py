"""JUnit durations as costs, and a real suite cut by its coverage."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import quoteattr

import coverage
import pytest

from tests.support import ROOT

PIT = "com.x.CartTest.[engine:junit-jupiter]/[class:com.x.CartTest]"


@pytest.fixture
def timed(write):
    """The flags for a source of one test, and JUnit XML of these cases."""

    def flags(test, *cases):
        write("t.jsonl", json.dumps({"test": test, "mutant": "m"}))
        elements = [
            f"<testcase classname={quoteattr(group)} name={quoteattr(name)} time='{seconds}'/>"
            for group, name, seconds in cases
        ]
        write("j.xml", f"<testsuites><testsuite>{''.join(elements)}</testsuite></testsuites>")
        return "certify t.jsonl --model mutant --example test --errors-only --costs j.xml --json"

    return flags


@pytest.mark.parametrize(
    ("test", "classname", "names"),
    [
        ("tests/test_a.py::TestB::test_c[1.5-a::b]", "tests.test_a.TestB", ["test_c[1.5-a::b]"]),
        ("tests/test_a.py::test_c", "tests.test_a", ["test_c[1]", "test_c[2]"]),
        ("tests/test_a.py::test_c", "tests.test_a", ["test_c", "test_c"]),
        ("test_a.test_c", "tests.test_a", ["test_c"]),
        ("app/tests/test_a.py::test_c", "tests.test_a", ["test_c"]),
        ("test_c", "tests.test_a", ["test_c"]),
        ("com.x.CartTest.adds(com.x.CartTest)", "com.x.CartTest", ["adds"]),
        (f"{PIT}/[method:adds()]", "com.x.CartTest", ["adds()"]),
        (f"{PIT}/[nested-class:Empty]/[method:adds()]", "com.x.CartTest$Empty", ["adds"]),
        (
            f"{PIT}/[test-template:adds(int)]/[test-template-invocation:#2]",
            "com.x.CartTest",
            ["adds(int)[2]"],
        ),
        ("a cart adds (once)", "a cart adds (once)", ["a cart adds (once)"]),
        ("a cart adds", "a cart", ["adds"]),
        ("a cart adds", "src/cart.test.ts", ["a cart > adds"]),
    ],
)
def test_each_tools_name_finds_its_cases(run, timed, test, classname, names):
    cases = [(classname, name, 1 / len(names)) for name in names]
    assert run(timed(test, ("other", "test_other", 7), *cases))["cost"] == 1


def test_a_name_that_fits_two_classes_or_none_is_refused(refusal, timed):
    cases = ("a", "test_c", 1), ("b", "test_c", 2)
    assert "may be a test of 'a' or of 'b'" in refusal(timed("test_c", *cases))
    assert "no cost for 1 example" in refusal(timed("c.py::test_c", *cases))


def test_a_folder_of_reports_with_thousands(run, timed):
    line = timed("a.test_c", ("a", "test_c", "1,024.12"))
    Path("reports").mkdir()
    shutil.move("j.xml", "reports")
    assert run(line.replace("j.xml", "reports"))["exact_cost"] == "1024.12"


def test_other_xml_is_refused(refusal, timed, write):
    line = timed("t")
    write("j.xml", "<mutations/>")
    assert "not JUnit XML" in refusal(line)


def measured(*arguments):
    """The branches that pytest runs, and what it prints."""
    words = [sys.executable, "-m", "coverage", "run", "-m", "pytest", *arguments]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    data = coverage.CoverageData()
    data.read()
    return set(data.arcs(str(Path("shipping.py").resolve()))), printed


def test_a_suite_is_cut_as_the_manual_says(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    shutil.copytree(ROOT / "examples/suite", tmp_path, dirs_exist_ok=True)
    branches, _ = measured("--junitxml=junit.xml")
    result = run("certify .coverage --costs junit.xml --save-examples quick.txt -o c.json --json")
    assert result["optimal"] and run("verify c.json --json")["minimum_checked"]
    assert Path("quick.txt").read_text().splitlines() == result["examples"]
    branches_left, printed = measured("@quick.txt")
    assert branches_left == branches
    assert result["size"] <= 4 and f"{result['size'] + 1} passed" in printed
