"""Jobs on circuits and classes end at their time limit, and leave nothing running."""

import gc
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import exactcert as ec
from exactcert.audits import equivalence
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.circuits.plan import DecisionDiagrams, Question, Sat, count_models
from exactcert.impl.runtime.deadline import NO_LIMIT, OutOfTime, limited_to
from exactcert.impl.runtime.processes import killable
from exactcert.impl.runtime.progress import silent
from exactcert.impl.runtime.threads import is_any_abandoned, last_in_time
from exactcert.spec.circuits.semantics import evaluate
from tests.hard_circuits import multiplier, threshold_gate, two_checks
from tests.support import ROOT

SLACK_SECONDS = 5
"""Room for a busy machine. Each job here takes far longer if it ignores its limit."""

needs_proc = pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="it reads /proc")


def eventually(condition):
    give_up = time.monotonic() + 4 * SLACK_SECONDS
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.02)
    return condition()


@contextmanager
def stopping_on_time():
    start = time.monotonic()
    yield
    assert time.monotonic() - start < SLACK_SECONDS
    assert eventually(lambda: not is_any_abandoned())


def question_of(circuit):
    graph = XorAndGraph(circuit.inputs)
    return Question(graph, graph.add(circuit))


def test_two_checks_are_proved_exact():
    with stopping_on_time():
        assert ec.audit(two_checks(), "zero:64").verdict == "exact"


def test_a_diagram_operation_that_never_ends_is_killed():
    with stopping_on_time(), limited_to(0.5) as deadline:
        found = count_models(question_of(two_checks()), deadline, [DecisionDiagrams(in_child=True)])
    assert found.counts is None


@pytest.mark.parametrize(
    "build",
    [
        lambda is_other: multiplier(64, is_other),
        lambda is_other: threshold_gate(1_100, 10, is_other),
        lambda is_other: threshold_gate(20_000, 1_000, is_other),
    ],
    ids=["multipliers", "threshold gates", "gates too large to lower"],
)
def test_hard_pairs_are_undecided_on_time(build):
    model, target = build(False), build(True)
    with stopping_on_time():
        assert ec.audit(model, target, time_limit=0.7).verdict == "undecided"


def test_a_slow_replay_keeps_the_examples_that_it_has_confirmed(monkeypatch):
    def replay_once(model, target, x):
        replayed.append(x)
        while len(replayed) > 1:
            time.sleep(0.01)

    replayed = []
    monkeypatch.setattr(equivalence, "replay", replay_once)
    model, target = ec.load_function("or:4"), ec.load_function("and:4")
    with stopping_on_time(), limited_to(0.5) as deadline:
        found = equivalence.compare(model, target, deadline, 0, silent)
    assert (found.counts, found.examples) == ([14, 14], replayed[:1])


def test_a_deceiver_that_cannot_be_written_in_time_is_kept(run, tmp_path):
    ec.convert(multiplier(24), "m.json")
    with stopping_on_time():
        command = f"deceive m.json --trigger 1{'x' * 47} --label 1 -o d.pla --time-limit 0.5"
        result = run(command, "--json")
    assert (result.status, result["stopped"], result["output"]) == (3, True, None)
    assert result["added"] == {"gates": 2, "depth": 1}
    assert not (tmp_path / "d.pla").exists()


@pytest.mark.parametrize("name", ["tc0:24", "tc0:8 --halving", "tc0:4 --gates 64 --depth 60"])
def test_classes_stop_on_time(run, name):
    with stopping_on_time():
        result = run(f"class {name} --time-limit 0.2 --json")
    assert (result.status, result["complete"]) == (3, False)


def test_ctrl_c_stops_z3_as_a_time_limit_does():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT])
    try:
        with stopping_on_time():
            result = ec.describe_class("tc0:4", gates=3, progress=lambda *_: timer.start())
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not result.complete


def test_a_child_gives_counts_of_any_size_and_true_examples():
    wide = ec.load_function("parity:15000")
    counted = count_models(question_of(wide), NO_LIMIT, [DecisionDiagrams(in_child=True)])
    assert counted.counts == [2**14_999]
    hard = multiplier(16)
    [example] = count_models(question_of(hard), NO_LIMIT, [Sat(in_child=True)]).examples
    assert evaluate(hard, example) == (1,)
    assert count_models(question_of(two_checks()), NO_LIMIT, [Sat(in_child=True)]).counts == [0]


def test_a_child_that_fails_is_no_answer():
    with pytest.raises(RuntimeError, match="Expecting value"):
        killable(json.loads, b"not JSON", NO_LIMIT)
    with pytest.raises(OutOfTime), limited_to(0) as deadline:
        killable(json.loads, b"1", deadline)


def test_abandoned_python_ends_and_its_last_result_is_kept():
    def results():
        yield from (1, 2)
        while True:
            time.sleep(0.01)

    with stopping_on_time(), limited_to(0.1) as deadline:
        assert last_in_time(results(), deadline) == 2


UNGUARDED_SCRIPT = """
from exactcert.audits.equivalence import compare
from exactcert.impl.circuits.plan import Sat
from exactcert.impl.runtime.deadline import NO_LIMIT
from tests.hard_circuits import multiplier

print("started", flush=True)
pair = multiplier(24), multiplier(24, swapped=True)
compare(*pair, NO_LIMIT, 0, lambda *_: None, [Sat(in_child=True)])
"""


@needs_proc
def test_no_child_outlives_a_killed_script_or_runs_it_again(write):
    def children():
        lists = Path(f"/proc/{script.pid}/task").glob("*/children")
        return [pid for path in lists for pid in path.read_text().split()]

    def status(pid):
        try:
            return Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return "gone"

    path = write("script.py", f"import sys; sys.path.append({str(ROOT)!r}){UNGUARDED_SCRIPT}")
    with subprocess.Popen([sys.executable, path], stdout=subprocess.PIPE, text=True) as script:
        try:
            [child] = eventually(children)
            assert eventually(lambda: "Threads:\t2" in status(child))  # It has its question.
        finally:
            script.kill()
        assert script.stdout.read() == "started\n"
    assert eventually(lambda: status(child) == "gone" or "zombie" in status(child))


@needs_proc
def test_conversions_keep_no_diagram_manager(tmp_path):
    def threads():
        return len(list(Path("/proc/self/task").iterdir()))

    gc.disable()  # A manager must go at once, and not when a cycle happens to be collected.
    try:
        before = threads()
        for _ in range(20):
            ec.convert("majority:5", tmp_path / "m.pla")
        assert eventually(lambda: threads() < before + 10)  # Each manager has two.
    finally:
        gc.enable()
