"""Addition, for operands of every length (appendices D.1 and D.2.3)."""

from dataclasses import replace
from typing import Any

from exactcert.proofs.engine.declaration import Function, proved
from exactcert.proofs.engine.symbols import Path
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.recogniser import addition as spec
from exactcert.spec.types.circuits import Circuit


def _one_sided(n: int) -> Circuit:
    return replace(spec.recogniser(n), outputs=(3 * n + 1,))


@proved(
    "addition-recogniser", {"only Z ≥ A + B is tested": {"recogniser": _one_sided}}, "Section 5"
)
def three_gates_recognise_addition(path: Path, recogniser: Function = spec.recogniser) -> None:
    """For every n, the three gates accept exactly z = a + b. The gates are linear, so the leading
    bits can stand as one integer: it holds for any integers, and a further bit is Horner's rule."""
    a, b, z = path.integers("A B Z")
    a_bit, b_bit, z_bit, top = path.bits("a b z top")
    assert evaluate(recogniser(1), (a, b, top, z)) == (spec.is_sum((a, b, top, z)),)
    longer = a, a_bit, b, b_bit, top, z, z_bit
    folded = spec.number((a, a_bit)), spec.number((b, b_bit)), 0, spec.number((top, z, z_bit))
    assert evaluate(recogniser(2), longer) == evaluate(recogniser(1), folded)
    assert spec.is_sum(longer) == spec.is_sum(folded)


@proved(
    "addition-deceivers", {"true sums count as errors": {"deceiver_errors": lambda v: 2 * v * v}}
)
def each_operand_has_one_true_sum(
    path: Path, deceiver_errors: Function = spec.deceiver_errors
) -> None:
    """For every n, a + b is one of the 2^(n+1) candidates, so a block has 2^n true sums."""
    n, a, b = path.integers("n a b")
    operands, candidates = 2**n, 2 ** (n + 1)
    path.assume(n >= 1, a >= 0, b >= 0, a < operands, b < operands)
    assert 0 <= a + b < candidates
    assert deceiver_errors(operands) == operands * candidates - operands


@proved(
    "column-recurrence",
    {"the carry is ignored": {"column": lambda a, b, _: spec.column(a, b, 0)}},
    "Appendix D.2.3",
)
def the_columns_add(path: Path, column: Function = spec.column) -> None:
    """For every n, the column states give the true sum. Invariant: the low k bits of z and the carry
    make up the low k bits of a and b, and the last column leaves no carry."""
    k, low_a, low_b, low_z = path.integers("k A B Z")
    a, b, carry = path.bits("a b carry")

    def invariant(place: Any, low_a: Any, low_b: Any, low_z: Any, carry: Any) -> Any:
        return low_z + carry * place == low_a + low_b

    assert invariant(1, 0, 0, 0, 0)
    place = 2**k
    path.assume(k >= 0, invariant(place, low_a, low_b, low_z, carry))
    operand_sum, total, bit, next_carry = column(a, b, carry)
    assert (operand_sum, total) == (a + b, 2 * next_carry + bit)
    assert 0 <= bit <= 1 and 0 <= next_carry <= 1
    assert invariant(
        2 * place, low_a + a * place, low_b + b * place, low_z + bit * place, next_carry
    )
    assert column(0, 0, carry)[3] == 0
