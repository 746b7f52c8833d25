"""Class sizes against brute force, and equivalence against ABC's `cec`, as whole commands."""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import exactcert as ec
from benchmarks.timing import PUBLIC_DATA, against_the_best, command, not_run, race, within


def against_brute_force(folder):
    job, program = "Size of `tc0:20`", Path(folder, "brute_force")
    if not shutil.which("cc"):
        return not_run(job, "needs a C compiler")
    subprocess.run(
        ["cc", "-O3", Path(__file__).with_name("brute_force.c"), "-o", program], check=True
    )
    peer = "brute force in C, at n = 7,"
    times, said = race(
        {
            "ours": lambda: command("class", "tc0:20"),
            peer: lambda: subprocess.check_output(program),
        },
        2,
    )
    assert int(said[peer]) == ec.describe_class("tc0:7").size
    return against_the_best(job, times, 1)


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
    yield against_abc(
        "Equivalence of two `sin` circuits, 24 inputs", "sin.aig", "sin_size_2024.blif", 5
    )
    yield against_abc(
        "Equivalence of two 128-bit adders", "adder.aig", "adder_size_2022.blif", None
    )
    with tempfile.TemporaryDirectory() as folder:
        yield against_brute_force(folder)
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
