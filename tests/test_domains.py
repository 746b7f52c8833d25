"""Inputs given as rows: in arrays, in text files, and as an audit's saved errors."""

import numpy as np
import pytest

import exactcert as ec
from tests.support import MODELS, MODULAR, parity


def test_given_rows_and_several_outputs(run, write, tmp_path):
    np.save(tmp_path / "rows.npy", np.array([[200, 100], [1, 2]], dtype=np.uint8))
    write("m.py", "def f(x): return x[:, :1] + x\ndef g(x): return (x[:, :1] + x) % 256")
    assert run("audit m.py:g --target m.py:f --domain rows.npy --json")["counterexamples"] == [
        [200, 100]
    ]


def test_saved_errors_are_a_domain(run, refusal, write):
    write("m.py", MODELS)
    for folder in ("", "-o kept", "-o kept --resume"):
        assert (
            run(f"audit m.py:carry_bug {MODULAR} --save-errors e.npy {folder}")["errors_saved"] == 3
        )
        assert np.load("e.npy").tolist() == [[100, 110], [100, 111], [100, 112]]
    again = run("audit m.py:other_bug --target m.py:target --domain e.npy --json")
    assert again["counterexamples"] == [[100, 111]]
    assert "input file" in refusal("audit or:2 --target or:2 --domain e.npy --save-errors e.npy")
    assert ".npy file" in refusal("audit or:2 --target or:2 --save-errors e.csv")
    run("audit or:2 --target or:2 --samples 9 --save-errors none.npy")
    assert "no rows" in refusal("audit or:2 --target or:2 --domain none.npy")


def test_the_errors_of_a_sample_are_saved_as_far_as_they_fit(tmp_path, monkeypatch):
    monkeypatch.setattr("exactcert.audits.shards.MOST_SAVED_VALUES", 30 * 3000)
    result = ec.audit("zero:30", "parity:30", samples=20_000, save_errors=tmp_path / "e.npy")
    rows = np.load(tmp_path / "e.npy")
    assert len(rows) == result.errors_saved == 3000 < result.errors_found
    assert parity(rows).all() and len(np.unique(rows, axis=0)) > 2990


def test_rows_of_numbers_can_be_evaluated():
    assert ec.evaluate(lambda x: x.sum(axis=1), [[100, 11], [0, 3]]).outputs == ["111", "3"]
    assert ec.evaluate("or:2", np.eye(2, dtype=bool)).outputs == ["1", "1"]
    assert ec.evaluate("or:2", []).outputs == []
    for rows, cause in (
        ([[0, 2]], "only the values"),
        ([[0]], "2 inputs"),
        ([[0], []], "in length"),
    ):
        with pytest.raises(ec.InputError, match=cause):
            ec.evaluate("or:2", rows)


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
def test_a_text_file_of_rows_is_a_domain(run, write, separator):
    write("m.py", MODELS)
    write(
        "Rows.CSV", "\ufeff# a, b\r\n100,112\r\n\r\n3.0,9.000e+00\r\n10,11".replace(",", separator)
    )
    result = run("audit m.py:carry_bug --target m.py:target --domain Rows.CSV --json")
    assert (result["domain_size"], result["counterexamples"]) == (3, [[100, 112]])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("10 11", "line 1: put commas"),
        ("57\n58", "line 1: '5'"),
        ("1,2\n1,2,3", "line 2: 3"),
        ("1,-2", "'-2'"),
        ("1,2\n#DIV/0!,2", "line 2: '#DIV/0!'"),
        ("1,,2", "a value is missing"),
        ("1.5,2", "'1.5'"),
    ],
)
def test_rows_that_could_be_misread_are_refused(refusal, write, rows, cause):
    write("m.py", MODELS)
    assert cause in refusal("audit m.py:target --target m.py:target --domain", write("r.txt", rows))
