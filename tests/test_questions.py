"""Costs, kept examples, repeats, telling apart and contest, through the command line and the API."""

import json
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import exactcert as ec
from benchmarks.steiner import shuffled
from tests.support import hypergraph

TABLE = "example,a,b,c,d\nall,1,1,1,1\nx,1,1,0,0\ny,0,1,1,0\nz,1,0,1,0\nidle,0,0,0,0\n"
COSTS = "name,cost\nall,5\nx,0.1\ny,0.2\nz,0.25\n"
CERTIFY = "certify t.csv --example example --ones wrong --json"


@pytest.fixture
def table(write):
    write("t.csv", TABLE)
    write("costs.csv", COSTS)
    write("keep.txt", "idle\nz\n")


def edit(**changes):
    path = Path("c.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("flags", "examples", "cost"),
    [
        ("", ["all"], None),
        ("--contested", ["x", "y"], None),
        ("--costs costs.csv", ["all"], 5),
        ("--costs costs.csv --mistakes 1", ["x", "y"], 0.3),
        ("--costs costs.csv --contested", ["x", "y"], 0.3),
        ("--keep keep.txt", ["all", "z", "idle"], None),
        ("--times 2 --costs costs.csv", ["all", "x", "y"], 5.3),
        ("--times 9", ["all", "x", "y", "z"], None),
        ("--distinguish --costs costs.csv", ["all", "x", "y"], 5.3),
        ("--distinguish --contested --times 2 --keep keep.txt", ["x", "y", "z", "idle"], None),
    ],
)
def test_each_question_is_answered_and_verified(run, table, flags, examples, cost):
    result = run(f"{CERTIFY} {flags} -o c.json")
    assert (result.status, result["examples"], result["failed_by_all"]) == (0, examples, 1)
    assert result["cost"] == result["cost_bound"] == cost
    assert result["indistinguishable"] == (["d"] if "contested" in flags else [])
    verdict = run("verify c.json --json")
    assert (verdict["minimum_checked"], verdict["trusts"]) == (True, [])


def test_the_text_says_when_the_answer_is_failed_by_all(run, table):
    assert "every hypothesis fails 1 example" in run(CERTIFY.removesuffix("--json")).text
    assert "says little" not in run(CERTIFY.replace("--json", "--contested")).text


@pytest.mark.parametrize(
    ("costs", "examples", "exact"),
    [
        ([0.1, 0.2, "0.30000000000000001"], [0, 1], "0.3"),
        ([0.1, 0.2, Decimal("0.29999999999999999")], [2], "0.29999999999999999"),
        ([10**30, 10**30, 2 * 10**30 - 1], [2], "1" + "9" * 30),
        ({0: Fraction(1, 3), "1": "1/3", 2: 1, "other": 7}, [0, 1], "2/3"),
        (np.array([0, 0, 1]), [0, 1], "0"),
        ([1, 0, 0], [2], "0"),
    ],
)
def test_costs_are_exact(tmp_path, costs, examples, exact):
    errors = [[1, 0, 1], [0, 1, 1]]
    result = ec.certify(errors, costs=costs, output=tmp_path / "c.json")
    assert (result.examples, result.exact_cost, result.optimal) == (examples, exact, True)
    assert ec.verify(tmp_path / "c.json", errors).minimum_checked


def test_costs_finer_than_a_float_carry_their_proof(tmp_path):
    generator = np.random.default_rng(0)
    errors, costs = generator.random((60, 80)) < 0.1, generator.random(80)
    assert ec.certify(errors, costs=costs, output=tmp_path / "c.json").optimal
    assert "its proof" in ec.verify(tmp_path / "c.json", errors).reason


@pytest.mark.parametrize(
    "content",
    [
        "all,5\nx,0.1\ny,0.2\nz,0.25\n",
        "\ufeffTimes\r\n\r\nTest;Seconds\r\nall;5\r\nx;0,1\r\n\r\ny;0,20\r\nz;0,25\r\nx;0,1\r\n",
        'cost,owner,example\n"5,000.0",a,all\n.1,a,x\n2e-1,b,y\n0.25,b,z\n1,b,unknown\n',
    ],
    ids=["no header", "a spreadsheet's", "more columns"],
)
def test_costs_as_people_save_them(run, table, write, content):
    write("costs.csv", content)
    assert run(f"{CERTIFY} --contested --costs costs.csv")["exact_cost"] == "0.3"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (COSTS.replace("y,0.2\n", ""), "no cost for 1 example: 'y'"),
        (COSTS.replace("0.2\n", "\n"), "no cost for 1 example: 'y'"),
        (COSTS + "x,3\n", "'x' has two different costs"),
        (COSTS.replace("0.1", "-1"), "row 3: the cost of 'x' must be 0 or more"),
        (COSTS.replace("0.1", "nan"), "must be a number"),
        (COSTS.replace("0.1", "1e400"), "more than 40 digits"),
        ('name,cost\nx,"1,250"\n', "thousands or decimals"),
        ("a,b,c\nx,1,2\n", "expected two columns"),
        ("", "empty"),
    ],
)
def test_bad_costs(refusal, table, write, content, cause):
    write("costs.csv", content)
    assert cause in refusal(f"{CERTIFY} --costs costs.csv")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--times 0", "--times must be 1 or more"),
        ("--times 1.5", "whole number"),
        ("--keep costs.csv", "line 1: the source has no example 'name,cost'"),
        ("--keep keep.txt --costs costs.csv", "no cost for 1 example: 'idle'"),
        ("--keep keep.txt --save-examples keep.txt", "input file"),
        ("--save-examples notes.md", "writes a .txt file"),
    ],
)
def test_bad_questions(refusal, table, flags, cause):
    assert cause in refusal(f"{CERTIFY} {flags}")


def test_a_list_of_costs_has_one_for_each_example():
    with pytest.raises(ec.InputError, match="1 cost for 2 examples"):
        ec.certify([[1, 1]], costs=[1])


def test_a_list_of_errors_may_keep_an_example_that_it_does_not_name(run, write):
    write("keep.txt", "smoke\n")
    write("k.csv", "mutant,test\nm,t\n")
    flags = "--model mutant --example test --errors-only --keep keep.txt -o c.json --json"
    assert run(f"certify k.csv {flags}")["examples"] == ["t", "smoke"]
    assert run("verify c.json --json")["minimum_checked"]


def test_an_earlier_certificate_is_kept(run, table):
    run(f"{CERTIFY} --contested -o old.json")
    assert run(f"{CERTIFY} --keep old.json")["examples"] == ["all", "x", "y"]
    assert ec.certify([[1, 0], [1, 1]], keep=ec.certify([[0, 1]])).examples == [0, 1]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"times": 3}, "is not caught 3 times"),
        ({"contested": True}, "'all' is not contested"),
        ({"keep": ["z"]}, "lacks 'z'"),
        ({"failed_by_all": 0}, "every hypothesis fails"),
        ({"cost": 5.2}, "its `cost` is 5.2"),
        ({"exact_cost": "5.2"}, "its `exact_cost`"),
        ({"cost_bound": 1}, "its `cost_bound`"),
        ({"exact_cost_bound": "5.4"}, "contradict"),
        ({"costs": None}, "its `cost`"),
        ({"costs": {"all": "5", "x": "0.1", "y": "0.2"}}, "no cost for 1 example: 'z'"),
        ({"costs": {"all": "5", "x": "0.1", "y": "0.2", "z": "0.1"}}, "its proof does not show"),
        (
            {"costs": {"all": "5", "x": ".1", "y": ".2", "z": "0"}, "proof": None},
            "cheaper examples",
        ),
        ({"witness": ["d"], "method": "disjoint deceivers"}, "a witness proves nothing"),
    ],
)
def test_a_false_answer_is_rejected(run, table, changes, reason):
    run(f"{CERTIFY} --times 2 --costs costs.csv -o c.json")
    edit(**changes)
    verdict = run("verify c.json")
    assert verdict.status == 1 and reason in verdict.text


@pytest.mark.parametrize("limit", [10**6, 1], ids=["by the spec", "by array code"])
def test_hypotheses_that_look_alike_are_named(run, table, monkeypatch, limit):
    monkeypatch.setattr("exactcert.certificates.sample_checking.MOST_ERRORS_TO_TELL_APART", limit)
    run(f"{CERTIFY} --distinguish -o c.json")
    verdict = run("verify c.json --json")
    assert (verdict["valid"], len(verdict["trusts"])) == (True, limit == 1)
    edit(examples=["all", "x", "idle"])
    assert "its examples do not tell" in run("verify c.json").text


def test_many_hypotheses_are_told_apart_without_their_pairs(tmp_path):
    every_code = (np.arange(1, 2**14)[:, None] >> np.arange(14)) % 2
    errors = np.hstack([every_code, every_code[:, :4] & every_code[:, 4:8]])
    result = ec.certify(errors, distinguish=True, output=tmp_path / "c.json")
    assert (result.examples, result.optimal) == (list(range(14)), True)
    assert "too few outcomes" in ec.verify(tmp_path / "c.json", errors).reason


def test_a_few_models_are_told_apart_by_the_fewest_of_many_examples():
    errors = np.random.default_rng(0).random((14, 2000)) < 0.3
    result = ec.certify(errors, distinguish=True)
    outcomes = errors[:, result.examples]
    assert (result.size, result.optimal) == (4, True) and outcomes.any(axis=1).all()
    assert all((one != other).any() for one, other in combinations(outcomes, 2))


@pytest.mark.parametrize("flags", ["--times 2", "--costs costs.csv", "--distinguish"])
def test_a_time_limit_gives_a_valid_answer_and_honest_bounds(run, write, flags):
    write("s.hgr", hypergraph(243, shuffled(243, seed=0)))
    write("costs.csv", "".join(f"{point},{100 + point % 3}\n" for point in range(1, 244)))
    result = run(f"certify s.hgr {flags} --time-limit 0 --json -o c.json")
    assert (result.status, result["method"]) == (3, "stopped early")
    assert result["lower_bound"] < result["size"]
    assert run("verify c.json").status == 0


def test_classes_take_every_question(run, refusal, write):
    write("keep.txt", "111\n")
    write("costs.csv", "".join(f"{x:03b},{x + 1}\n" for x in range(8)))
    for budget, flags in (("", "--times 2 --distinguish --contested"), ("--gates 3", "")):
        asked = f"--keep keep.txt --costs costs.csv {budget} {flags}"
        result = run(f"certify tc0:3 --target or:3 {asked} -o c.json --json")
        assert result["optimal"] and "111" in result["examples"]
        assert run("verify c.json --json")["minimum_checked"]
    message = refusal("certify tc0:3 --target or:3 --gates 3 --times 2")
    assert "--times needs every hypothesis" in message


def test_the_report_shows_the_answers(run, table):
    run(f"{CERTIFY} --distinguish --costs costs.csv --report r.html")
    page = Path("r.html").read_text()
    assert "cost 5.3 and size 3" in page and "What each hypothesis fails" in page
