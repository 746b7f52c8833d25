"""`coverage`: what given examples catch, on each kind of source."""

import json
import re
import time

import numpy as np
import pytest

import exactcert as ec
from benchmarks.steiner import steiner_triples
from exactcert.certificates import coverage
from exactcert.certificates.coverage_report import catches_of
from exactcert.impl.certificates.error_sets import from_lists, from_matrix
from tests.support import MODELS, ROOT, hypergraph

ADDERS = f"{ROOT}/examples/adders.csv --example sum --ones correct"


def test_survivors_and_additions_of_a_table(run, write):
    write("tests.txt", 'sum\r\n12+7\r\n"45+38"\r\n\r\n0+0\r\n0+0\r\n')
    outcome = run(f"coverage {ADDERS} --examples tests.txt --json")
    assert (outcome.status, outcome["verdict"], outcome["examples"]) == (1, "incomplete", 3)
    assert (outcome["hypotheses"], outcome["caught"]) == (6, 2)
    assert outcome["survivors"] == ["no-carry", "int8", "distilled"]
    assert outcome["indistinguishable"] == ["large"]
    assert outcome["additions"] == ["99+1", "88+88"]
    assert outcome["optimal"]


def test_a_certificate_leaves_no_survivor(run):
    run(f"certify {ADDERS} -o c.json")
    outcome = run(f"coverage {ADDERS} --examples c.json")
    assert outcome.status == 0
    assert "Caught: 5 of 6.\nNo wrong hypothesis survives.\nNever wrong" in outcome.text


def test_a_certificate_is_tried_on_new_models_that_lack_one_of_its_examples(run, write):
    write("old.csv", "question,a,b\nq1,1,0\nq2,0,1\nq3,0,0\n")
    write("new.csv", "question,c,d\nq1,1,0\nq3,0,1\n")
    run("certify old.csv --example question --ones wrong -o c.json")
    line = "coverage new.csv --example question --ones wrong --examples c.json"
    outcome = run(line, "--json")
    assert (outcome["examples"], outcome["unknown_examples"]) == (1, ["q2"])
    assert (outcome["survivors"], outcome["additions"]) == (["d"], ["q3"])
    assert "the source lacks, so not counted (1): q2." in run(line).text


def test_a_stored_certificate_of_version_1_is_read():
    path = ROOT / "tests/stored/certificate-1.json"
    saved = json.loads(path.read_bytes())
    result = ec.coverage([[0]], path)
    assert result.examples + len(result.unknown_examples) == saved["size"]


def test_a_misspelled_name_is_refused(refusal, write):
    write("tests.txt", "12+7\n12+8\n")
    message = refusal(f"coverage {ADDERS} --examples tests.txt")
    assert "tests.txt: line 2: the source has no example '12+8'" in message
    assert "absent.txt" in refusal(f"coverage {ADDERS} --examples absent.txt")


def test_the_result_is_true_exactly_when_nothing_catchable_survives():
    wrong = [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert ec.coverage(wrong, [0, 2])
    assert ec.coverage(wrong, np.array([0, 1]))
    assert ec.coverage(wrong, ec.certify(wrong))
    assert not ec.coverage(wrong, [1, 2])
    assert ec.coverage(wrong, []).additions == [0, 1]


def test_audit_folders(run, write):
    write("m.py", MODELS)
    for model in ("carry_bug", "other_bug"):
        run(f"audit m.py:{model} --target m.py:target --domain 113x113 -o audits/{model}")
    write("tests.txt", "100,110\n")
    outcome = run("coverage audits --examples tests.txt --json")
    assert (outcome["survivors"], len(outcome["additions"])) == (["other_bug"], 1)


def test_a_listed_class_names_only_so_many_survivors(monkeypatch):
    monkeypatch.setattr(coverage, "MOST_MEMBERS_NAMED", 10)
    result = ec.coverage(ec.read_source("ltf:3", target="or:3"), ["000"])
    assert (result.hypotheses, result.caught, result.surviving) == (103, 52, 51)
    assert (len(result.survivors), result.additions) == (10, ["001", "010", "100"])
    assert "and 43 more" in str(result)


def test_an_unlisted_class_has_no_count():
    source = ec.read_source("tc0:3", target="or:3", gates=3)
    everything = list(source.examples)
    result = ec.coverage(source, everything[:-1])
    assert (result.hypotheses, result.caught, result.additions) == (None, None, ["111"])
    assert "Survivors (at least 1): table:01111110." in str(result)
    assert ec.coverage(source, everything)


def test_with_no_time_to_list_a_class_nothing_is_claimed(run, write):
    write("tests.txt", "0000000\n")
    outcome = run("coverage tc0:7 --target or:7 --examples tests.txt --time-limit 0 --json")
    assert (outcome.status, outcome["verdict"], outcome["optimal"]) == (3, "undecided", False)
    assert (outcome["caught"], len(outcome["additions"])) == (None, 127)


def test_additions_that_time_cut_short_are_not_called_the_fewest(write):
    lines = steiner_triples(81)
    start = time.monotonic()
    result = ec.coverage(write("hard.hgr", hypergraph(81, lines)), [1], time_limit=0.2)
    assert time.monotonic() - start < 3
    assert (result.exit_status, result.optimal, result.surviving) == (1, False, 1040)
    assert all({1, *result.additions} & {point + 1 for point in line} for line in lines)
    assert "stopped early" in str(result) and "no fewer" not in str(result)


def test_what_each_example_catches():
    sets = [[0, 3], [3], [1], [], [0, 1, 3], [2]]
    matrix = np.array([[point in errors for point in range(4)] for errors in sets])
    for errors in (from_lists(sets, 4), from_matrix(matrix)):
        catches = catches_of(errors, [3, 0, 1])
        assert [c.tolist() for c in vars(catches).values()] == [[3, 2, 2], [3, 0, 1], [1, 0, 1]]


@pytest.mark.parametrize(("examples", "sections"), [("", 4), ("<b>\n", 4), ("<b>\nq\n", 3)])
def test_the_report_keeps_names_as_text(run, write, tmp_path, examples, sections):
    write("t.csv", "question,<i>,b\n<b>,0,1\nq,1,0\n")
    write("tests.txt", examples)
    run("coverage t.csv --example question --ones wrong --examples tests.txt --report r.html")
    page = (tmp_path / "r.html").read_text()
    assert len(re.findall("<h2", page)) == sections
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page


def test_the_report_does_not_replace_the_examples(refusal, write):
    write("tests.txt", "12+7\n")
    assert "input file" in refusal(f"coverage {ADDERS} --examples tests.txt --report tests.txt")


def test_the_faults_of_a_circuit(run, write):
    write("and.bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = AND(a, b)\n")
    write("vectors.txt", "11\n01\n")
    outcome = run("coverage and.bench --faults stuck-at --examples vectors.txt --json")
    assert (outcome.status, outcome["hypotheses"], outcome["caught"]) == (1, 4, 3)
    assert (outcome["additions"], outcome["optimal"]) == (["10"], True)
    write("or.bench", "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\ny = OR(a, b, c)\n")
    run("certify or.bench --faults stuck-at -o c.json")
    assert run("coverage or.bench --faults stuck-at --examples c.json").status == 0
    outcome = run("coverage and.bench --faults stuck-at --examples c.json --json")
    assert (outcome["caught"], len(outcome["unknown_examples"])) == (0, 4)


@pytest.mark.parametrize(
    "content",
    [
        "c note\r\n\r\n  P HS 3 2\r\n1\t2 \r\n  c note\r\n3\u00a02",
        "\ufeffp hs 3 2\r1 2\r2 3 3\r",
        "p hs 3 2\n1 2\n2 3\n".encode("utf-16"),
    ],
)
def test_a_hypergraph_however_it_was_saved(write, content):
    result = ec.coverage(write("s.hgr", content), [1])
    assert (result.hypotheses, result.survivors, result.additions) == (2, [2], [2])


def test_a_source_with_nothing_in_it(write, tmp_path):
    assert ec.coverage(write("s.hgr", "p hs 0 0\n"), [], report=tmp_path / "r.html").hypotheses == 0
