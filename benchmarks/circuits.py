"""Class sizes, and equivalence against ABC's `cec`. Both sides are timed as whole commands."""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import PUBLIC_DATA, against_the_best, command, not_run, race, within

BRUTE_FORCE_SECONDS = 6
"""What plain enumeration in C is reported to take at n = 7. It is not run here."""


def against_abc(job, first, second, target):
    paths = [PUBLIC_DATA / "circuits/epfl" / name for name in (first, second)]
    abc = shutil.which("berkeley-abc")
    if not (abc and paths[0].exists()):
        return not_run(job, "needs berkeley-abc and the EPFL circuits")
    script = f"cec -n -T 600 {paths[0]} {paths[1]}"
    times, said = race(
        {
            "ours": lambda: command("audit", paths[0], "--target", paths[1], "--match", "position"),
            "ABC": lambda: (
                subprocess.run([abc, "-c", script], capture_output=True, text=True).stdout
            ),
        },
        rounds=1,
    )
    assert "Exact" in said["ours"] and "are equivalent" in said["ABC"]
    row = against_the_best(job, times, target or 1)
    return (
        row
        if target
        else replace(row, target="within 1 s", is_met=times["ours"] <= times["ABC"] + 1)
    )


def rows():
    yield within("Size of `tc0:20`", lambda: command("class", "tc0:20"), BRUTE_FORCE_SECONDS)
    yield against_abc(
        "Equivalence of two `sin` circuits, 24 inputs", "sin.aig", "sin_size_2024.blif", 5
    )
    yield against_abc(
        "Equivalence of two 128-bit adders", "adder.aig", "adder_size_2022.blif", None
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "d.aig")
        command(
            "deceive",
            "addition:40",
            "--trigger",
            "110" * 13 + "1" + "x" * 81,
            "--label",
            1,
            "-o",
            path,
        )
        job = "Counting the errors of a deceiver of `addition:40`"
        yield within(
            job, lambda: command("audit", path, "--target", "addition:40", statuses=[1]), 10
        )
