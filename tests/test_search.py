import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import exactcert as ec
from tests.support import MODELS, MODULAR, parity


def total(x):
    return x.sum(axis=1)


class Counted:
    def __init__(self, function):
        self.function, self.rows = function, []

    def __call__(self, x):
        self.rows += x.tolist()
        return self.function(x)


def saturating(x):
    return np.minimum(total(x), 169)


def test_an_error_at_the_ends_is_found_and_shrunk():
    model = Counted(saturating)
    result = ec.audit(model, total, domain=ec.ranges(*[10] * 20), search=1000)
    [mismatch] = result.mismatches
    assert (result.verdict, result.method, result.errors) == ("inexact", "search", None)
    assert (sum(mismatch.input), mismatch.got, mismatch.expected) == (170, 169, 170)
    assert result.first_error_after < result.checked == len(model.rows) < 1000
    assert result.counterexamples == [mismatch.input]


@pytest.mark.parametrize("budget", [1, 2, 3, 5, 6, 17, 500])
def test_with_no_error_the_whole_budget_is_spent_and_nothing_is_claimed(budget):
    model = Counted(parity)
    result = ec.audit(model, "parity:200", search=budget)
    assert (result.verdict, result.error_rate_bound, result.errors) == ("undecided", None, None)
    assert (result.checked, len(model.rows), result.exit_status) == (budget, budget, 3)


def test_a_search_ends_when_it_has_tried_everything():
    result = ec.audit("parity:6", "parity:6", search="1e30")
    assert (result.verdict, result.checked) == ("undecided", 64)


def test_the_margin_leads_to_an_error_that_labels_hide():
    secret = np.random.default_rng(0).integers(2, size=40)

    def scores(x):
        return (x != secret).sum(axis=1) - 0.5

    def ones(x):
        return np.ones(len(x), dtype=int)

    options = {"domain": "bits:40", "search": 3000}
    guided = ec.audit(scores, ones, threshold=0, **options)
    assert guided.counterexamples == ["".join(map(str, secret))]
    assert guided.decided == ["model"]
    assert ec.audit(lambda x: scores(x) > 0, ones, **options).verdict == "undecided"


def test_a_search_favours_the_few_inputs_that_a_verifier_accepts():
    def are_equal(x):
        return (x[:, :8] == x[:, 13:]).all(axis=1)

    model = Counted(lambda x: np.where(are_equal(x), 1, -1) * (9 + total(x) % 3))
    ec.audit(model, are_equal, domain="bits:21", threshold=0, search=3000)
    assert are_equal(np.array(model.rows)).mean() > 8 / 256


def test_a_tolerance_gives_a_margin_too():
    def bump(x):
        return 1 / (1 + np.abs(x - [31_415, 27_182]).sum(axis=1) / 100)

    def flat(x):
        return np.zeros(len(x))

    result = ec.audit(bump, flat, domain="100000x100000", atol=0.5, search=5000)
    [mismatch] = result.mismatches
    assert mismatch.got > 0.5 == pytest.approx(mismatch.got, abs=0.01)


def test_one_seed_gives_one_search():
    def asked(seed):
        model = Counted(parity)
        ec.audit(model, "parity:64", search=200, seed=seed)
        return model.rows

    assert asked(1) == asked(1) != asked(2)
    with pytest.raises(ec.InputError, match="`seed`"):
        asked(-1)


def test_an_error_of_the_batch_is_not_reported():
    def leaky(x):
        return parity(x) ^ (np.arange(len(x)) == 2)

    result = ec.audit(leaky, "parity:30", search=100)
    assert (result.verdict, result.run_alone, result.checked) == ("undecided", ["model"], 100)


def test_an_error_that_batches_hide_is_found():
    def scores(x):
        is_exposed = (len(x) == 1) & (total(x) == 19)
        return (2.0 * parity(x) - 1) * (1 + len(x)) * np.where(is_exposed, -1, 1)

    result = ec.audit(scores, "parity:20", threshold=0, search=2000)
    assert (result.counterexamples[0].count("1"), result.run_alone) == (19, ["model"])


def test_scores_that_are_0_at_the_ends_are_not_taken_for_labels():
    def scores(x):
        return (x[:, 0] - x[:, 1]) / 7

    result = ec.audit(scores, scores, domain="50x50", threshold=0, search=200)
    assert (result.verdict, result.decided) == ("undecided", ["model", "target"])


def test_a_model_that_changes_its_input_changes_no_counterexample():
    def spoiling(x):
        wrong = x[:, 0] >= 7
        x[:] = 0
        return wrong

    result = ec.audit(spoiling, lambda x: 0 * total(x), domain="10x10x10", search=200)
    assert result.counterexamples == [[7, 0, 0]]


def test_given_rows_are_never_left():
    rows = np.random.default_rng(0).normal(size=(20_000, 3))
    secret = rows[np.abs(rows - 0.7).sum(axis=1).argmin()]
    model = Counted(lambda x: np.abs(x - secret).sum(axis=1) - 1e-9)
    result = ec.audit(model, np.ones(len(rows), dtype=int), domain=rows, threshold=0, search=1000)
    assert result.counterexamples == [secret.tolist()]
    assert set(map(tuple, model.rows)) <= set(map(tuple, rows.tolist()))


@pytest.mark.parametrize("kind", ["texts", "named", "images"])
def test_a_dataset_is_searched_by_row(kind, tmp_path):
    numbers = np.arange(300)
    data, model = {
        "texts": ([f"{n}" for n in numbers], lambda texts: list(map(int, texts))),
        "named": ({"a": numbers, "b": -numbers}, lambda a, b: a),
        "images": (numbers.reshape(-1, 1, 1), lambda x: x[:, 0, 0]),
    }[kind]
    labels = np.where(numbers == 123, 0, numbers)
    saved = tmp_path / ("wrong.npz" if kind == "named" else "wrong.npy")
    result = ec.audit(model, labels, domain=data, search=400, save_errors=saved)
    assert (result.counterexamples, result.mismatches[0].got) == ([123], 123)
    assert ec.audit(model, [0], domain=saved).errors == 1


def test_labels_on_a_grid_and_the_papers_test_set():
    labels = np.zeros(40 * 50, dtype=int)
    labels[1234] = 1
    found = ec.audit(lambda x: 0 * total(x), labels, domain="40x50", search=2100)
    assert found.counterexamples == [[24, 34]]
    stored = Path(__file__).parent / "stored/recogniser-1.safetensors"
    whole = ec.audit(stored, "addition:3", domain="held-out")
    found = ec.audit(stored, "addition:3", domain="held-out", search=500)
    assert (found.verdict, found.least_margin >= whole.least_margin - 1e-4) == ("inexact", True)


def test_a_circuits_error_names_its_ports():
    result = ec.audit("majority:5000", "or:5000", search=100)
    assert (result.counterexamples[0].count("1"), result.mismatches[0].ports) == (1, [0])


def test_the_command_saves_and_reports_its_error(run, write):
    write("m.py", MODELS)
    found = run(f"audit m.py:carry_bug {MODULAR} --search 2e4 --save-errors e.npy --report r.html")
    assert (found.status, found["counterexamples"], found["errors_saved"]) == (1, [[100, 110]], 1)
    assert np.load("e.npy").tolist() == [[100, 110]]
    assert "100,110" in Path("r.html").read_text()
    clean = run(f"audit m.py:target {MODULAR} --search 50 --save-errors e.npy --report r.html")
    assert (clean.status, clean["errors_saved"], len(np.load("e.npy"))) == (3, None, 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--search 0", "at least 1"),
        ("--search 9 -o kept", "--save-errors"),
        ("--search 9 --scheduler nowhere", "no --scheduler"),
        ("--search 9 --samples 9", "not both"),
    ],
)
def test_what_does_not_go_with_a_search_is_refused(refusal, flags, cause):
    assert cause in refusal(f"audit or:9 --target and:9 {flags}")
    assert not list(Path().iterdir())


def test_the_refusal_of_a_huge_domain_suggests_it(refusal, write):
    write("m.py", MODELS)
    assert "--search" in refusal("audit m.py:target --target m.py:target --domain bits:80")


def test_a_time_limit_cuts_off_a_call_and_keeps_the_error():
    def hangs_on_simple_inputs(x):
        time.sleep(3 * (len(x) == 1 and not x.any()))
        return saturating(x)

    started = time.monotonic()
    domain = ec.ranges(*[10] * 20)
    result = ec.audit(hangs_on_simple_inputs, total, domain=domain, search=999, time_limit=1)
    assert time.monotonic() - started < 2.5
    assert result.mismatches[0].got == 169
    assert ec.audit(parity, "parity:50", search=999, time_limit=0).checked == 0


def test_ctrl_c_ends_a_search_with_what_it_has():
    def interrupting(x):
        if len(model.rows) > 100 and not sent:
            sent.append(os.kill(os.getpid(), signal.SIGINT))
        return parity(x)

    model, sent = Counted(interrupting), []
    result = ec.audit(model, "parity:50", search="1e12")
    assert (result.verdict, result.checked) == ("undecided", len(model.rows))
