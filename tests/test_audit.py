"""What an audit may say, on a whole domain and on a sample."""

import numpy as np
import pytest

import exactcert as ec
from tests.support import MODELS, MODULAR, parity


def test_one_wrong_input_of_sixteen_million():
    needle = np.array(list(map(int, "101100111000111100001011")))

    def model(x):
        return x[:, 0] ^ (x @ (1 << np.arange(24)) == needle @ (1 << np.arange(24)))

    result = ec.audit(model, lambda x: x[:, 0], domain=ec.bits(24))
    assert (result.errors, result.counterexamples) == (1, ["101100111000111100001011"])
    assert (result.false_accepts, result.false_rejects) == (0, 1)


def test_classes_on_a_product_of_ranges(run, write):
    write("m.py", MODELS)
    for model in ("m.py:carry_bug", "m:carry_bug", "m.py:scores --argmax"):
        result = run(f"audit {model} {MODULAR}")
        assert (result.status, result["false_accepts"]) == (1, None)
        assert result["counterexamples"] == [[100, 110], [100, 111], [100, 112]]
    assert (result["least_margin"], result["dtype"]) == (3, "float32")
    assert run("eval m.py:carry_bug 100,110 3,9").text == "0\n12\n"


def test_an_error_that_does_not_repeat_is_set_apart():
    def wrong_only_at_first(x):
        is_new = [tuple(row) not in seen for row in x.tolist()]
        seen.update(map(tuple, x.tolist()))
        return parity(x) ^ (np.array(is_new) & (x.sum(axis=1) == 1))

    seen = set()
    result = ec.audit(wrong_only_at_first, "parity:6", batch_size=1)
    assert (result.errors, result.counterexamples, len(result.unrepeatable)) == (6, [], 6)


def test_a_sample_is_never_exact(run, refusal, write):
    write("m.py", MODELS)
    command = "audit m.py:target --target m.py:target --domain 10^20"
    assert "--samples" in refusal(command)
    result = run(f"{command} --samples 1000 --json")
    assert (result.status, result["verdict"], result["errors"]) == (3, "undecided", None)
    assert (result["domain_size"], result["error_rate_bound"]) == (
        10**20,
        pytest.approx(1 - 0.05**0.001),
    )


def test_a_sampler_of_ones_own():
    def sparse(generator, count):
        return generator.random((count, 100)) < 0.01

    given = {"domain": ec.bits(100), "samples": 500, "sampler": sparse}
    assert ec.audit(lambda x: np.ones(len(x)), "or:100", **given).counterexamples[0] == "0" * 100
    assert ec.audit("or:100", "or:100", **given).error_rate_bound is None


def test_a_time_limit_is_undecided():
    result = ec.audit(parity, "parity:30", time_limit=0.1)
    assert (result.verdict, result.errors) == ("undecided", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("m.py:target --target m.py:target", "give --domain"),
        ("m.py:absent --target or:2", "no callable 'absent'"),
        ("gone.py:f --target or:2", "FileNotFoundError"),
        ("m.onnx --target or:2", "cannot be read as ONNX"),
        ("m.py:target --target or:2 --domain 3x3", "only the values 0 to 1"),
        ("m.py:target --target or:2 --domain bits:3", "the domain has 3"),
        ("m.py:target --target or:2 --domain big", "--domain is"),
        ("m.py:target --target or:2 --domain held-out", "for addition:N"),
        ("m.py:target --target or:2 --threshold 0 --argmax", "not both"),
        ("m.py:target --target or:2 --argmax", "not a row of scores"),
        ("m.py:target --target or:100", "--samples"),
        ("m.py:target --target or:2 --report m.py", "this is an input file"),
    ],
)
def test_refusals(refusal, write, arguments, cause):
    write("m.py", MODELS)
    write("m.onnx", "text")
    assert cause in refusal(f"audit {arguments}")


@pytest.mark.parametrize("is_named", [False, True])
def test_a_call_that_does_not_return_is_left_behind(write, is_named):
    source = "import time\ndef f(x):\n time.sleep(4 * (len(x) > 99 and x[0, 0]))\n return x[:, 0]"
    exec(source, names := {})
    model = f"{write('m.py', source)}:f" if is_named else names["f"]
    result = ec.audit(model, "zero:13", time_limit=1.5)
    assert (result.verdict, result.checked) == ("undecided", 4096)


def test_no_count_stops_at_the_first_error():
    result = ec.audit(parity, "zero:30", no_count=True)
    assert (result.verdict, result.errors, result.checked) == ("inexact", None, 4096)


def test_progress_may_be_true_or_false():
    assert ec.audit(parity, "parity:3", progress=True)
    with pytest.raises(ec.InputError, match="`progress` is True, False or a function"):
        ec.audit(parity, "parity:3", progress="yes")
