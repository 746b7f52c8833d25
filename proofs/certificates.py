"""The two ways to state a tolerance (section 4.4), for every domain size."""

from collections.abc import Callable
from math import floor
from typing import Any

import z3

from exactcert.proofs.claims import Obligation, proved
from exactcert.proofs.symbols import Real
from exactcert.spec import certificates as spec


@proved(
    "tolerance-correspondence",
    broken={"R is one too large": {"allowed": lambda e, size: floor(e * size) + 1}},
)
def the_floor_loses_nothing(allowed: Callable[..., Any] = spec.mistakes_allowed) -> Obligation:
    """Δ/|X| ≤ ε exactly when Δ ≤ R."""
    mistakes, size = z3.Ints("mistakes size")
    epsilon = z3.Real("epsilon")
    tolerated = z3.ToReal(mistakes) / z3.ToReal(size) <= epsilon
    return Obligation([size > 0], tolerated == (mistakes <= allowed(Real(epsilon), size)))
