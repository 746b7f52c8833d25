import json

import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.classes import orbits as classes
from exactcert.impl.runtime.arrays import distinct
from exactcert.sources.classes.listed import BY_THE_SPEC

SIZES = {
    "tc0": [14, 104, 1882, 58732, 1416102, 25713872, 388557490, 5228664404, 65229321790],
    "ac0": [14, 96, 666, 4156, 23974, 131480, 698162, 3630708, 18625854],
    "ltf": [14, 104, 1882, 94572, 15028134],
    "monomials": [9, 27, 81],
    "monotone-monomials": [4, 8, 16],
    "singletons": [5, 9, 17],
}
HISTOGRAMS = {
    "tc0:2": {3: 8, 4: 6},
    "tc0:3": {4: 64, 6: 32, 8: 8},
    "tc0:4": {5: 1120, 7: 320, 8: 320, 10: 32, 12: 80, 16: 10},
    "ac0:2": {3: 8, 4: 6},
    "ac0:3": {4: 64, 6: 24, 8: 8},
    "ac0:4": {5: 544, 8: 112, 16: 10},
    "singletons:3": {1: 8, 8: 1},
    "monotone-monomials:3": {1: 1, 2: 3, 3: 4},
}


@pytest.mark.parametrize("name", SIZES)
def test_sizes(run, name):
    found = [run(f"class {name}:{n} --json")["size"] for n in range(2, 2 + len(SIZES[name]))]
    assert found == SIZES[name]


@pytest.mark.parametrize("n", [4, 5])
def test_the_threshold_class_against_every_pair_of_gates(n):
    cube = np.indices((2,) * n).reshape(n, -1)
    scores = (np.indices((3,) * n).reshape(n, -1).T - 1) @ cube
    thresholds = np.arange(-n - 1, n + 2)[:, None, None]
    places = 1 << np.arange(2**n)
    hidden = np.unique((scores >= thresholds[1:-1]).reshape(-1, 2**n), axis=0)
    tables = [
        distinct(((scores + b * z >= thresholds) @ places).ravel()) for z in hidden for b in (-1, 1)
    ]
    members = classes.base_threshold_class(n).members()
    assert np.array_equal(np.sort(members.ravel()), distinct(np.concatenate(tables)))


def test_tables_wider_than_a_word_are_all_different():
    members = classes.base_ac0_class(7).members()
    assert len(np.unique(members, axis=0)) == len(members) == SIZES["ac0"][5]


@pytest.mark.parametrize("name", ["tc0", "ac0"])
@pytest.mark.parametrize("n", range(2, 9))
def test_halving_ends_at_or(run, name, n):
    halving = run(f"class {name}:{n} --halving --json")["halving"]
    assert halving["target"] == "0".ljust(2**n, "1")
    assert halving["examples"] == [f"{x:0{n}b}" for x in (0, *(1 << i for i in range(n)))]


@pytest.mark.parametrize("name", HISTOGRAMS)
def test_histograms(run, name):
    result = run(f"class {name} --histogram --json")
    assert result["histogram"] == {str(size): count for size, count in HISTOGRAMS[name].items()}
    assert result["teaching_dimension"] == max(HISTOGRAMS[name])


def test_or_is_not_the_easiest_target():
    assert min(ec.describe_class("ac0:5", histogram=True).histogram.items()) == (5, 480)


def test_a_time_limit_keeps_the_size(run):
    result = run("class tc0:6 --histogram --time-limit 0 --json")
    assert (result.status, result["size"], result["histogram"]) == (3, 1416102, None)


@pytest.mark.parametrize(
    ("name", "target", "sizes"),
    [
        ("tc0:4", "or:4", [5, 5, 5, 5]),
        ("ac0:4", "or:4", [5, 5, 4, 4]),
        ("tc0:3", "majority:3", [6, 4, 4, 3]),
    ],
)
def test_certificates_with_mistakes(run, name, target, sizes):
    command = f"certify {name} --target {target} --json --mistakes"
    assert [run(command, mistakes)["size"] for mistakes in range(4)] == sizes


@pytest.mark.parametrize(
    ("arguments", "size"),
    [
        ("tc0:5 --target or:5", 6),
        ("tc0:5 --target or:5 --gates 3 --max-weight 13", 32),
        ("tc0:5 --target or:5 --max-weight 13", 32),
        ("ac0:5 --target or:5 --gates 4 --depth 3", 32),
        ("tc0:4 --target table:0000000000000111 --gates 3", 12),
        ("tc0:4 --target table:0000000000000111 --gates 3 --max-weight 11", 16),
    ],
)
def test_enlarged_classes(run, arguments, size):
    result = run(f"certify {arguments} --json -o c.json")
    assert (result["size"], result["optimal"]) == (size, True)
    verdict = run("verify c.json --json")
    assert (verdict["valid"], verdict["minimum_checked"]) == (True, True)


@pytest.mark.parametrize("mistakes", [0, 1, 3])
@pytest.mark.parametrize(
    "budget", [{"gates": 3}, {"gates": 3, "depth": 3}, {"gates": 4, "depth": 3}]
)
def test_asking_the_solver_agrees_with_listing(budget, mistakes):
    source = ec.read_source("ac0:3", target="table:00011111", **budget)
    listed = source.restricted_to(np.arange(8))
    sizes = [ec.certify(s, mistakes=mistakes).size for s in (source, listed)]
    assert sizes[0] == sizes[1]


def test_the_solver_out_of_time_gives_the_whole_domain(run):
    result = run("certify tc0:6 --target or:6 --gates 3 --time-limit 0 --json")
    assert (result.status, result["size"], result["optimal"]) == (3, 64, False)


def test_false_certificates_in_an_unlisted_class(run, tmp_path):
    run("certify tc0:3 --target or:3 --gates 1 -o c.json")
    saved = json.loads((tmp_path / "c.json").read_text())
    for changes, reason in [
        ({"witness": ["table:01101001", *saved["witness"][1:]]}, "is no hypothesis"),
        ({"examples": ["111", *saved["examples"][1:]]}, "yet passes"),
    ]:
        (tmp_path / "c.json").write_text(json.dumps(saved | changes))
        assert reason in run("verify c.json").text


def test_a_changed_target_file_is_noticed(run):
    run("convert or:3 f.blif")
    run("certify tc0:3 --target f.blif -o c.json")
    assert run("verify c.json").status == 0
    run("convert and:3 f.blif")
    assert "changed" in run("verify c.json").text


def test_the_target_is_not_a_survivor(run):
    result = run("survive singletons:3 --target zero:3 --samples 2 --json")
    assert (result["expected_survivors"], result["never_caught"]) == (pytest.approx(6), [])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("class ltf:30", "from 1 to 6"),
        ("class nc1:3", "expected a class"),
        ("class tc0:x", "expected tc0:N"),
        ("class tc0:9 --halving", "--halving reaches"),
        ("class tc0:8 --histogram", "limit"),
        ("class tc0:5 --gates 3", "up to 4 inputs"),
        ("class ac0:3 --max-weight 2", "does not apply"),
        ("class tc0:3 --gates 0", "at least 1"),
        ("certify tc0:3", "--target"),
        ("certify tc0:3 --target or:4", "has 3 inputs"),
        ("certify tc0:3 --target parity:3", "not a member"),
        ("certify tc0:3 --target parity:3 --gates 1", "not a member"),
        ("certify tc0:20 --target or:20", "limit"),
        ("certify tc0:3 --target or:3 --model m", "does not apply"),
    ],
)
def test_refusals(refusal, command, cause):
    assert cause in refusal(command)


def test_listing_a_class_is_within_the_time_limit(run):
    result = run("certify tc0:7 --target or:7 --time-limit 0 --json")
    assert (result.status, result["size"], result["lower_bound"]) == (3, 128, 0)


@pytest.mark.parametrize("name", BY_THE_SPEC)
def test_the_spec_lists_each_class_as_the_fast_code_does(name):
    source = ec.read_source(f"{name}:4", target="and:4")
    tables = [
        np.sort(known.errors.words.ravel()) for known in (source.listed(), source.rederived([]))
    ]
    assert np.array_equal(*tables)
