"""Rounding and division as threshold gates, against τ_p."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from exactcert.impl.circuits.simulation import truth_tables
from exactcert.properties.declaration import exhaustive
from exactcert.properties.transformers.precision import both_roundings
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.transformers.gate_arithmetic import GateArithmetic, Number
from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.circuits import Draft
from exactcert.spec.types.precision import FloatFormat


@exhaustive(
    "gate-arithmetic",
    "Proposition C.1",
    lambda: both_roundings(FloatFormat(2, 1), FloatFormat(3, 0)),
    broken={
        "the mode is ignored": {
            "arithmetic": lambda draft, fmt: GateArithmetic(
                draft, replace(fmt, rounding="nearest-even")
            )
        }
    },
)
def gates_round_as_the_spec_does(
    fmt: FloatFormat, arithmetic: Callable[[Draft, FloatFormat], GateArithmetic] = GateArithmetic
) -> None:
    """A row of threshold gates gives τ_p of a sum or a quotient, at ties too (every eighth from −4
    to 4, divided by 1 and 3, in two formats and both modes)."""
    draft = Draft(7)
    gates = arithmetic(draft, fmt)
    x = Number(Fraction(-4), {place: Fraction(2**place, 8) for place in range(6)})
    y = Number(Fraction(1), {6: Fraction(2)})
    rounded, quotient = gates.rounded(x), gates.quotient(x, y)
    every_signal = draft.circuit(*range(draft.inputs + len(draft.gates)))
    for bits, simulated in zip(cube(draft.inputs), truth_tables(every_signal).T, strict=True):
        signals = dict(enumerate(evaluate(every_signal, bits)))
        assert simulated.tolist() == list(signals.values())
        assert rounded.at(signals) == truncate(x.at(signals), fmt)
        assert quotient.at(signals) == truncate(x.at(signals) / y.at(signals), fmt)
