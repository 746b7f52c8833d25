"""`python -m benchmarks [NAME…]` prints Markdown tables. A missed target is reported, not hidden."""

import importlib
import sys

NAMES = (
    *("certificates", "covers", "questions", "tables", "survival", "faults"),
    *("circuits", "netlists", "words", "attention", "audit", "datasets", "search", "commands"),
    *("equivalence", "scaling"),
)
RATIOS = "| Job | Ours | Fastest peer | Speed-up | Target | |\n|---|---|---|---|---|---|"

printed = None
for name in sys.argv[1:] or NAMES:
    module = importlib.import_module(f"benchmarks.{name}")
    if (header := getattr(module, "HEADER", RATIOS)) != printed:
        print(f"\n{header}")
        printed = header
    for row in module.rows():
        print(row, flush=True)
