"""Every command and public function at three sizes, each in a new process, with its peak memory."""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks import inputs
from benchmarks.timing import measured, seconds

HEADER = "| Job | Sizes | Small | Large | Ten times that |\n|---|---|---|---|---|"
LONG = "--model model --example example --correct ok"
MODULAR = Path(__file__).parents[1] / "examples/modular.py"
ROWS, GATES = (10**3, 10**6, 10**7), (10**2, 10**5, 10**6)
FILES = {
    "long.csv": inputs.long_table,
    "long.parquet": inputs.long_table,
    "long.jsonl": inputs.long_table,
    "wide.csv": inputs.wide_table,
    "sets.hgr": inputs.hypergraph,
    "c.aig": inputs.circuit,
    "c.blif": inputs.circuit,
    "c.json": inputs.circuit,
    "vectors.txt": inputs.vectors,
    "costs.csv": inputs.costs,
    "names.txt": inputs.names,
    "images.npy": inputs.images,
    "labels.npy": inputs.labels,
    "model.py": inputs.image_model,
}


@dataclass(frozen=True)
class Job:
    title: str
    sizes: tuple[int, ...]
    line: str
    """A command line, or Python if it starts with `ec.`. `{n}` is the size."""

    def run(self, n, folder):
        line = self.line.format(n=n)
        for name in FILES.keys() & re.split("[ :]", line):
            if not (folder / name).exists():
                FILES[name](folder / name, n)
        if line.startswith("ec."):
            return measured(
                [sys.executable, "-c", f"import numpy as np, exactcert as ec; {line}"], folder
            )
        return measured([sys.executable, "-m", "exactcert", *line.split()], folder)


JOBS = [
    Job("`certify`, CSV, by rows", ROWS, f"certify long.csv {LONG} -o table.json"),
    Job("`verify` of that", ROWS, "verify table.json"),
    Job("`certify`, Parquet", ROWS, f"certify long.parquet {LONG}"),
    Job("`certify`, JSON Lines", ROWS, f"certify long.jsonl {LONG}"),
    Job("`certify`, wide CSV, by cells", ROWS, "certify wide.csv --example example --ones correct"),
    Job("`certify --costs`, by rows", ROWS, f"certify long.csv {LONG} --costs costs.csv"),
    Job("`coverage`, by rows", ROWS, f"coverage long.csv {LONG} --examples names.txt"),
    Job("`certify`, `.hgr`, by sets", GATES, "certify sets.hgr -o sets.json"),
    Job("`verify` of that", GATES, "verify sets.json"),
    Job("`certify tc0:N`", (3, 6, 7), "certify tc0:{n} --target majority:{n} -o class.json"),
    Job("`verify` of that", (3, 6, 7), "verify class.json"),
    Job("`survive --confidence`, by rows", ROWS, f"survive long.csv {LONG} --confidence 0.95"),
    Job("`class tc0:N`", (4, 14, 22), "class tc0:{n}"),
    Job("`class tc0:N --halving`", (4, 7, 8), "class tc0:{n} --halving"),
    Job("`class ac0:N --histogram`", (3, 6, 7), "class ac0:{n} --histogram"),
    Job("`eval`, AIGER, by gates", GATES, f"eval c.aig {'10' * 8}"),
    Job("`convert`, BLIF to BENCH", GATES, "convert c.blif out.bench"),
    Job("`audit`, JSON against AIGER", GATES, "audit c.json --target c.aig"),
    Job("`deceive --trigger`", GATES, f"deceive c.aig --trigger {'1x' * 8} -o out.aig"),
    Job(
        "`deceive --passes`, by vectors",
        GATES,
        "deceive majority:64 --passes vectors.txt -o out.json --time-limit 2",
    ),
    Job(
        "`audit`, a callable, by 1,000 inputs",
        (1, 10**4, 10**5),
        f"audit {MODULAR}:small_register --target {MODULAR}:target --domain {{n}}x1000",
    ),
    Job(
        "`audit`, a dataset of images",
        (10, 10**4, 10**5),
        "audit model.py:f --target labels.npy --domain images.npy --argmax",
    ),
    Job(
        "`audit --search`, by evaluations",
        (10**2, 10**5, 10**6),
        f"audit {MODULAR}:target --target {MODULAR}:target --domain 1000000^6 --search {{n}}",
    ),
    Job("`audit ahat-random:N`", (6, 17, 20), "audit ahat-random:{n} --target or:{n}"),
    Job("`convert ahat-random:N`", (4, 16, 40), "convert ahat-random:{n} out.json --format e3m2"),
    Job("`train addition:4`, by steps", (1, 50, 500), "train addition:4 --max-steps {n} -o models"),
    Job(
        "`certify` of an array, by examples",
        GATES,
        "ec.certify(np.arange({n}) % np.arange(50, 150, dtype='i')[:, None] == 49)",
    ),
    Job(
        "`expected_survivors`, by models",
        (10, 10**4, 10**5),
        "ec.expected_survivors(2**31, range({n}), range(0, 10**6, 1000))",
    ),
    Job(
        "`truncate`, by values",
        (10**3, 10**7, 10**8),
        "ec.truncate(np.linspace(-9, 9, {n}), 'e4m3')",
    ),
    Job(
        "`evaluate`, by inputs",
        GATES,
        "ec.evaluate('majority:32', map('{{:032b}}'.format, range({n})))",
    ),
    Job(
        "`random_transformer` and `trace`, by tokens",
        (10, 10**3, 10**4),
        "ec.trace(ec.random_transformer({n}), np.arange({n}) % 2)",
    ),
    Job(
        "`cliff` and `instances`, by count",
        (10, 10**4, 10**5),
        "ec.cliff(lambda x: x[:, 0], 's5', count={n})",
    ),
]


def rows():
    with tempfile.TemporaryDirectory() as root:
        for job in JOBS:
            cells = []
            for n in job.sizes:
                (folder := Path(root, str(n))).mkdir(exist_ok=True)
                time, megabytes, _ = job.run(n, folder)
                cells.append(f"{seconds(time)}, {megabytes:,.0f} MB")
            yield f"| {job.title} | {', '.join(map(short, job.sizes))} | {' | '.join(cells)} |"


def short(n):
    digits = len(str(n)) - 1
    return "10" + "⁰¹²³⁴⁵⁶⁷⁸⁹"[digits] if n == 10**digits > 100 else str(n)
