import base64
import csv
import os
import re
from pathlib import Path

import numpy as np
import pytest

import exactcert as ec
from exactcert.experiments import laboratory, population, searches
from exactcert.experiments.checkpoints import TrainedModel
from exactcert.impl.ceiling.composition import TASKS
from exactcert.reports.pages import Section, Table, as_csv, write_page


def test_the_circuit_results_agree_with_the_paper(run):
    result = run("reproduce table1 figure3 figure5 -o out --json")
    assert {name: found["agrees"] for name, found in result["results"].items()} == dict.fromkeys(
        ["table1", "figure3", "figure5"], True
    )
    assert "8,388557490,29,9,698162,20,9" in Path("out/table1.csv").read_text()
    assert "12,4088,4032,3584,2314,1394,327,0" in Path("out/figure3.csv").read_text()
    assert Path("out/figure5.png").read_bytes().startswith(b"\x89PNG")
    page = Path("out/index.html").read_text()
    assert "Theorem 4.1" in page
    assert set(re.findall(r'(?:src|href)="(#|data|.)', page)) == {"#", "data"}


@pytest.mark.parametrize("has_a_deceiver", [True, False])
def test_the_population_figures(run, monkeypatch, has_a_deceiver):
    stored = str(Path(__file__).parent / "stored/recogniser-1.safetensors")
    model = TrainedModel(stored, has_a_deceiver, 500, 0)
    monkeypatch.setattr(population, "train", lambda *_, **__: ec.Training([model], True))
    found = run("reproduce figure2 figure4 --bits 3 --models 1 -o out --json")["results"]["figure4"]
    ours = {comparison["quantity"]: comparison["ours"] for comparison in found["comparisons"]}
    assert (
        ours["with held-out errors"]
        == ours.get("minimum certificate on the held-out set", 0)
        == has_a_deceiver
    )
    assert ("there is no deceiver" in found["notes"][0]) != has_a_deceiver
    assert "smaller than the paper's" in found["notes"][0]


def test_the_figure_of_searches(run, monkeypatch):
    stored = str(Path(__file__).parent / "stored/recogniser-1.safetensors")
    model = TrainedModel(stored, True, 500, 0)
    monkeypatch.setattr(population, "train", lambda *_, **__: ec.Training([model], True))
    monkeypatch.setattr(searches, "RUNS", 3)
    assert run("reproduce search --bits 3 --models 1 -o out").status == 0
    trained, *constructed = csv.DictReader(Path("out/search.csv").read_text().splitlines())
    assert int(trained["errors"]) == ec.audit(stored, "addition:3").errors
    assert 1 <= int(trained["by search"]) <= 2**10
    assert [row["model"] for row in constructed] == ["t = 2", "t = 4"]
    deceiver = ec.deceive("addition:3", trigger="1011------", label=1)
    assert int(constructed[1]["errors"]) == deceiver.errors
    assert Path("out/search.png").read_bytes().startswith(b"\x89PNG")


def test_the_median_of_uniform_draws_is_where_half_have_met_an_error():
    draws = searches.median_by_draws(3, 1000)
    assert 0.997**draws <= 0.5 < 0.997 ** (draws - 1)


def test_the_laboratory_runs_from_end_to_end(run, monkeypatch):
    for task in TASKS:
        brief = laboratory.Protocol(task, width=4, per_length=10, epochs=1)
        monkeypatch.setitem(laboratory.PROTOCOLS, task, brief)
    monkeypatch.setattr(laboratory, "ONE_STEP_EPOCHS", 1)
    monkeypatch.setattr(laboratory, "ENCODER_STEPS", 51)
    found = run("reproduce depth-ceiling -o out --json")["results"]["depth-ceiling"]
    assert found["agrees"] is False
    assert sorted(found["files"]) == sorted(map(str, Path("out").glob("depth-*")))
    assert "12,2049,2,exact" in Path("out/depth-ceiling-wide.csv").read_text()


def test_one_seed_gives_one_result():
    first, second, other = (laboratory.network_cliff("parity", 1, 32, seed) for seed in (0, 0, 1))
    assert first == second != other
    assert first.accuracy[2] > 0.9


@pytest.mark.parametrize("task", ["parity", "s3"])
def test_a_learned_step_holds_to_length_1000(task):
    found = ec.cliff(
        laboratory.serial_model(task, 0), task, lengths=[999, 1000], slots=1000, count=50
    )
    assert (found.position, found.tail_mean) == (1000, 1)


def test_the_cliff_of_ones_own_callable():
    found = ec.cliff(lambda rows: TASKS["s5"].products(rows[:, :9]), "S5")
    assert (found.position, found.accuracy[9], found.accuracy[10]) == (9, 1, 0)
    assert ec.cliff(lambda rows: np.zeros(len(rows)), "parity").tail_mean == 0.5


@pytest.mark.parametrize("command", ["certify", "survive --samples 1"])
def test_a_users_names_stay_text(run, write, command):
    table = write("t.csv", "test,<script>alert(1)</script>,=1+1\n@x,1,0\ny,0,1\n")
    run(f"{command} --example test --ones wrong --report r.html", table)
    page = Path("r.html").read_text()
    sheets = b"".join(map(base64.b64decode, re.findall(r'data:text/csv;base64,([^"]*)', page)))
    assert "<script" not in page and "&lt;script&gt;" in page
    assert b"\n'=1+1," in sheets and b"\n'@x" in sheets and b"\n=" not in sheets
    assert page.count("<img") == 2


@pytest.mark.parametrize(("flags", "figures"), [("", 1), ("-o kept", 2), ("--samples 5", 0)])
def test_the_report_of_an_audit(run, flags, figures):
    run(f"audit majority:14 --target or:14 --report r.html {flags}")
    assert Path("r.html").read_text().count("<img") == figures


def test_an_unknown_name_is_refused(refusal):
    assert "no result 'figure1'" in refusal("reproduce figure1 -o out")


def test_a_class_that_is_not_listed_gets_no_curve(run):
    run("certify tc0:3 --target or:3 --gates 3 --report r.html")
    page = Path("r.html").read_text()
    assert "Minimum certificate of size" in page and "<img" not in page


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("index.html", "<h1>My site</h1>"),
        ("figure3.csv", "my,own\n1,2\n"),
        ("figure3-published.csv", "my,own\n"),
        ("figure3.png", "a photograph"),
        ("figure3.svg", "<svg>Matplotlib drew this for somebody else</svg>"),
    ],
)
def test_a_users_file_in_the_folder_is_not_replaced(refusal, write, name, content):
    path = write(name, content)
    assert "would be lost" in refusal("reproduce figure3 -o .")
    assert (path.read_text(), list(path.parent.iterdir())) == (content, [path])


def test_our_own_files_are_replaced(tmp_path):
    first = ec.reproduce("figure3", output=tmp_path, progress=True)
    assert ec.reproduce("figure3", output=tmp_path) == first
    assert str(first) == f"figure3 agrees with the source.\nWrote {tmp_path / 'index.html'}."


def test_a_report_shows_a_name_that_is_not_utf8(tmp_path):
    name = os.fsdecode(b"caf\xe9.csv")
    table = Table("t", name, ["file"], [[name]])
    write_page(tmp_path / "r.html", name, [Section("Files", tables=[table])])
    assert (tmp_path / "r.html").read_text().count("caf\\udce9.csv") == 4
    assert b"caf\\udce9.csv" in as_csv(table)


def test_a_cliff_needs_a_length():
    with pytest.raises(ec.InputError, match="`lengths`"):
        ec.cliff(lambda rows: rows[:, 0], "parity", lengths=[])
