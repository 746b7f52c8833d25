"""Binary addition (appendices D.1 and D.2.3)."""

from typing import Any

from exactcert.proofs.engine.declaration import INDUCTION, exhaustive, proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.induction import Induction
from exactcert.proofs.engine.paths import Path
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.recogniser.addition import (
    add_column,
    column,
    column_sum,
    is_sum,
    number,
    recogniser,
    with_next_bit,
)


@exhaustive(
    "addition-recogniser",
    "Section 5",
    about=[recogniser, is_sum, evaluate],
    broken={"one comparison is enough": Edit(recogniser, "[1, 1], 2", "[1, 1], 1")},
)
def three_gates_recognise_addition(path: Path) -> None:
    """Three threshold gates accept exactly z = a + b (every input, for operands of up to 10 bits)."""
    circuit = recogniser(path.choice(range(1, 11)))
    # Any integers, and so any bits: Z3 then compares two linear forms, and need not try each input.
    x = tuple(path.integers("x " * circuit.inputs))
    assert evaluate(circuit, x) == (is_sum(x),)


@proved(
    "column-recurrence",
    "Appendix D.2.3",
    about=[column_sum, add_column, column, number, with_next_bit],
    broken={"the carry is ignored": Edit(column, "a + b + carry", "a + b")},
    trusts=[INDUCTION],
)
def the_columns_add(path: Path) -> None:
    """For operands of any length, the bits z_k of the columns and the last carry spell a + b."""

    def invariant(low_a: Any, low_b: Any, state: Any) -> Any:
        low_sum, carry = state
        carried = low_sum.place if carry else 0
        in_step = low_a.place == low_b.place == low_sum.place and 0 <= carry <= 1
        return in_step and low_sum.value + carried == low_a.value + low_b.value

    induction = Induction(path, invariant)
    a, b = (induction.sequence(path.choice([0, 1])) for _ in "ab")
    assert number(a) + number(b) == column_sum(a, b)
