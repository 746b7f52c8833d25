"""Interleaved timing, and the rows of the report."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(status, time.perf_counter() - start, peak, file=sys.stderr)
"""


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    peer: str
    result: str
    target: str
    is_met: bool | None

    def __str__(self):
        verdict = {True: "met", False: "**missed**", None: "not run"}[self.is_met]
        return f"| {self.job} | {self.ours} | {self.peer} | {self.result} | {self.target} | {verdict} |"


def race(contenders, rounds=3):
    """The best time and the last answer of each, taking turns so that drift is shared."""
    times, answers = dict.fromkeys(contenders, float("inf")), {}
    for _ in range(rounds):
        for name, run in contenders.items():
            start = time.perf_counter()
            answers[name] = run()
            times[name] = min(times[name], time.perf_counter() - start)
    return times, answers


def seconds(value):
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if value >= scale:
            return f"{value / scale:.3g} {unit}"
    return f"{value * 1e9:.3g} ns"


def against_the_best(job, times, target):
    """How many times faster `ours` is than the fastest of the others."""
    peer = min((name for name in times if name != "ours"), key=times.get)
    ratio = times[peer] / times["ours"]
    shown = f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.2f}×"
    return Row(
        job,
        seconds(times["ours"]),
        f"{peer} {seconds(times[peer])}",
        shown,
        f"{round(target, 2):,g}×",
        ratio >= target,
    )


def within(job, run, limit):
    times, _ = race({"ours": run}, rounds=1)
    return Row(job, seconds(times["ours"]), "", "", seconds(limit), times["ours"] <= limit)


def not_run(job, reason):
    return Row(job, "", reason, "", "", None)


def command(*words, statuses=(0,)):
    done = subprocess.run(
        [sys.executable, "-m", "exactcert", *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode in statuses, done.stderr
    return done.stdout


def measured(words, folder=None):
    """The seconds, the peak megabytes and the output of a command that ends without an error."""
    # A child starts with its parent's peak, so a small process stands between.
    between = [sys.executable, "-S", "-c", _MEASURE, *map(str, words)]
    done = subprocess.run(between, cwd=folder, capture_output=True, text=True)
    status, time, kilobytes = done.stderr.splitlines()[-1].split()
    assert status in ("0", "1", "3") and "Traceback" not in done.stderr, done.stderr
    return float(time), int(kilobytes) / 1024, done.stdout
