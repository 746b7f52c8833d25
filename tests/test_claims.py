import inspect
import subprocess
import sys

import pytest
from typeguard import TypeCheckError

import exactcert as ec
from benchmarks import reach
from exactcert.claims import kernels, running
from exactcert.impl.certificates import integer_programs
from exactcert.impl.circuits import plan
from exactcert.impl.circuits.counting import ModelCount
from exactcert.properties.ledger import checks_by_claim
from exactcert.spec.certificates import definitions as certificates
from exactcert.spec.recogniser import addition
from exactcert.spec.types.claims import Check
from tests.support import ROOT

# Loaded before any test breaks a function, which a check would otherwise keep as its default.
LEDGER = checks_by_claim()


def test_check_passes_leaves_no_files_and_runs_the_fast_code(tmp_path):
    measured = reach.measure(tmp_path)
    for claim in measured.claims:
        assert claim["status"] == ("skipped" if claim["evidence"] == ["imported"] else "passed"), (
            claim
        )
    assert not list(tmp_path.iterdir())
    assert measured.share >= reach.TARGET, "\n".join(measured.lines())


def test_three_faults_at_once_each_fail_a_claim(monkeypatch):
    def no_errors(question, *_):
        yield ModelCount("structure", [0] * len(question.roots), [])

    def places_wrong_from_the_fourth(bits):
        return sum(bit * min(2**place, 7) for place, bit in enumerate(reversed(bits)))

    monkeypatch.setattr(integer_programs, "DUAL_TOLERANCE", -0.5)  # HiGHS's bound is one too high.
    monkeypatch.setattr(plan, "findings", no_errors)
    monkeypatch.setattr(addition, "number", places_wrong_from_the_fourth)
    ledger = ec.check(
        "fast-branch-and-cut", "fast-wide-counting", "addition-circuit", "halving-bound"
    )
    failed = {claim.id for claim in ledger.claims if claim.status == "failed"}
    assert failed == {"fast-branch-and-cut", "fast-wide-counting", "addition-circuit"}
    assert not ledger
    assert str(ledger).endswith("1 passed, 3 failed, 0 skipped")


def test_a_broken_variant_replaces_the_spec_or_the_fast_code():
    adapted = {place.keyword for place in kernels.PLACES.values()}
    bodies = {
        check.run.args[0]: check
        for checks in LEDGER.values()
        for check in checks
        if check.parts and hasattr(check.run, "args")
    }
    assert len(bodies) > 80
    strays = [
        (check.claim, part)
        for body, check in bodies.items()
        for replacements in check.broken.values()
        for part in replacements.keys() - adapted
        if not is_ours(inspect.signature(body).parameters[part].default)
    ]
    assert strays == []


def is_ours(part):
    home = getattr(part, "__module__", "")
    return home.startswith("exactcert.") and home.split(".")[1] not in ("properties", "claims")


def test_a_ledger_is_true_when_the_command_would_exit_0(run, monkeypatch):
    passed = ec.check("halving-bound", evidence="sampled")
    assert passed
    assert f"{passed}\n" == run("check halving-bound --evidence sampled").text
    assert ec.list_claims("halving-bound")

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(running.Job, "_run_check", interrupted)
    stopped = ec.check("halving-bound")
    assert (bool(stopped), stopped.exit_status) == (False, 3)
    assert "1 not run" in str(stopped)


LEMMA = """
from exactcert.claims import exhaustive
from exactcert.spec.types.claims import Check

@exhaustive("whole", "Theorem 1", lambda: [1])
def whole(n):
    "The whole | theorem."
    assert n

step = Check("whole", None, "A step.", "lemma", lambda *_: None, {}, trusts=("induction",))
"""


def test_a_lemma_is_shown_with_its_own_statement(run, refusal, write):
    write("c.py", LEMMA)
    assert run("check --claims c.py --markdown").text.splitlines()[-2:] == [
        r"| `whole` | Theorem 1 | exhaustive | The whole \| theorem. |",
        "| `whole` | Theorem 1 | lemma | *One step only:* A step. *Trusts:* induction. |",
    ]
    [claim] = run("check --claims c.py --evidence lemma --json")["claims"]
    assert claim["evidence"] == ["lemma"]
    assert claim["checks"] == [
        {"evidence": "lemma", "statement": "A step.", "trusts": ["induction"], "status": "passed"}
    ]
    assert "kind 'proved'" in refusal("check --claims c.py --evidence proved")
    with pytest.raises(ec.InputError, match="`evidence` is one of"):
        ec.check(evidence="proven")


EXAMPLE = (ROOT / "examples/my_claims.py").read_text()


def test_a_users_claims_pass_and_fail_as_ours_do(run, write):
    write("c.py", EXAMPLE + "print('hello')\n")
    [claim] = run("check --claims c.py --json")["claims"]
    assert (claim["id"], claim["status"]) == ("unit-weight-override", "passed")
    write("c.py", EXAMPLE.replace("1 if label else -1", "1 if label else 0"))
    result = run("check --claims c.py --json")
    [claim] = result["claims"]
    assert result.status == 1
    assert "Circuit(" in claim["counterexample"]
    assert run(claim["replay"].removeprefix("exactcert ")).status == 1


def claim_file(body="assert f(n)", cases="lambda: [1]", broken="{}", statement='"It holds."'):
    return f"""
import sys
from exactcert.claims import exhaustive

@exhaustive("mine", "Here", {cases}, {broken})
def mine(n, f=abs):
    {statement}
    {body}
"""


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"broken": "{'same': {'f': abs}}"}, "'same' passes the check too"),
        ({"broken": "{'crash': {'f': None}}"}, "it crashes: TypeError"),
        ({"cases": "list"}, "the list of cases is empty"),
        ({"cases": "lambda: 1 / 0"}, "ZeroDivisionError"),
        ({"body": "return n == 2"}, "must assert"),
        ({"body": "sys.exit(0)"}, "SystemExit"),
    ],
)
def test_a_check_that_shows_nothing_does_not_pass(run, write, changes, reason):
    result = run("check --claims", write("c.py", claim_file(**changes)))
    assert result.status == 1
    assert reason in result.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "declares no claim"),
        ("def (", "SyntaxError"),
        (claim_file(statement="pass"), "needs a docstring"),
        (claim_file(cases="[1]"), "a function that lists them"),
        (claim_file(broken="{'typo': {'g': abs}}"), "it has f"),
    ],
)
def test_a_bad_file_of_claims_is_refused(refusal, write, text, cause):
    assert cause in refusal("check --claims", write("c.py", text))


LAST_ITEM_IS_WRONG = """
from exactcert.claims import exhaustive
from exactcert.spec.certificates.blocks import in_block

@exhaustive("typed", "Here", lambda: [1, 1, 1, 1, 1.0])
def typed(last):
    "It would hold, but for the types."
    assert in_block((0, 1, last), (0, None, 1))
"""


def test_typeguard_sees_every_item_although_the_spec_was_loaded_first(write, tmp_path):
    write("c.py", LAST_ITEM_IS_WRONG)
    script = """
from exactcert.spec.certificates.blocks import in_block
import exactcert as ec
print(ec.check(claims="c.py"))
assert in_block((0, 1, 1.0), (0, None, 1)), "afterwards the spec is as it was"
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "the argument x of in_block: item 2 of tuple is not an instance of int" in done.stdout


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


def test_the_spec_runs_under_typeguard_in_these_tests():
    with pytest.raises(TypeCheckError):
        certificates.mistakes_allowed(0.5, 4)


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
    def passed(kernels, *claims):
        result = run("check --json --impl", kernels, *claims)
        assert result.status == 0
        return {claim["id"] for claim in result["claims"] if claim["status"] != "skipped"}

    write("k2.py", KERNEL)
    assert passed(
        write("k.py", "def truncate(*given):\n    return __import__('k2').truncate(*given)")
    ) == {"fast-truncate", "fast-truncate-wide"}
    of_the_other_kernels = {
        "fast-circuits",
        "fast-attention",
        "fast-certificates",
        "fast-survivors",
    }
    assert passed("exactcert", *of_the_other_kernels) == of_the_other_kernels
    assert "none of the kernels" in refusal("check --impl", write("empty.py", ""))
