"""Which lines of impl/ does `exactcert check` run? `python -m benchmarks.reach` lists the rest."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coverage import Coverage

IMPL = Path(__file__).resolve().parents[1] / "impl"
TARGET = 0.95

# The checks run in worker processes, and the solvers in children of those, which end abruptly.
SETTINGS = """
[run]
source_dirs = {impl}
omit = */training.py
data_file = {folder}/coverage
patch = subprocess, _exit
"""


@dataclass(frozen=True)
class Reach:
    """The result of one whole run of `exactcert check`, with the statements that it left out."""

    claims: list[dict]
    statements: int
    missed: dict[str, list[int]]

    @property
    def share(self) -> float:
        """Of the statements, those that ran."""
        return 1 - sum(map(len, self.missed.values())) / self.statements

    def lines(self) -> Iterator[str]:
        """The missed lines of each file, and the share."""
        yield from (f"{name}: {lines}" for name, lines in self.missed.items() if lines)
        yield f"{self.share:.1%} of {self.statements:,} statements ran (target {TARGET:.0%})"


def measure(working_folder: Path) -> Reach:
    """Run the command there, under coverage.py."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "settings")
        settings.write_text(SETTINGS.format(impl=IMPL, folder=folder))
        under_coverage = [sys.executable, "-m", "coverage", "run", f"--rcfile={settings}"]
        command = [*under_coverage, "-m", "exactcert", "check", "--json"]
        done = subprocess.run(command, cwd=working_folder, stdout=subprocess.PIPE)
        coverage = Coverage(config_file=settings)
        coverage.combine()
        statements, missed = 0, {}
        for path in sorted(coverage.get_data().measured_files()):
            _, every, _, missing, _ = coverage.analysis2(path)
            statements += len(every)
            missed[str(Path(path).relative_to(IMPL))] = missing
    return Reach(json.loads(done.stdout)["claims"], statements, missed)


if __name__ == "__main__":
    reach = measure(Path.cwd())
    failed = [claim for claim in reach.claims if claim["status"] == "failed"]
    print(*failed, *reach.lines(), sep="\n")
    sys.exit(bool(failed) or reach.share < TARGET)
