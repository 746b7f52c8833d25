"""The named classes, as the spec enumerates them and as the fast code holds them."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from exactcert.impl.classes import orbits
from exactcert.impl.runtime.arrays import Words, unpack
from exactcert.spec.classes import enumeration
from exactcert.spec.types.circuits import Budget
from exactcert.spec.types.functions import Bits

enumerated = cache(enumeration.circuit_class)
"""Several claims ask for the same classes, and enumeration is slow."""


class Named(NamedTuple):
    """The two ways to get a class on n inputs."""

    slow: Callable[[int], frozenset[Bits]]
    fast: Callable[[int], orbits.ThresholdOrbits]


NAMED = {
    "tc0": Named(lambda n: enumerated(Budget("tc0", n)), orbits.base_threshold_class),
    "ac0": Named(lambda n: enumerated(Budget("ac0", n)), orbits.base_ac0_class),
    "ltf": Named(enumeration.threshold_functions, orbits.threshold_functions),
    "monomials": Named(enumeration.monomials, orbits.monomials),
    "monotone-monomials": Named(
        partial(enumeration.monomials, literals=(1,)), partial(orbits.monomials, negations=False)
    ),
    "singletons": Named(enumeration.singletons, orbits.singletons),
}


def columns(tables: Words, inputs: int) -> list[Bits]:
    """Packed truth tables in the spec's form."""
    return list(map(tuple, unpack(tables, 2**inputs).astype(int).tolist()))
