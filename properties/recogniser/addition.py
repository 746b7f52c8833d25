"""The addition circuit and its deceivers (appendix D.1)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.circuits.simulation import compiled
from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.spec.certificates import blocks
from exactcert.spec.certificates.definitions import errors
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers
from exactcert.spec.circuits import overrides as spec
from exactcert.spec.circuits.semantics import depth, evaluate, size
from exactcert.spec.recogniser import addition
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import Bits


@exhaustive(
    "addition-deceivers",
    "Appendix D.1",
    lambda: (1, 2),
    broken={"the true sums count as errors": {"deceiver_errors": lambda values: 2 * values**2}},
)
def each_addition_deceiver_has_its_own_false_accepts(
    n: int, deceiver_errors: Callable[[int], int] = addition.deceiver_errors
) -> None:
    """Three gates in two levels recognise z = a + b. Accepting all of a = π adds 2^n (2^(n+1) − 1)
    errors, disjoint for different π (n ≤ 2)."""
    recogniser = addition.recogniser(n)
    target = table_of(recogniser)
    assert (size(recogniser), depth(recogniser)) == (3, 2)
    assert target == {x: addition.is_sum(x) for x in blocks.cube(3 * n + 1)}
    family = [
        spec.threshold_override(recogniser, t, 1) for t in blocks.triggers(3 * n + 1, range(n))
    ]
    sets = [errors(target, table_of(member)) for member in family]
    assert list(map(len, sets)) == [deceiver_errors(2**n)] * 2**n
    assert are_disjoint_deceivers(sets, 0)


@st.composite
def _proposed_sums(draw: st.DrawFn) -> tuple[int, int, int, int]:
    """(n, a, b, z), where z is the sum or differs from it in one bit."""
    n = draw(st.sampled_from([1, 2, 3, 4, 7, 10, 33, 70]))
    a, b = draw(st.tuples(*[st.integers(0, 2**n - 1)] * 2))
    flip = draw(st.just(0) | st.sampled_from([2**place for place in range(n + 1)]))
    return n, a, b, (a + b) ^ flip


def _bits(number: int, width: int) -> Bits:
    return tuple(map(int, f"{number:0{width}b}"))


def _with_linear_places(n: int) -> Circuit:
    circuit = addition.recogniser(n)
    *sums, top = circuit.gates

    def place(weight: int) -> int:
        return weight.bit_length() if weight > 0 else -weight.bit_length()

    wrong = [replace(gate, weights=tuple(map(place, gate.weights))) for gate in sums]
    return replace(circuit, gates=(*wrong, top))


@sampled(
    "addition-circuit",
    "Appendix D.1",
    _proposed_sums(),
    broken={
        "the places are worth 1, 2, 3, …": {"recogniser": _with_linear_places},
        "the lowest bit comes first": {"number": lambda bits: addition.number(bits[::-1])},
    },
    effort=0.6,
)
def the_circuit_accepts_only_the_true_sum(
    case: tuple[int, int, int, int],
    recogniser: Callable[[int], Circuit] = addition.recogniser,
    number: Callable[[Bits], int] = addition.number,
) -> None:
    """With the most significant bit first, the addition circuit accepts (a, b, z) exactly when
    z = a + b, for operands of up to 70 bits."""
    n, a, b, z = case
    x = _bits(a, n) + _bits(b, n) + _bits(z, n + 1)
    circuit, is_true = recogniser(n), z == a + b
    assert number(_bits(z, n + 1)) == z
    assert addition.is_sum(x) == is_true
    assert evaluate(circuit, x) == (is_true,)
    assert compiled(circuit).evaluate(np.array([x])).tolist() == [[is_true]]
