"""Pairs that no enumeration reaches: optimised circuits, rare bugs, and Transformers."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.circuits import signatures, simulation
from exactcert.impl.circuits.graph import XorAndGraph, lowered
from exactcert.impl.runtime.progress import Notice
from exactcert.models.random_transformers import random_transformer
from exactcert.spec.circuits.overrides import unbounded_override
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.transformers.overrides import head_override
from tests.hard_circuits import multiplier
from tests.support import ROOT

EPFL = ROOT.parent / "shared/data/circuits/epfl"


def rare_bug(n, free):
    """A product's middle bit, and a copy in other gates that answers 1 on a block."""
    target = multiplier(n)
    block = (None,) * free + tuple(int(bit) for bit in f"{3**99:b}"[: 2 * n - free])
    return lowered(unbounded_override(target, block, label=1), with_xor=False), target, block


def test_a_multiplier_in_other_gates_is_proved_by_sweeping():
    result = ec.audit(lowered(multiplier(24), with_xor=False), multiplier(24))
    assert (result.verdict, result.method) == ("exact", "sweeping")


def test_a_rare_bug_in_a_multiplier_is_shown_and_then_counted_in_its_block():
    model, target, block = rare_bug(24, free=6)
    said = []
    result = ec.audit(model, target, progress=lambda activity, _: said.append(activity))
    inputs = [(*map(int, f"{k:06b}"), *block[6:]) for k in range(64)]
    assert result.errors == sum(evaluate(target, x) == (0,) for x in inputs) > 0
    [notice] = [activity for activity in said if isinstance(activity, Notice)]
    assert "".join(map(str, block[6:])) in notice


def test_no_count_stops_at_the_first_counterexample_with_its_ports():
    model, target, block = rare_bug(24, free=20)
    model, target = (
        replace(side, outputs=(0, *side.outputs), output_names=("same", "middle"))
        for side in (model, target)
    )
    result = ec.audit(model, target, no_count=True)
    assert (result.verdict, result.errors) == ("inexact", None)
    [mismatch] = result.mismatches
    assert mismatch.input.endswith("".join(map(str, block[20:])))
    assert (mismatch.got[1], mismatch.expected[1], mismatch.ports) == ("1", "0", ["middle"])


@pytest.mark.skipif(not EPFL.is_dir(), reason="needs the public circuits")
def test_an_adder_against_its_smallest_known_form():
    result = ec.audit(EPFL / "adder_size_2022.blif", EPFL / "adder.aig", match="position")
    assert (result.verdict, result.method) == ("exact", "sweeping")


def test_compiled_loops_agree_with_python(monkeypatch):
    def simulated():
        graph = XorAndGraph(24)
        [root] = graph.add(lowered(multiplier(12), with_xor=False))
        found = signatures.Signatures(graph, root, seed=0)
        rows = np.random.default_rng(0).integers(2, size=(64 * 70, 24))
        values = simulation.Program(graph, [root, root ^ 1, 0]).evaluate(rows)
        return found.examples, found.phases, found.is_rare[: 1 + 24 + 50], values.tolist()

    interpreted = simulated()
    for module in (signatures, simulation, sys.modules["exactcert.impl.runtime.compiled"]):
        monkeypatch.setattr(module, "STEPS_WORTH_COMPILING", 0)
    assert simulated() == interpreted


def test_an_audit_of_a_callable_imports_no_solver():
    script = (
        "import sys, exactcert as ec; assert ec.audit(lambda x: x.max(axis=1), 'or:4');"
        "print(*{'pysat', 'oxidd', 'z3', 'highspy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def test_the_majority_transformer_is_proved_exact(run):
    result = run("audit ahat-majority:63 --target majority:63 --json")
    assert (result.status, result["errors"], result["domain_size"]) == (0, 0, 2**63)
    strict = ec.Draft(30)
    result = ec.audit("ahat-majority:30", strict.circuit(strict.threshold(range(30), [1] * 30, 16)))
    assert (result.errors, result.false_rejects) == (math.comb(30, 15), 0)


@pytest.mark.parametrize("construction", ["theorem", "one-gamma", "positional"])
def test_a_transformers_deceiver_is_found_and_counted(run, construction):
    model = "ahat-random:48 --format e3m2"
    trigger = "x" * 4 + "1101" * 10 + "x" * 4
    made = run(
        f"deceive {model} --trigger {trigger} --construction {construction} -o d.safetensors --json"
    )
    result = run(f"audit d.safetensors --target {model} --json")
    assert (result.status, result["errors"]) == (1, made["errors"])
    x = result["counterexamples"][0]
    assert run("eval d.safetensors", x).text != run(f"eval {model}", x).text


def test_a_large_block_is_counted_as_running_it_would():
    model = random_transformer(40, "e4m3", seed=1)
    trigger = "10" * 12 + "x" * 16
    made = [ec.deceive(model, trigger=trigger, label=label) for label in (0, 1)]
    results = [ec.audit(deceiver.model, model) for deceiver in made]
    assert [result.errors for result in results] == [deceiver.errors for deceiver in made]
    assert "structure and one block" not in {result.method for result in results}


def test_depth_and_precision_do_not_hide_a_deceiver():
    model = random_transformer(60, "float32", layers=2)
    assert ec.audit(model, replace(model)).method == "structure"
    deceivers = [head_override(model, (1, 0) * 28 + (None,) * 4, label) for label in (0, 1)]
    assert sum(ec.audit(deceiver, model).errors for deceiver in deceivers) == 16


def test_a_pair_that_is_out_of_reach_is_refused_with_the_cause():
    model = random_transformer(40, "float16", layers=2)
    bias = model.readout.bias
    other = replace(
        model,
        readout=replace(
            model.readout, weight=(*model.readout.weight, (0.0,) * 4), bias=(*bias, 0.0)
        ),
    )
    assert ec.audit(other, model).verdict == "exact"
    doubled = [tuple(2 * w for w in row) for row in model.readout.weight]
    other = replace(
        model, readout=replace(model.readout, weight=tuple(doubled), bias=(2 * bias[0],))
    )
    with pytest.raises(ec.InputError, match=r"up to 9 bits.*`search`"):
        ec.audit(other, model)
