"""Counting with threshold gates, for every number of inputs."""

from exactcert.proofs.engine.declaration import Function, proved
from exactcert.proofs.engine.symbols import Path
from exactcert.spec.ceiling import ladder as spec
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.semantics import evaluate


@proved("exactly-k", {"the second gate is left out": {"exactly": functions.at_least}})
def the_detector_sees_only_the_count(path: Path, exactly: Function = spec.exactly) -> None:
    """The gates have unit weights, so one integer stands for any inputs, and a further bit adds to it."""
    (count, k), [bit] = path.integers("count k"), path.bits("bit")
    assert evaluate(exactly(1, k), (count,)) == (count == k,)
    assert evaluate(exactly(2, k), (count, bit)) == evaluate(exactly(1, k), (count + bit,))
