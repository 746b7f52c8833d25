"""The base classes of appendices B.5 and D.3, and their enlargement."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from operator import mul

import numpy as np

from exactcert.impl.certificates.error_sets import from_matrix
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.classes import orbits as impl
from exactcert.impl.classes.halving import halve
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.deadline import Deadline
from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.classes.members import NAMED, columns, enumerated
from exactcert.properties.declaration import exhaustive
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.certificates.definitions import is_certificate
from exactcert.spec.circuits.functions import any_of
from exactcert.spec.circuits.overrides import base_class_weight, threshold_override
from exactcert.spec.classes import enumeration as spec
from exactcert.spec.classes.halving import halving_bound
from exactcert.spec.types.circuits import Budget, Circuit
from exactcert.spec.types.claims import Check
from exactcert.spec.types.functions import Bits


def _certificate_size(members: list[Bits], target: Bits) -> int:
    errors = from_matrix(np.array(members) != np.array(target))
    return len(minimum_cover(errors).points)


def _or_certificate(claim: str, source: str, name: str) -> Check:
    def check(n: int, sample: Callable[[int], list[Bits]] = spec.or_certificate) -> None:
        members = columns(NAMED[name].fast(n).members(), n)
        target = {x: int(any(x)) for x in cube(n)}
        assert is_certificate(target, map(spec.as_table, members), sample(n))
        assert _certificate_size(members, tuple(target.values())) == len(sample(n)) == n + 1

    check.__doc__ = f"""In {name}:n, the zero input and the n one-hot inputs are a minimum
    certificate of OR (n from 2 to 4)."""
    broken = {"the zero input is left out": {"sample": lambda n: spec.or_certificate(n)[1:]}}
    return exhaustive(claim, source, lambda: (2, 3, 4), broken)(check)


or_is_easy_among_threshold_circuits = _or_certificate("or-in-tc0", "Lemma B.1", "tc0")
or_is_easy_among_and_or_circuits = _or_certificate("or-in-ac0", "Lemma B.2", "ac0")


@exhaustive(
    "easy-becomes-hard",
    "Theorem B.1",
    lambda: (3, 4),
    broken={"no gate is added": {"override": lambda circuit, x, label: circuit}},
)
def the_hardness_is_not_inherited(
    n: int, override: Callable[..., Circuit] = threshold_override
) -> None:
    """The target that halving finds needs at most ⌈log₂|H|⌉ examples in its class, and 2^n with one
    more gate (n = 3, 4)."""
    orbits, circuit = impl.base_threshold_class(n), any_of(n)
    members, target = columns(orbits.members(), n), table_of(circuit)
    column = tuple(target.values())
    halved, _ = halve(orbits, Deadline())
    assert tuple(halved) == column
    assert _certificate_size(members, column) <= halving_bound(len(members))
    deceivers = [override(circuit, x, 1 - label) for x, label in target.items()]
    enlarged = members + [tuple(table_of(deceiver).values()) for deceiver in deceivers]
    assert _certificate_size(enlarged, column) == 2**n


def _unit_gates(rows: list[Bits]) -> set[Bits]:
    """The columns of one gate with weights in {−1, 0, 1} and a threshold in [−m, m]."""
    m = len(rows[0])
    choices = product((-1, 0, 1), repeat=m)
    sums = {tuple(sum(map(mul, weights, row)) for row in rows) for weights in choices}
    thresholds = range(-m, m + 1)
    return {
        tuple(int(s >= threshold) for s in scores) for scores in sums for threshold in thresholds
    }


@exhaustive(
    "base-class-shape",
    "Appendix D.3",
    lambda: (2, 3),
    broken={
        "the top gate cannot read the other": {
            "circuit_class": lambda budget: enumerated(replace(budget, depth=1))
        }
    },
)
def the_papers_base_class_is_ours(
    n: int, circuit_class: Callable[[Budget], frozenset[Bits]] = enumerated
) -> None:
    """The form of Lemma B.1, with thresholds in [−m, m] and a top gate that reads the inputs, gives
    the class with any thresholds. All its members are threshold functions (n = 2, 3)."""
    members = set[Bits]()
    for hidden in _unit_gates(cube(n)):
        members |= _unit_gates([(*x, z) for x, z in zip(cube(n), hidden, strict=True)])
    assert members == circuit_class(Budget("tc0", n)) == spec.threshold_functions(n)


@exhaustive(
    "enlargement-is-two-changes",
    "Appendix D.3",
    lambda: (2, 3, 4),
    broken={"unit weights": {"weight": lambda n: 1}},
)
def larger_weights_alone_give_every_singleton_deceiver(
    n: int, weight: Callable[[int], int] = base_class_weight
) -> None:
    """Two gates with weights to 2n + 3 already flip any one input of any base function, with no
    third gate (n from 2 to 4)."""
    solver = Synthesis(Budget("tc0", n, max_weight=weight(n)))
    tables = impl.base_threshold_class(n).representatives().tolist()
    for table, x in product(tables, range(2**n)):
        flipped = [label ^ (at == x) for at, label in enumerate(table)]
        assert solver.member(flipped, Deadline()) is not None
