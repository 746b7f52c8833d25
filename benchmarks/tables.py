"""`certify` on a table in JSON Lines, against the same rows as CSV."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import against_the_best, command, race

FLAGS = ["--model", "model", "--example", "example", "--correct", "ok", "--json"]
MOST_TIMES_SLOWER = 1.5
"""The same rows take 2.5 times as many bytes in JSON Lines."""


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for size in (10**6, 10**7):
            paths = {"ours": Path(folder, "t.jsonl"), "our CSV reader": Path(folder, "t.csv")}
            for path in paths.values():
                inputs.long_table(path, size)
            jobs = {name: partial(command, "certify", path, *FLAGS) for name, path in paths.items()}
            times, answers = race(jobs, rounds=2)
            assert len(set(answers.values())) == 1
            job = f"`certify`, {size:,} rows of JSON Lines"
            yield against_the_best(job, times, 1 / MOST_TIMES_SLOWER)
