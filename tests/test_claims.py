import pytest
from hypothesis import find, settings
from typeguard import TypeCheckError

from exactcert.impl.certificates import minimum_cover
from exactcert.impl.error_sets import from_lists
from exactcert.properties import strategies
from exactcert.spec import certificates
from tests.support import ROOT


def test_check_runs_every_claim_and_leaves_no_files(run, tmp_path):
    result = run("check --json")
    assert result.status == 0
    assert {claim["status"] for claim in result["claims"]} == {"passed"}
    assert not list(tmp_path.iterdir())


def test_claims_are_chosen_by_id_or_source(run, refusal):
    listed = run("check --list --json halving-bound", "proposition 4.1")["claims"]
    assert {(c["source"], c["status"]) for c in listed} == {
        ("Lemma A.1", "not-run"),
        ("Proposition 4.1", "not-run"),
    }
    assert "did you mean 'halving-bound'" in refusal("check halving-bond")


def test_a_failure_is_shrunk_and_can_be_replayed(run, refusal, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(certificates, "cert", lambda *_: 0)
        result = run("check disjoint-deceivers --json")
        [claim] = result["claims"]
        assert result.status == 1
        assert claim["counterexample"] == "Problem(target={0: 'a'}, hypotheses=[{0: 'c'}])"
        replay = claim["replay"].removeprefix("exactcert ")
        again = run(replay)
        assert again.status == 1
        assert claim["counterexample"] in again.text
    assert run(replay).status == 0
    assert "does not encode" in refusal("check disjoint-deceivers --replay ???")


def test_the_table_in_the_docs_is_current(run):
    assert run("check --markdown").text == (ROOT / "docs/claims.md").read_text(), "run `make docs`"


def test_the_spec_runs_under_typeguard():
    with pytest.raises(TypeCheckError):
        certificates.mistakes_allowed(0.5, 4)


def has_no_witness(problem):
    return minimum_cover(from_lists(problem.error_sets, len(problem.target))).witness is None


HARD_CASES = {
    "a cover that needs the solver": (strategies.problems(8, 20), has_no_witness),
    "t = n": (strategies.triggers(4), lambda trigger: None not in trigger),
    "a huge population": (strategies.urns(), lambda urn: urn[0] > 2**150 and min(urn) > 20),
    "a sample that only just can miss": (strategies.urns(), lambda u: 99 < u[0] == u[1] + u[2]),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_the_generators_reach(case):
    cases, is_hard = HARD_CASES[case]
    search = settings(max_examples=100, database=None, derandomize=True, phases=["generate"])
    assert is_hard(find(cases, is_hard, settings=search))
