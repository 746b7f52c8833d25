"""Start-up, the quick profile, and a large table."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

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
    model, example = np.divmod(np.arange(10**7), 10**5)
    table = pl.DataFrame(
        {"model": model, "example": example, "ok": np.random.default_rng(0).random(10**7) > 1e-4}
    )
    with tempfile.TemporaryDirectory() as folder:
        table.write_csv(path := Path(folder, "results.csv"))
        flags = ["--model", "model", "--example", "example", "--correct", "ok"]
        yield within(
            "Certificate from a table of 10 million rows",
            lambda: command("certify", path, *flags),
            10,
        )
