from dataclasses import replace

import numpy as np
import pytest
from hypothesis import find, settings
from typeguard import TypeCheckError

import exactcert as ec
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.certificates.search import minimum_cover
from exactcert.properties import strategies
from exactcert.properties.ledger import checks_by_claim
from exactcert.properties.transformers.attention import labels
from exactcert.spec.certificates import definitions as certificates
from exactcert.spec.types.claims import Check
from tests.support import ROOT


def test_check_runs_every_claim_and_leaves_no_files(run, tmp_path):
    result = run("check --json")
    assert result.status == 0
    assert all(
        c["status"] == ("skipped" if c["evidence"] == ["imported"] else "passed")
        for c in result["claims"]
    )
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


def states(model):
    return ec.trace(model, strategies.token_rows(model)).states


def has_a_tie(model):
    return not np.array_equal(*(states(replace(model, attention=a)) for a in ("average", "unique")))


def saturates(model):
    is_largest = abs(states(model)) == model.format.largest
    return (is_largest[-1] & ~is_largest[0]).any()


HARD_CASES = {
    "a tie in attention": (strategies.transformers(), has_a_tie),
    "saturation": (strategies.transformers(), saturates),
    "a Transformer with both labels": (
        strategies.transformers(),
        lambda m: len(set(labels(m))) == 2,
    ),
    "a weight past 64 bits": (
        strategies.circuits("tc0"),
        lambda c: max(c.gates[-1].weights, default=0) >= 2**64,
    ),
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


def test_every_numbered_result_of_the_paper_has_a_claim():
    numbered = {
        "Theorem": "4.1 4.2 B.1 B.2 B.3 C.1 C.2",
        "Proposition": "4.1 4.2 A.1 B.1 B.2 B.3 B.4 B.5 B.6 C.1 C.2",
        "Lemma": "A.1 B.1 B.2",
        "Corollary": "B.1 C.1 C.2",
        "Remark": "B.1 C.1 C.2",
    }
    wanted = {
        f"{kind} {number}" for kind, numbers in numbered.items() for number in numbers.split()
    }
    assert wanted <= {claim.source for claim in ec.list_claims().claims}


def test_a_check_with_no_claim_is_an_error(monkeypatch):
    stray = Check("no-such-claim", None, "", "lemma", None, {})
    monkeypatch.setattr("exactcert.claims.kernels.stray", stray, raising=False)
    with pytest.raises(ec.InputError, match="no-such-claim"):
        checks_by_claim.__wrapped__()


KERNEL = (ROOT / "examples/my_kernels.py").read_text()
SLIPS = {
    "through float32": ("fmt.largest)\n", "fmt.largest).astype(np.float32)\n"),
    "ties away": ("else np.rint", "else lambda x: np.copysign(np.floor(abs(x) + 0.5), x)"),
    "flushes": ("* spacing", "* spacing * (abs(values) >= 2.0**fmt.least_exponent)"),
    "no saturation": ("np.clip(values, -fmt.largest, fmt.largest)", "np.asarray(values)"),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("slip", SLIPS)
def test_a_wrong_kernel_is_caught_whatever_the_seed(run, write, slip):
    assert SLIPS[slip][0] in KERNEL
    write("k.py", KERNEL.replace(*SLIPS[slip]))
    result = run("check --impl k.py --seed 7 --json")
    [claim] = [claim for claim in result["claims"] if claim["id"] == "fast-truncate"]
    assert (result.status, claim["evidence"]) == (1, ["exhaustive"])
    assert "and should be" in claim["counterexample"]
    assert run(claim["replay"].removeprefix("exactcert ")).status == 1


def test_correct_kernels_pass_and_the_rest_is_skipped(run, refusal, write):
    def passed(kernels):
        result = run("check --json --impl", kernels)
        assert result.status == 0
        return {claim["id"] for claim in result["claims"] if claim["status"] != "skipped"}

    write("k2.py", KERNEL)
    assert passed(
        write("k.py", "def truncate(*given):\n    return __import__('k2').truncate(*given)")
    ) == {"fast-truncate", "fast-truncate-wide"}
    assert passed("exactcert") > {
        "fast-circuits",
        "fast-attention",
        "fast-certificates",
        "fast-survivors",
    }
    assert "none of the kernels" in refusal("check --impl", write("empty.py", ""))
