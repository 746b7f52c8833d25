import signal
import tracemalloc

import numpy as np
import pytest

import exactcert as ec
from benchmarks.steiner import shuffled, steiner_triples
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.certificates.search import minimum_cover
from tests.support import ROOT, hypergraph

ADDERS = ["--example", "sum", "--ones", "correct", "--json", ROOT / "examples/adders.csv"]


def meets_all(examples, sets):
    return all(set(examples) & {p + 1 for p in members} for members in sets)


@pytest.mark.parametrize(("points", "minimum"), [(9, 5), (27, 18), (45, 30)])
def test_steiner_covers(run, write, points, minimum):
    triples = steiner_triples(points)
    result = run("certify --json", write("s.hgr", hypergraph(points, triples)))
    assert (result.status, result["size"], result["lower_bound"]) == (0, minimum, minimum)
    assert meets_all(result["examples"], triples)


@pytest.mark.parametrize(
    ("name", "never_caught", "minimum"), [("Chart.20f", 2, 4), ("Math.2f", 4, 7)]
)
def test_public_mutation_matrices(run, public_data, name, never_caught, minimum):
    table = public_data / f"results/{name}.big.all.Matrix.csv"
    result = run("certify --example test --ones wrong --ignore testType,bug --json -o c", table)
    assert (result["size"], len(result["indistinguishable"])) == (minimum, never_caught)
    assert "Skipped row 2" in result.errors
    verdict = run("verify c --json")
    assert (verdict["minimum_checked"], verdict["trusts"]) == (True, [])


def test_public_kill_map(run, public_data):
    table = public_data / "results/Chart-13f.0.killMap.csv"
    result = run("certify --model MutantNo --example TestNo --errors-only --json -o c", table)
    verdict = run("verify c --json")
    assert (verdict["minimum_checked"], verdict["trusts"]) == (True, [])
    assert (result["size"], result["scope"][:14]) == (3, "318 hypotheses")


@pytest.mark.parametrize(("size", "minimum"), [(20, 9), (50, 17), (300, 84)])
def test_public_hitting_sets(run, public_data, size, minimum):
    result = run("certify --json", public_data / f"hitting-set/bremen_subgraph_{size}.hgr")
    assert (result["size"], result["optimal"]) == (minimum, True)


def test_a_time_limit_gives_a_valid_set_and_honest_bounds(run, write):
    triples = shuffled(81, seed=0)
    result = run("certify --json --time-limit 0.5 -o c", write("s.hgr", hypergraph(81, triples)))
    assert (result.status, result["optimal"], result["method"]) == (3, False, "stopped early")
    assert 0 < result["lower_bound"] < 61 <= result["size"]
    assert meets_all(result["examples"], triples)
    verdict = run("verify c --json")
    assert (verdict["valid"], verdict["minimum_checked"]) == (True, False)


def test_ctrl_c_gives_the_best_so_far(write):
    triples = shuffled(81, seed=1)
    path = write("s.hgr", hypergraph(81, triples))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = ec.certify(path, progress=lambda *_: signal.raise_signal(signal.SIGINT))
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not result.optimal
    assert meets_all(result.examples, triples)


def test_the_same_problem_gives_the_same_examples():
    errors = from_lists(shuffled(27, seed=0), 27)
    assert minimum_cover(errors) == minimum_cover(errors)


@pytest.mark.parametrize(
    ("flags", "size"),
    [
        ("", 3),
        ("--mistakes 2", 1),
        ("--epsilon 1/6", 1),
        ("--epsilon 0.1666", 3),
        ("--epsilon 1", 0),
    ],
)
def test_tolerances(run, flags, size):
    assert run(f"certify {flags}", *ADDERS)["size"] == size


def test_epsilon_is_the_decimal_as_typed():
    errors = np.arange(100)[None, :] < 29
    assert 0.29 * 100 < 29
    assert ec.certify(errors, epsilon=0.29).size == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--mistakes 1 --epsilon 0.1", "not both"),
        ("--mistakes 1.5", "whole number"),
        ("--epsilon 2", "between 0 and 1"),
        ("--epsilon 1e-999999999", "must be a number"),
        ("--time-limit nan", "time limit"),
        ("--population 99", "leave out --population"),
        ("-o nowhere/c.json", "no folder"),
    ],
)
def test_bad_options(refusal, flags, cause):
    assert cause in refusal(f"certify {flags}", *ADDERS)


def test_the_source_is_never_overwritten(refusal, write):
    path = write("s.hgr", "p hs 1 1\n1\n")
    assert "input file" in refusal("certify s.hgr -o ./s.hgr")
    assert path.read_text() == "p hs 1 1\n1\n"


def test_arrays_are_named_by_position():
    result = ec.certify([[0, 1, 1], [0, 0, 0], [1, 0, 1]])
    assert (result.examples, result.indistinguishable) == ([2], [1])


@pytest.mark.parametrize(
    "cells", [[1, 0], [[0.5]], [[np.nan]], [[2]], [["1"]], [[1], []], np.ma.array([[1]], mask=True)]
)
def test_an_array_of_anything_but_0_and_1_is_refused(cells):
    with pytest.raises(ec.InputError):
        ec.certify(cells)


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0)])
def test_an_empty_array_needs_no_example(shape):
    assert ec.certify(np.zeros(shape, dtype=bool)).size == 0


def test_both_extremes_of_shape_fit_in_a_gigabyte():
    generator = np.random.default_rng(0)
    tracemalloc.start()
    dense = generator.integers(2, size=(1_000_000, 64), dtype=np.uint8).view(bool)
    assert dense[:, ec.certify(dense, time_limit=0.5).examples].any(axis=1).all()
    sparse = from_lists([generator.integers(2**31, size=10_000) for _ in range(150)], 2**31)
    cover = minimum_cover(sparse)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cover.optimal and sparse.restricted_to(np.array(cover.points)).counts().all()
    assert peak < 2**30


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("1 2\n", "line 1: expected 'p hs"),
        ("p ds 2 1\n1 2\n", "expected 'p hs"),
        ("p hs 2 2\n1 2\n", "promises 2 sets"),
        ("p hs 2 1\nc note\n1 3\n", "line 3: vertex 3"),
        ("p hs 2 1\n0 1\n", "vertex 0"),
        ("p hs 2 1\n1 two\n", "line 2"),
        ("p hs 99999999999 1\n1\n", "the limit is"),
        (b"p hs 1 1\n\xff\n", "UTF-8"),
    ],
)
def test_bad_hypergraphs(refusal, write, content, cause):
    assert cause in refusal("certify", write("bad.hgr", content))


def test_a_hypergraph_as_people_save_it(run, write):
    path = write("A.HGR", "\ufeffc title\r\n\r\nP  HS 2000000000 2\r\n3\t7 7\r\nc\r\n 7 9 \r\n\r\n")
    assert run("certify --json -o c", path)["examples"] == [7]
    assert run("verify c").status == 0


def test_nothing_but_a_certificate_is_replaced(run, refusal, write):
    write("s.hgr", "p hs 1 1\n1\n")
    assert "would be lost" in refusal("certify s.hgr -o", write("notes.json", "{}"))
    assert "both -o and --report" in refusal("certify s.hgr -o x --report x")
    assert [run("certify s.hgr -o c.json").status for _ in range(2)] == [0, 0]


def test_what_a_source_read_is_never_overwritten(run, refusal, write):
    run("audit and:2 --target or:2 -o au/a")
    assert "input file" in refusal("certify au -o au/a/audit.json")
    write("mm.py", "def f(x):\n    return x.max(axis=1)\n")
    assert "input file" in refusal("certify tc0:2 --target mm.py:f --report mm.py")


def test_a_certificate_is_its_commands_text(run):
    result = ec.certify(ec.read_source("tc0:2", target="or:2"), progress=True)
    assert isinstance(result, ec.Certificate)
    assert f"{result}\n" == run("certify tc0:2 --target or:2").text
