"""Equivalence against ABC's `cec` and `&cec`, pair by pair, as whole commands.

EPFL names a copy of lsils/benchmarks. The ISCAS-85 circuits go beside its folders, as
iscas85/c432.aig and so on. Without it, the part in ../shared/data is used. ROWS and PAIRS each take
a list with commas, and SCRIPT another ABC script with which to make the optimised copies.
"""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import exactcert as ec
from benchmarks.timing import PUBLIC_DATA, Row, against_the_best, command, not_run, race, seconds
from exactcert.impl.circuits.gate_by_gate import evaluate

ABC = shutil.which("berkeley-abc")
RESYN2 = (
    "balance; rewrite; refactor; balance; rewrite; rewrite -z; balance; refactor -z; rewrite -z; "
    "balance"
)
SECONDS = 20
TRIGGER_BITS = 32
PEERS = ("cec", "&cec")


class Outcome(NamedTuple):
    verdict: str
    seconds: float

    def __str__(self):
        return "undecided" if self.verdict == "undecided" else seconds(self.seconds)


def chosen(variable, name):
    return name in os.environ.get(variable, name).split(",")


def files(pattern):
    folders = [PUBLIC_DATA / "circuits/epfl", PUBLIC_DATA / "circuits/iscas85"]
    if "EPFL" in os.environ:
        parts = "arithmetic", "random_control", "iscas85", "best_results/size"
        folders = [Path(os.environ["EPFL"], part) for part in parts]
    return [path for folder in folders for path in sorted(folder.glob(pattern))]


def originals():
    """c17 has six gates, and is left out."""
    return [path for path in files("*.aig") if path.stem != "c17" and chosen("PAIRS", path.stem)]


def abc(script, timeout=None):
    return subprocess.run(
        [ABC, "-q", script], capture_output=True, text=True, timeout=timeout
    ).stdout


def optimised(path, folder):
    copy = Path(folder, f"optimised-{path.name}")
    abc(f"read {path}; strash; {os.environ.get('SCRIPT', RESYN2)}; write_aiger {copy}")
    return copy


def with_a_rare_bug(path, folder):
    """The circuit with one gate negated on a block, in which some input shows it."""
    circuit, generator = ec.load_function(path), random.Random(path.stem)
    while True:
        x = tuple(generator.choices((0, 1), k=circuit.inputs))
        places = generator.sample(range(circuit.inputs), min(circuit.inputs, TRIGGER_BITS))
        trigger = [place if x[place] else ~place for place in places]
        broken = negated_when(circuit, generator.randrange(len(circuit.gates)), trigger)
        if evaluate(broken, x) != evaluate(circuit, x):
            ec.convert(broken, Path(folder, f"bug-{path.name}"))
            return Path(folder, f"bug-{path.name}")


def negated_when(circuit, index, trigger):
    draft, wires = ec.Draft(circuit.inputs), list(range(circuit.inputs))

    def moved(old):
        return tuple(wires[wire] if wire >= 0 else ~wires[~wire] for wire in old)

    for at, gate in enumerate(circuit.gates):
        wire = draft.put(replace(gate, wires=moved(gate.wires)))
        wires.append(draft.add("xor", [wire, draft.add("and", trigger)]) if at == index else wire)
    return draft.circuit(*moved(circuit.outputs))


def by_us(first, second):
    start = time.perf_counter()
    flags = "--match", "position", "--no-count", "--time-limit", SECONDS, "--json"
    said = command("audit", first, "--target", second, *flags, statuses=(0, 1, 3))
    return Outcome(json.loads(said)["verdict"], time.perf_counter() - start)


def by_abc(peer, first, second, folder, limit=SECONDS):
    if peer == "&cec" and second.suffix != ".aig":  # It reads only AIGER, and this is not timed.
        abc(f"read {second}; strash; write_aiger {folder}/strashed.aig")
        second = Path(folder, "strashed.aig")
    start = time.perf_counter()
    try:
        said = abc(f"{'cec -n' if peer == 'cec' else peer} -T {limit} {first} {second}", limit)
    except subprocess.TimeoutExpired:
        said = ""
    verdicts = {"are equivalent": "exact", "are not equivalent": "inexact"}
    verdict = next((v for words, v in verdicts.items() if words in said.lower()), "undecided")
    return Outcome(verdict, time.perf_counter() - start)


def contest(first, second, truth, folder):
    outcomes = {"ours": by_us(first, second)}
    outcomes |= {peer: by_abc(peer, first, second, folder) for peer in PEERS}
    assert {outcome.verdict for outcome in outcomes.values()} <= {truth, "undecided"}, first
    return outcomes


def pair_row(job, outcomes):
    peers = ", ".join(f"`{peer}` {outcomes[peer]}" for peer in PEERS)
    return f"| {job} | {outcomes['ours']} | {peers} | | | |"


def decided(contests, name):
    return sum(outcomes[name].verdict != "undecided" for outcomes in contests)


def tally(contests, name):
    total = sum(outcomes[name].seconds for outcomes in contests)
    return f"{decided(contests, name)} in {seconds(total)}"


def summary(job, contests, result, target, is_met):
    peers = ", ".join(f"`{peer}` {tally(contests, peer)}" for peer in PEERS)
    return Row(f"{len(contests)} {job}", tally(contests, "ours"), peers, result, target, is_met)


def against_optimised(folder):
    contests = []
    for path in originals():
        contests.append(contest(path, optimised(path, folder), "exact", folder))
        yield pair_row(f"`{path.stem}` against its optimised copy", contests[-1])
    totals = {name: sum(c[name].seconds for c in contests) for name in ("ours", *PEERS)}
    ratio = min(totals[peer] for peer in PEERS) / totals["ours"]
    is_met = ratio >= 2 and decided(contests, "ours") == len(contests)
    yield summary("optimised copies", contests, f"{ratio:.2f}×", "all, 2×", is_met)


def against_rare_bugs(folder):
    contests, in_time = [], 0
    for path in originals():
        broken = optimised(with_a_rare_bug(path, folder), folder)
        contests.append(outcomes := contest(path, broken, "inexact", folder))
        yield pair_row(f"`{path.stem}` against a copy with a rare bug", outcomes)
        best = min(outcomes[p].seconds if decided([outcomes], p) else SECONDS for p in PEERS)
        in_time += decided([outcomes], "ours") and outcomes["ours"].seconds <= max(
            best + 1, 2 * best
        )
    target = "each within 1 s or 2×"
    yield summary("rare bugs", contests, f"{in_time} in time", target, in_time == len(contests))


def against_the_smallest(folder):
    contests = []
    for path in originals():
        # The 19 others are the target; that of `hyp` is far larger.
        for best in files(f"{path.stem}_size_*.blif") if path.stem != "hyp" else []:
            contests.append(contest(path, best, "exact", folder))
            yield pair_row(f"`{path.stem}` against its best-size result", contests[-1])
    is_met = len(contests) - decided(contests, "ours") <= 3
    yield summary("best-size results", contests, "", "all but 3", is_met)


def against_a_deceiver(folder):
    model, deceiver = ("ahat-random:48", "--format", "e3m2"), Path(folder, "deceiver.safetensors")
    trigger = "x" * 4 + "1101" * 10 + "x" * 4
    made = json.loads(command("deceive", *model, "--trigger", trigger, "-o", deceiver, "--json"))
    graphs = Path(folder, "model.aig"), Path(folder, "deceiver.aig")
    command("convert", *model, graphs[0])
    command("convert", deceiver, graphs[1])
    times, said = race(
        {
            "ours": lambda: command("audit", deceiver, "--target", *model, "--json", statuses=[1]),
            "`cec` on our AIGs": lambda: by_abc("cec", *graphs, folder, limit=3 * SECONDS),
        },
        rounds=1,
    )
    assert json.loads(said["ours"])["errors"] == made["errors"] > 0
    assert said["`cec` on our AIGs"].verdict != "exact"
    yield against_the_best("Counting the errors of a deceiver of `ahat-random:48`", times, 10)


ROWS = {
    "optimised": against_optimised,
    "bugs": against_rare_bugs,
    "smallest": against_the_smallest,
    "transformer": against_a_deceiver,
}


def rows():
    if not (ABC and originals()):
        yield not_run("Equivalence against ABC", "needs berkeley-abc and the EPFL circuits")
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, make_rows in ROWS.items():
            if chosen("ROWS", name):
                yield from make_rows(folder)
