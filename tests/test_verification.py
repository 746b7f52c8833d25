import json
import shutil

import polars as pl
import pytest

import exactcert as ec
from benchmarks.steiner import shuffled, steiner_triples
from exactcert.impl.classes.orbits import ThresholdOrbits
from tests.support import ROOT, hypergraph

AS_WIDE = {"example": "sum", "ones": "correct"}
TRIANGLE = [[0, 1], [1, 2], [0, 2]]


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
        ({"method": "solver"}, "its method"),
        ({"scope": "every adder"}, "its scope"),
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
    monkeypatch.setattr("exactcert.certificates.sample_checking.MOST_ERRORS_FOR_THE_SPEC", 2)
    errors, path = [[0, 0, 0], [1, 1, 0], [0, 0, 1]], tmp_path / "c.json"
    ec.certify(errors, output=path)
    verdict = ec.verify(path, errors)
    assert verdict.valid and "array code" in verdict.trusts[0]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"examples": [0, 1]}))
    assert "hypothesis 2 is wrong" in ec.verify(path, errors).reason


def test_a_verification_is_true_only_if_it_is_valid(saved):
    assert ec.verify(saved)
    assert str(ec.verify(saved)).startswith("Valid for 6 hypotheses on 12 examples;\n")
    edit(saved, size=2)
    assert not ec.verify(saved)


def test_a_certificate_of_the_second_format_version_opens():
    result = ec.verify(ROOT / "tests/stored/certificate-2.json")
    assert (result.valid, result.minimum_checked, result.trusts) == (True, True, [])
    assert "its proof" in result.reason


@pytest.mark.parametrize(
    ("witness", "reason"), [(["nobody"], "'nobody' is no hypothesis"), (None, "fewer examples")]
)
def test_a_bound_short_of_the_size_is_checked_too(saved, witness, reason):
    everything = list(ec.read_source(saved.with_name("adders.csv"), **AS_WIDE).examples)
    edit(saved, examples=everything, size=12, lower_bound=11, optimal=False, witness=witness)
    assert reason in ec.verify(saved).reason
    edit(saved, lower_bound=3, witness=None, method="stopped early")
    verdict = ec.verify(saved)
    assert (verdict.valid, verdict.minimum_checked, verdict.trusts) == (True, False, [])


def test_a_shuffled_steiner_system_carries_its_proof(run, write, tmp_path):
    run("certify -o c.json", write("s.hgr", hypergraph(27, shuffled(27, seed=5))))
    result = run("verify c.json --json")
    assert (result["valid"], result["minimum_checked"], result["trusts"]) == (True, True, [])

    edit(tmp_path / "c.json", proof=None)
    result = run("verify c.json --json")
    assert (result["valid"], result["minimum_checked"]) == (True, False)
    assert result["trusts"] == ["the lower bound of 18, which comes without a proof"]
    edit(tmp_path / "c.json", examples=list(range(1, 28)), size=27, lower_bound=26, optimal=False)
    assert "fewer examples suffice" in run("verify c.json").text


@pytest.mark.parametrize(
    "weights",
    [[[1, 1], [2, 1]], [[1, 1], [2, 1], [5, 1]], [[1, 1], [4, 1]], [[1, 1], [1, 1]], []],
    ids=["too few", "a stranger", "a tolerated one", "one twice", "nobody"],
)
def test_a_false_proof_is_rejected(run, write, tmp_path, weights):
    run("certify --mistakes 1 -o c.json", write("s.hgr", hypergraph(4, [*TRIANGLE, [3]])))
    assert run("verify c.json").status == 0
    edit(tmp_path / "c.json", proof={"weights": weights})
    assert "its proof does not show" in run("verify c.json").text


@pytest.mark.parametrize("limit", ["MOST_LEAVES", "MOST_DEPTH", "MOST_ERRORS_NAMED"])
def test_a_proof_past_a_limit_is_left_out(run, write, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"exactcert.impl.certificates.lower_bounds.{limit}", 1)
    run("certify -o c.json", write("s.hgr", hypergraph(9, steiner_triples(9))))
    assert json.loads((tmp_path / "c.json").read_text())["proof"] is None
    assert "every smaller set of examples was tried" in run("verify c.json").text


def test_no_proof_is_sought_when_nothing_is_saved(write, monkeypatch):
    monkeypatch.setattr("exactcert.certificates.proofs.find_proof", None)
    assert ec.certify(write("s.hgr", hypergraph(3, TRIANGLE))).size == 2


@pytest.mark.parametrize(("n", "is_caught"), [(5, True), (6, False)])
def test_a_fault_in_the_fast_listing_is_caught_or_named(tmp_path, monkeypatch, n, is_caught):
    def those_that_reject_zero(*arguments):
        tables = members(*arguments)
        return tables[tables[:, 0] % 2 == 0]

    members = ThresholdOrbits.members
    monkeypatch.setattr(ThresholdOrbits, "members", those_that_reject_zero)
    source = ec.read_source(f"tc0:{n}", target=f"or:{n}")
    assert ec.certify(source, output=tmp_path / "c.json").size == n
    verdict = ec.verify(tmp_path / "c.json")
    assert ("yet passes" in verdict.reason) == is_caught
    assert verdict.trusts[:1] == ([] if is_caught else ["the fast listing of tc0:6"])


@pytest.mark.parametrize(
    ("scope", "is_valid"),
    [
        ("OR in tc0:3", True),
        ("and:3 in tc0:3", False),
        ("table:00000001 in tc0:3", False),
        ("or:3 in ltf:3", False),
        ("or:4 in tc0:3", False),
        ("nor:3 in tc0:3", False),
    ],
)
def test_the_scope_of_a_class_is_checked(run, tmp_path, scope, is_valid):
    run("certify tc0:3 --target or:3 -o c.json")
    edit(tmp_path / "c.json", scope=scope)
    assert run("verify c.json --json")["valid"] == is_valid


def test_a_target_that_the_spec_cannot_evaluate_is_named(run, monkeypatch):
    run("convert or:3 f.blif")
    run("certify tc0:3 --target f.blif -o c.json")
    assert run("verify c.json --json")["trusts"] == []
    monkeypatch.setattr("exactcert.sources.classes.common.MOST_WIRES_FOR_THE_SPEC", 1)
    assert "not re-checked: the fast evaluation of the target." in run("verify c.json").text


def test_a_saved_target_is_never_run(run, refusal, tmp_path):
    run("certify tc0:2 --target or:2 -o c.json")
    source = json.loads((tmp_path / "c.json").read_text())["source"]
    edit(tmp_path / "c.json", source=source | {"options": {"target": "m.py:f"}})
    assert "neither a truth table nor a file" in refusal("verify c.json")


def test_a_source_whose_name_is_not_text(run, write):
    for name in ("caf\udce9 100%25.csv", "caf\udce9.parquet"):
        path = write(name, "e,a\nx,1\n")
        if name.endswith("parquet"):
            with path.open("wb") as file:
                pl.DataFrame({"e": ["x"], "a": [1]}).write_parquet(file)
        assert run("certify --example e --ones wrong -o c.json --json", name)["examples"] == ["x"]
        assert run("verify c.json").status == 0


def test_a_stored_answer_to_other_questions_opens():
    result = ec.verify(ROOT / "tests/stored/certificate-2-questions.json")
    assert (result.valid, result.minimum_checked, result.trusts) == (True, True, [])


def test_a_linked_source_keeps_its_own_name(run, write, tmp_path):
    (tmp_path / "s.hgr").symlink_to(write("blob", hypergraph(3, TRIANGLE)))
    run("certify s.hgr -o c.json")
    assert run("verify c.json").status == 0
