"""Start-up, and the quick profile."""

import subprocess
import sys

from benchmarks.timing import against_the_best, command, race, within


def rows():
    importing = [sys.executable, "-c", "import numpy"]
    times, _ = race(
        {
            "ours": lambda: command("--help"),
            "`import numpy`": lambda: subprocess.run(importing, check=True),
        },
        5,
    )
    yield against_the_best("`exactcert --help`", times, 1 / 3)
    yield within("`exactcert check`", lambda: command("check"), 60)
