"""Mutation reports and coverage databases."""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from coverage import CoverageData

import exactcert as ec
from tests.test_tables import errors_in


def stryker(mutants, tests=("one", "two", "three"), **more):
    """A report from the status and the further fields of each mutant."""
    entries = [
        {"id": f"m{at}", "mutatorName": "M", "location": {"start": {"line": at, "column": 2}}}
        | {"status": status, **fields}
        for at, (status, fields) in enumerate(mutants, 1)
    ]
    defined = [{"id": str(at), "name": name} for at, name in enumerate(tests)]
    report = {"files": {"/p/a.js": {"mutants": entries}}, "testFiles": {"t.js": {"tests": defined}}}
    return json.dumps(report | {"schemaVersion": "1.0"} | more)


def killed(*tests, **more):
    return "Killed", {"killedBy": list(map(str, tests)), **more}


def test_a_stryker_report(run, write):
    others = [(status, {}) for status in ("Survived", "Timeout", "CompileError", "Ignored")]
    report = stryker([killed(0, 1), killed(1, 2), *others])
    result = run("certify -o c.json --json", write("r.json.gz", gzip.compress(report.encode())))
    assert result["examples"] == ["two"]
    assert result["indistinguishable"] == ["a.js:3:2 M #m3", "a.js:4:2 M #m4 (timed out)"]
    assert result["scope"] == (
        "4 mutants on 3 tests (1 mutant timed out with no killer named, and may be missed; "
        "leaving out 2 mutants that could not be tested)"
    )
    assert run("verify c.json --json")["valid"]


@pytest.mark.parametrize(
    ("mutants", "config", "is_partial"),
    [
        ([killed(0), killed(1)], {}, True),
        ([killed(0), killed(1)], {"disableBail": True}, False),
        ([killed(0, 1)], {"disableBail": False}, True),
        ([killed(0, 1, coveredBy=["0", "1", "2"], testsCompleted=2)], {}, True),
        ([killed(0, 1, coveredBy=["0", "1", "2"], testsCompleted=3)], {}, False),
    ],
)
def test_a_run_that_stopped_at_first_killers_is_known(write, mutants, config, is_partial):
    text = str(ec.certify(write("r.json", stryker(mutants, config=config))))
    assert ("first killer" in text) == ("--disableBail" in text) == is_partial


def test_tests_of_one_name_are_not_merged(write):
    path = write("r.json", stryker([killed(0), killed(1)], tests=["same", "same"]))
    assert ec.certify(path).examples == ["same (t.js) (0)", "same (t.js) (1)"]


def test_tests_that_are_not_defined_go_by_their_ids(write):
    assert ec.certify(write("r.json", stryker([killed(7)], testFiles=None))).examples == ["7"]


def test_the_public_stryker_report(public_data):
    result = ec.certify(public_data / "test-reports" / "stryker-first-killer.json")
    assert (result.size, len(result.indistinguishable)) == (33, 14)
    for words in ("161 mutants on 82 tests", "only for these records", "3 mutants timed out"):
        assert words in result.scope


def pit(*mutations):
    place = "<mutatedClass>a.B</mutatedClass><mutatedMethod>f</mutatedMethod><mutator>x.M</mutator>"
    entries = (
        f"<mutation status='{status}'>{place}<lineNumber>{line}</lineNumber>{tests}</mutation>"
        for status, line, tests in mutations
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<mutations>{"".join(entries)}</mutations>'


def test_a_full_pit_matrix(run, write):
    report = pit(
        ("KILLED", 1, "<killingTests>s(T)|t[a|b](T)</killingTests>"),
        ("KILLED", 1, "<killingTests>t[a|b](T)</killingTests>"),
        ("SURVIVED", 2, "<killingTests/><succeedingTests>u&lt;1&gt;(T)</succeedingTests>"),
        ("NON_VIABLE", 3, "<killingTests/>"),
    )
    assert errors_in(write("m.xml", report)) == {
        "a.B.f:1 M (mutation 1)": {"s(T)", "t[a|b](T)"},
        "a.B.f:1 M (mutation 2)": {"t[a|b](T)"},
        "a.B.f:2 M": set(),
    }
    assert "first killer" not in run("certify m.xml -o c.json").text
    assert "3 mutants on 3 tests" in run("verify c.json").text


def test_a_pit_report_of_first_killers(write):
    report = pit(("KILLED", 1, "<killingTest>s</killingTest>"), ("TIMED_OUT", 2, "<killingTest/>"))
    result = ec.certify(write("m.xml", report.encode("utf-16")))
    assert result.examples == ["s"]
    assert "fullMutationMatrix=true" in result.scope


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("r.json", stryker([killed(9)]), "names test 9, which testFiles lacks"),
        ("r.json", stryker([("Killed", {})]), "names no test that killed"),
        ("r.json", stryker([("Eaten", {})]), "unknown status 'Eaten'"),
        ("r.json", stryker([]), "no mutant that was tested"),
        ("r.json", stryker([killed(0)], schemaVersion="9"), "schemaVersion '9'"),
        ("r.json", stryker([("Killed", {"killedBy": "0"})]), "mutants.0.killedBy"),
        ("r.json", stryker([killed(0)])[:-1], "invalid JSON"),
        ("m.xml", "<testsuites/>", "root is <testsuites>"),
        ("m.xml", "<mutations>", "invalid XML"),
        ("m.xml", '<!DOCTYPE m [<!ENTITY a "aa">]><mutations>&a;</mutations>', "DOCTYPE"),
        ("m.xml", pit(("GONE", 1, "")), "mutation 1 has the unknown status"),
        (".coverage", b"SQLite format 3\0" + bytes(200), "cannot be read as a coverage.py"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_reports(refusal, write, name, content, cause):
    message = refusal("certify", write(name, content))
    assert cause in message
    assert name in message


@pytest.mark.parametrize("name", ["m.xml", ".coverage"])
def test_a_report_past_the_limit_is_not_read(refusal, write, name):
    os.truncate(write(name, b"SQLite format 3\0"), 3 << 30)
    assert "passes the limit" in refusal("certify", name)


def measured(path, by_context):
    """A database that coverage.py wrote, from the lines or the arcs of one file in each context."""
    data = CoverageData(str(path))
    for context, places in by_context.items():
        data.set_context(context)
        add = data.add_arcs if isinstance(places[0], tuple) else data.add_lines
        add({"/p/a.py": places})
    data.close()
    return path


def test_the_phases_and_runs_of_a_test_are_one_test(tmp_path):
    contexts = {"": [1], "linux": [2], "t.py::a[x|y]|setup": [3], "linux|t.py::a[x|y]|run": [300]}
    path = measured(tmp_path / "any ? name", contexts | {"t.py::T::b|teardown": [3]})
    assert errors_in(path) == {
        "a.py:3": {"t.py::a[x|y]", "t.py::T::b"},
        "a.py:300": {"t.py::a[x|y]"},
    }
    assert "2 lines that ran only outside the tests" in ec.read_source(path).scope


def test_a_branch_needs_a_test_though_its_lines_are_covered(run, tmp_path):
    taken, skipped = [(-1, 2), (2, 3), (3, 4), (4, -1)], [(-1, 2), (2, 4), (4, -1)]
    measured(tmp_path / ".coverage", {"t.py::a|run": taken, "t.py::b|run": skipped})
    result = run("certify .coverage -o c.json --json")
    assert (result["size"], result["scope"]) == (2, "3 lines and 5 branches on 2 tests")
    assert run("verify c.json --json")["minimum_checked"]


def test_databases_that_say_too_little(refusal, tmp_path):
    assert "--cov-context=test" in refusal("certify", measured(tmp_path / "plain", {"": [1]}))
    with closing(sqlite3.connect(tmp_path / "other")) as database:
        database.execute("create table t (a)")
    assert "not a coverage.py database" in refusal("certify other")


def test_a_test_whose_file_is_in_doubt_keeps_its_dotted_name(tmp_path):
    for folder in "xy":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "test_a.py").touch()
    path = measured(tmp_path / ".coverage", {"test_a.test_f": [1], "x.test_a.test_g": [2]})
    result = ec.certify(path)
    assert result.examples == ["test_a.test_f", "x/test_a.py::test_g"]
    assert "for 1 test no one file was found" in result.scope


SUITE = """
from sign import sign
def test_positive(): assert sign(2) == 1
def test_zero(): assert sign(0) == 0
class TestBoth:
    def test_signs(self): assert sign(-2) == -sign(2)
"""


def test_pytest_runs_the_certificate_of_a_real_measurement(tmp_path, write):
    def python(*words):
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-m", *words]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    (tmp_path / "checks").mkdir()
    write("checks/test_sign.py", SUITE)
    write("sign.py", "def sign(x):\n if x > 0:\n  return 1\n if x < 0:\n  return -1\n return 0\n")
    write(".coveragerc", "[run]\nbranch = True\nsource = sign\ndynamic_context = test_function\n")
    python("coverage", "run", "-m", "pytest")
    tests = ec.certify(tmp_path / ".coverage").examples
    assert tests == ["checks/test_sign.py::TestBoth::test_signs", "checks/test_sign.py::test_zero"]
    assert "2 passed" in python("pytest", *tests)
