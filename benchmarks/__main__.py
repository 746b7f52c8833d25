"""`python -m benchmarks [NAME…]` prints a Markdown table. A missed target is reported, not hidden."""

import importlib
import sys

NAMES = ("certificates", "survival", "circuits", "attention", "audit", "commands")

print("| Job | Ours | Fastest peer | Speed-up | Target | |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or NAMES:
    for row in importlib.import_module(f"benchmarks.{name}").rows():
        print(row, flush=True)
