"""Counting with threshold gates, on symbolic inputs."""

from exactcert.proofs.engine.declaration import exhaustive
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.paths import Path
from exactcert.spec.ceiling.ladder import exactly
from exactcert.spec.circuits.semantics import evaluate, fires


@exhaustive(
    "exactly-k",
    about=[exactly, evaluate, fires],
    broken={"a threshold must be passed": Edit(fires, ">= gate", "> gate")},
)
def two_thresholds_detect_any_count(path: Path) -> None:
    """Th_{≥k} ∧ ¬Th_{≥k+1} fires on exactly k ones (every input and every integer k, for n ≤ 12)."""
    n = path.choice(range(1, 13))
    x, [k] = tuple(path.bits("x " * n)), path.integers("k")
    assert evaluate(exactly(n, k), x) == (sum(x) == k,)
