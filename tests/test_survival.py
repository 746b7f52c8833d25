import math
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactcert as ec
from exactcert.spec.certificates.survival import survival_probability
from tests.support import ROOT

ADDERS = ["--example", "sum", "--ones", "correct", "--json", ROOT / "examples/adders.csv"]


@pytest.mark.parametrize(
    ("n", "m", "value"),
    [
        (2, 5, 1.13827787655575),
        (8, 256, 94.177018592909),
        (20, 2**20, 385749.552905757),
        (40, 2**40, 404487723187.738),
    ],
)
def test_surviving_addition_deceivers(run, n, m, value):
    errors = f"{2**n * (2 ** (n + 1) - 1)}x2^{n}"
    result = run(f"survive --population 2^{3 * n + 1} --errors {errors} --samples {m} --json")
    assert result["expected_survivors"] == pytest.approx(value, rel=1e-12)


def test_twelve_digits_when_errors_and_samples_are_both_huge():
    generator = random.Random(0)
    for _ in range(500):
        population = generator.randrange(2**20, 2 ** generator.randint(21, 200))
        errors = generator.randrange(2000, 2 ** generator.randint(11, population.bit_length() - 2))
        samples = generator.randrange(600) * population // errors
        with mpmath.workprec(600):
            rest, log_gamma = population - errors + 1, mpmath.loggamma
            exact = log_gamma(rest) - log_gamma(rest - samples)
            exact += log_gamma(population - samples + 1) - log_gamma(population + 1)
        found = ec.expected_survivors(population, errors, samples, log=True)
        assert abs(found - exact) < 1e-12


def test_the_logarithm_survives_underflow(run):
    result = run("survive --population 10000 --errors 5000 --samples 5000 --json")
    assert result["expected_survivors"] == 0
    assert result["log_expected_survivors"] == pytest.approx(-math.log(math.comb(10000, 5000)))
    assert "exp(-6926" in run("survive --population 10000 --errors 5000 --samples 5000").text


def test_a_whole_curve():
    curve = ec.expected_survivors(4, np.array([1, 1, 0]), np.arange(5))
    assert curve == pytest.approx([3, 2.5, 2, 1.5, 1], rel=1e-12)


@pytest.mark.parametrize(
    ("flags", "samples", "method"),
    [
        ("--population 3145728 --errors 2 --confidence 0.95", 2442322, "exact"),
        ("--population 100 --errors 1 --confidence 95%", 95, "exact"),
        ("--population 2^200 --errors 1 --confidence 0.5", 2**199, "exact"),
        ("--population 100 --errors 1,0,1 --confidence 0.9", 95, "union bound"),
        ("--population 100 --errors 3,7 --confidence 1", 98, "exact"),
        ("--population 100 --errors 0 --confidence 0.9", 0, "exact"),
    ],
)
def test_samples_for_a_confidence(run, flags, samples, method):
    result = run(f"survive --json {flags}")
    assert (result["samples"], result["method"]) == (samples, method)


def test_the_sample_size_is_exact_to_the_last_digit():
    m = ec.survive(population=2**200, errors=7, confidence=0.999).samples
    risks = [survival_probability(2**200, size, 7) for size in (m, m - 1)]
    assert risks[0] <= Fraction(1, 1000) < risks[1]


def test_many_unrelated_hypotheses_give_a_labelled_bound():
    result = ec.survive(np.eye(20, 400, dtype=bool), confidence=0.9)
    assert (result.samples, result.method) == (398, "union bound")


def test_a_sampling_set(run, refusal, write):
    within = write("q.txt", "\ufeff99+1\r\n\r\n5+5\r\n")
    result = run("survive --samples 1 --within", within, *ADDERS)
    assert result["never_caught"] == ["pruned", "int8", "distilled", "large"]
    assert result["expected_survivors"] == pytest.approx(5)
    assert "no example '1+1'" in refusal("survive --samples 1 --within", write("q", "1+1"), *ADDERS)


def test_a_list_of_errors_with_its_population(run, write):
    flags = "--model m --example e --errors-only --population 10 --samples 4 --json"
    result = run(f"survive {flags}", write("t.csv", "m,e\na,x\n"))
    assert result["expected_survivors"] == pytest.approx(0.6)


@pytest.mark.parametrize(("name", "start"), [("p.png", b"\x89PNG"), ("p.SVG", b"<?xml")])
def test_the_plot(run, tmp_path, name, start):
    run(f"survive --population 2^200 --errors 0,9,2^150 --confidence 0.9 --plot {name}")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--population 5 --errors 1", "either --samples or --confidence"),
        ("--population 5 --samples 1", "either a SOURCE"),
        ("--population 5 --errors 6 --samples 1", "more than the population"),
        ("--population 5 --errors 1 --samples 6", "more than the population"),
        ("--population 5 --errors 1,,2 --samples 1", "must be a number"),
        ("--population 5 --errors 1 --confidence 95", "between 0 and 1"),
        ("--population 2^1001 --errors 1 --samples 1", "2^1000"),
        ("--population 5 --errors 1 --samples 1 --plot p.bmp", ".png, .svg or .pdf"),
    ],
)
def test_bad_options(refusal, flags, cause):
    assert cause in refusal(f"survive {flags}")


@pytest.mark.parametrize("flags", ["--ones wrong", "--model m --errors-only --population 4"])
def test_names_in_a_sampling_set_are_read_as_in_a_table(run, write, flags):
    write("t.csv", 'e,m\nCaf\u00e9,1\n"a,""b""",1\nx,1\nother,1\n')
    write("q.txt", 'e\nCafe\u0301\u00a0\n"a,""b"""\n,,\nx,\n')
    result = run(f"survive t.csv --example e {flags} --samples 1 --within q.txt --json")
    assert (result["population"], result["expected_survivors"]) == (3, 0)


def test_a_line_that_names_two_examples_is_refused(refusal, write):
    write("t.csv", 'e,m\nx,1\n"""x""",0\n')
    command = "survive t.csv --example e --ones wrong --samples 1 --within"
    assert "line 1 may mean" in refusal(command, write("q.txt", '"x"'))


def test_no_input_and_no_other_result_is_written_over(refusal, write):
    write("q.svg", "5+5")
    assert "input file" in refusal("survive --samples 1 --within q.svg --plot q.svg", *ADDERS)
    assert "would be lost" in refusal("survive --samples 1 --report q.svg", *ADDERS)
