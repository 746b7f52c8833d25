import json
import shutil

import pytest

import exactcert as ec
from benchmarks.steiner import steiner_triples
from tests.support import ROOT, hypergraph


@pytest.fixture
def saved(run, tmp_path):
    shutil.copy(ROOT / "examples/adders.csv", tmp_path)
    run("certify adders.csv --example sum --ones correct -o c.json")
    return tmp_path / "c.json"


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_certificate_of_the_first_format_version_still_opens():
    result = ec.verify(ROOT / "tests/stored/certificate-1.json")
    assert (result.valid, result.minimum_checked) == (True, True)


def test_a_changed_source_is_noticed_and_a_resaved_one_is_not(run, saved):
    table = saved.with_name("adders.csv")
    table.write_text(table.read_text().replace(",", ";"), newline="\r\n")
    assert run("verify c.json").status == 0
    table.write_text(table.read_text().replace("99+1;0;0;1", "99+1;0;0;0"))
    result = run("verify c.json --json")
    assert (result.status, result["valid"]) == (1, False)
    assert "changed" in result["reason"]


def test_files_can_move(run, refusal, saved, tmp_path):
    (tmp_path / "moved").mkdir()
    saved.rename("moved/c.json")
    assert "--source" in refusal("verify moved/c.json")
    assert run("verify moved/c.json --source adders.csv").status == 0
    shutil.move("adders.csv", "moved")
    assert run("verify moved/c.json").status == 0


FOUR = {"examples": ["99+1", "0+0", "88+88", "5+5"], "size": 4, "lower_bound": 4}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"examples": ["99+1", "0+0", "5+5"]}, "'int8' is wrong, yet passes"),
        ({"examples": ["99+1", "0+0", "1+1"]}, "no example '1+1'"),
        ({"size": 2}, "it lists 3"),
        ({"lower_bound": 2}, "contradict"),
        ({"witness": ["small", "no-carry", "pruned"]}, "not a family"),
        ({"witness": ["pruned"] * 3}, "not a family"),
        ({"indistinguishable": []}, "indistinguishable"),
        ({"epsilon": "1/2"}, "does not allow 0"),
        (FOUR, "not a family"),
        (FOUR | {"witness": None}, "fewer examples suffice"),
    ],
)
def test_a_false_certificate_is_rejected(run, saved, changes, reason):
    edit(saved, **changes)
    result = run("verify c.json")
    assert result.status == 1
    assert reason in result.text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 3}, "version 3"),
        ({"format": "x"}, "not an exactcert"),
        ({"size": "3"}, "at size"),
    ],
)
def test_a_malformed_certificate_is_refused(refusal, saved, changes, cause):
    edit(saved, **changes)
    assert cause in refusal("verify c.json")


@pytest.mark.parametrize("content", ['{"format": ', "[" * 100_000], ids=["cut", "deep"])
def test_broken_json_is_refused(refusal, write, content):
    assert "invalid JSON" in refusal("verify", write("c.json", content))


def test_an_array_is_passed_again(tmp_path):
    ec.certify([[0, 1], [1, 1]], epsilon="1/2", output=tmp_path / "c.json")
    assert ec.verify(tmp_path / "c.json", [[0, 1], [1, 1]]).valid
    assert not ec.verify(tmp_path / "c.json", [[1, 0], [1, 1]]).valid


def test_a_source_too_large_for_the_spec_is_still_checked_and_says_how(tmp_path, monkeypatch):
    monkeypatch.setattr("exactcert.certificates.verification.MOST_ERRORS_FOR_THE_SPEC", 2)
    errors, path = [[0, 0, 0], [1, 1, 0], [0, 0, 1]], tmp_path / "c.json"
    ec.certify(errors, output=path)
    verdict = ec.verify(path, errors)
    assert verdict.valid and "array code" in verdict.trusts[0]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"examples": [0, 1]}))
    assert "hypothesis 2 is wrong" in ec.verify(path, errors).reason
