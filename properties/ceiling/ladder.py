"""The claims of *The Transformer Depth Ceiling* about circuits and attention."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.circuits.evaluators import table_of
from exactcert.properties.declaration import CHAPTER, exhaustive, imported
from exactcert.properties.transformers.precision import both_roundings
from exactcert.spec.ceiling import ladder as spec
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import functions
from exactcert.spec.circuits.semantics import depth, is_in_family, size, with_not_gates
from exactcert.spec.transformers.attention import classify
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.precision import FloatFormat

LONGEST_FOR_THE_SPEC = 7
"""Its attention takes a rational operation for each pair of positions."""


@exhaustive(
    "counting-gates",
    CHAPTER,
    lambda: range(1, 7),
    broken={
        "majority is more than half": {"majority": lambda n: functions.at_least(n, n // 2 + 1)}
    },
)
def one_threshold_gate_counts(
    n: int, majority: Callable[[int], Circuit] = functions.majority
) -> None:
    """One threshold gate computes OR, AND, or MAJORITY, which is at least half (n ≤ 6)."""
    gates = functions.any_of(n), functions.all_of(n), majority(n), functions.zero(n)
    tables = list(map(table_of, gates))
    for gate in gates:
        assert size(gate) == depth(gate) == 1
        assert is_in_family(gate, "tc0")
    for x in cube(n):
        assert [table[x] for table in tables] == [any(x), all(x), 2 * sum(x) >= n, 0]


@exhaustive(
    "exactly-k",
    CHAPTER,
    lambda: [(n, k) for n in range(1, 6) for k in range(n + 1)],
    broken={"the second gate is left out": {"exactly": functions.at_least}},
)
def two_thresholds_detect_a_count(
    case: tuple[int, int], exactly: Callable[[int, int], Circuit] = spec.exactly
) -> None:
    """Th_{≥k} ∧ ¬Th_{≥k+1} fires on exactly k ones, with three gates in two levels (n ≤ 5)."""
    n, k = case
    assert table_of(exactly(n, k)) == {x: sum(x) == k for x in cube(n)}
    assert (size(exactly(n, k)), depth(exactly(n, k))) == (3, 2)


@exhaustive(
    "parity-in-tc0",
    CHAPTER,
    lambda: range(1, 8),
    broken={"only a count of 1 is odd": {"parity_circuit": lambda n: spec.exactly(n, 1)}},
)
def parity_has_a_linear_circuit_of_depth_three(
    n: int, parity_circuit: Callable[[int], Circuit] = spec.parity_circuit
) -> None:
    """PARITY takes 3⌈n/2⌉ + 1 gates in depth 3, or depth 4 if NOT gates count (n ≤ 7)."""
    circuit = parity_circuit(n)
    assert table_of(circuit) == {x: sum(x) % 2 for x in cube(n)}
    assert table_of(functions.parity(n)) == table_of(circuit)
    assert size(circuit) == 3 * math.ceil(n / 2) + 1
    assert depth(circuit) == 3
    assert depth(with_not_gates(circuit)) == 4


@exhaustive(
    "averaging-counts",
    CHAPTER,
    lambda: both_roundings(*(FloatFormat(*sizes) for sizes in [(2, 1), (2, 2), (3, 0), (3, 2)])),
    broken={"the limit is two higher": {"longest": lambda fmt: spec.longest_majority(fmt) + 2}},
)
def averaging_attention_computes_majority(
    fmt: FloatFormat, longest: Callable[[FloatFormat], int] = spec.longest_majority
) -> None:
    """One averaging head computes MAJORITY up to a length set by its format, and fails at the next
    odd length (four formats, in both modes; the short lengths and the longest)."""

    def is_right(n: int) -> bool:
        ones = np.unique(np.clip([0, n // 2 - 1, n // 2, n // 2 + 1, n], 0, n))
        rows = (np.arange(n) < ones[:, None]).astype(int)
        model = spec.majority_weights(n, fmt)
        accepts = Forward(model, NUMPY).logits(rows) >= 0
        if n <= LONGEST_FOR_THE_SPEC:
            assert [classify(model, row) for row in rows.tolist()] == accepts.tolist()
        return np.array_equal(accepts, 2 * ones >= n)

    limit = longest(fmt)
    next_odd = limit + 2 if limit % 2 else limit + 1
    assert all(map(is_right, [*range(1, min(9, limit)), limit - 1, limit]))
    assert not is_right(next_odd)
    assert spec.majority_transformer(limit, fmt) == spec.majority_weights(limit, fmt)


@exhaustive(
    "exponential-width",
    CHAPTER,
    lambda: product((0, 1), repeat=8),
    broken={
        "the table is read backwards": {"from_table": lambda ys: functions.from_table(ys[::-1])}
    },
)
def two_levels_compute_anything(
    column: tuple[int, ...], from_table: Callable[..., Circuit] = functions.from_table
) -> None:
    """Any function has a circuit of depth 2, with a gate for each input that it accepts (n = 3)."""
    circuit = from_table(column)
    assert tuple(table_of(circuit).values()) == column
    assert size(circuit) == sum(column) + 1
    assert depth(circuit) <= 2


_CITED = {
    "class-inclusions": "AC⁰ ⊆ TC⁰ ⊆ NC¹ ⊆ NC² ⊆ P, and TC⁰ is the same with MAJORITY gates alone.",
    "ceiling": "Fixed-depth log-precision Transformers with no decoding lie in logspace-uniform "
    "TC⁰ (Merrill and Sabharwal), and those with saturated attention in TC⁰ (Merrill, Sabharwal "
    "and Smith).",
    "unique-attention-in-ac0": "Unique hard attention stays inside AC⁰ (Hao, Angluin and Frank).",
    "parity-not-in-ac0": "PARITY is not in AC⁰ (Furst, Saxe and Sipser; Håstad), so neither is MAJORITY.",
    "solvable-groups-in-tc0": "Iterated composition in a solvable group, such as S₃, is in ACC⁰ ⊆ TC⁰ "
    "(Barrington and Thérien).",
    "barrington": "Iterated composition in S₅ is NC¹-complete (Barrington).",
    "complete-problems": "Reachability is NL-complete, and Datalog and EL completion are P-complete, so a "
    "fixed-depth Transformer for the latter would give P = NC.",
    "decoding-reaches-p": "With polynomially many decoding steps, Transformers decide exactly P (Merrill "
    "and Sabharwal).",
    "separations": "Conjecture, never proved: TC⁰ ≠ NC¹ and NC ≠ P. Only under it are S₅ and the "
    "P-complete problems out of a fixed-depth Transformer's reach.",
}
cited = [imported(claim, CHAPTER, statement) for claim, statement in _CITED.items()]
