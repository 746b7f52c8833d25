"""The mutation score of the spec and of the kernels, from what `mutmut run` left behind."""

import json
from pathlib import Path

from mutmut.stats import status_by_exit_code

for folder, target in (("spec", 0.95), ("impl", 0.90)):
    records = Path("mutants/src/exactcert", folder).rglob("*.meta")
    codes = [
        code
        for path in records
        for code in json.loads(path.read_text())["exit_code_by_key"].values()
    ]
    statuses = [status_by_exit_code[code] for code in codes]
    killed = sum(status in ("killed", "timeout", "segfault") for status in statuses)
    print(
        f"{folder}: {killed} of {len(codes)} killed ({killed / len(codes):.1%}, target {target:.0%}); "
        f"{statuses.count('not checked')} not run"
    )
