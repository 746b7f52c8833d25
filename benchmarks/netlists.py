"""Reading a large BLIF and writing AIGER against ABC, as whole commands and from Python."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import exactcert as ec
from benchmarks.timing import PUBLIC_DATA, against_the_best, command, not_run, race

EPFL = PUBLIC_DATA / "circuits/epfl"
MOST_TIMES_ABC = 2.5

DOUBLINGS_OF_SQRT = 3
"""Without `hyp`, eight copies of `sqrt` stand in for it: 197,000 gates, and deep as well."""


def abc(script):
    done = subprocess.run(
        ["berkeley-abc", "-c", script], capture_output=True, text=True, check=True
    )
    return done.stdout


def large_blif(folder):
    """A title, and the file as ABC writes it."""
    path = Path(folder, "large.blif")
    if (EPFL / "hyp.aig").exists():
        abc(f"read {EPFL / 'hyp.aig'}; write_blif {path}")
        return "EPFL `hyp`", path
    doubled = "logic; " + "double; " * DOUBLINGS_OF_SQRT
    abc(f"read {EPFL / 'sqrt.aig'}; {doubled} strash; write_blif {path}")
    return f"{2**DOUBLINGS_OF_SQRT} copies of EPFL `sqrt`", path


def rows():
    if not (shutil.which("berkeley-abc") and EPFL.exists()):
        yield not_run("Read BLIF and write AIGER", "needs berkeley-abc and the EPFL circuits")
        return
    with tempfile.TemporaryDirectory() as folder:
        title, source = large_blif(folder)
        ours, theirs = Path(folder, "ours.aig"), Path(folder, "theirs.aig")
        times, said = race(
            {
                "the command": lambda: command("convert", source, ours),
                "Python": lambda: ec.convert(source, ours),
                "ABC": lambda: abc(f"read {source}; strash; write_aiger -s {theirs}"),
            },
            rounds=5,
        )
        assert "are equivalent" in abc(f"cec {ours} {theirs}")
        for way in ("the command", "Python"):
            job = (
                f"Read a BLIF of {said['Python'].gates:,} gates ({title}) and write AIGER, by {way}"
            )
            yield against_the_best(
                job, {"ours": times[way], "ABC": times["ABC"]}, 1 / MOST_TIMES_ABC
            )
