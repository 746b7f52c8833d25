"""The attention ladder of *The Transformer Depth Ceiling*: averaging counts, and counting gives PARITY."""

from fractions import Fraction
from math import ceil

from exactcert.spec.transformers.matrices import outer, unit, zeros
from exactcert.spec.transformers.overrides import ALPHA
from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.attention import Head, Layer, Transformer, linear
from exactcert.spec.types.circuits import Circuit, Draft, Wire
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat


def longest_majority(fmt: FloatFormat) -> int:
    """The largest n for which the narrowest defeat, an average of −F/n, does not round to 0."""
    steps = Fraction(fmt.largest) / Fraction(fmt.magnitude(1))
    return int(steps) if fmt.rounding == "toward-zero" else ceil(2 * steps) - 1


def majority_weights(n: int, fmt: FloatFormat) -> Transformer:
    """One head that attends to every position, and averages +F for a 1 and −F for a 0."""
    blind = linear((zeros(len(ALPHA)),))
    # Coordinate 0 holds the vote, ±1, so the head's view is ±α. Coordinate 1 gets the average.
    value = linear(((fmt.largest, 0.0, -fmt.largest, 0.0),))
    head = Head(projection=outer(ALPHA, unit(0, 2)), query=blind, key=blind, value=value)
    layer = Layer(heads=(head,), output=linear(((0.0,), (1.0,))))
    embedding = tuple(((vote, 0.0),) * n for vote in (-1.0, 1.0))
    return Transformer(fmt, embedding, layers=(layer,), readout=linear((unit(1, 2),)))


def majority_transformer(n: int, fmt: FloatFormat) -> Transformer:
    """MAJORITY (at least half) on n bits, or a refusal where the format cannot keep it right."""
    if not fmt.is_signed:
        raise InputError(f"{fmt} has no negative numbers, which the construction needs")
    if any(truncate(constant, fmt) != constant for constant in (Fraction(1, 2), Fraction(1))):
        raise InputError(f"{fmt} lacks 1/2 or 1, which the majority Transformer needs")
    if n > longest_majority(fmt):
        raise InputError(
            f"{fmt} can average at most {longest_majority(fmt):,} votes: "
            "past that, a defeat by one vote rounds to 0 and is accepted"
        )
    return majority_weights(n, fmt)


def _exactly(draft: Draft, k: int) -> Wire:
    inputs, weights = range(draft.inputs), [1] * draft.inputs
    enough = draft.threshold(inputs, weights, k)
    too_many = draft.threshold(inputs, weights, k + 1)
    return draft.add("and", [enough, ~too_many])


def exactly(n: int, k: int) -> Circuit:
    """E_k = Th_{≥k} ∧ ¬Th_{≥k+1}."""
    draft = Draft(n)
    return draft.circuit(_exactly(draft, k))


def parity_circuit(n: int) -> Circuit:
    """The OR of E_k over odd k. Depth 3, or 4 if NOT gates count."""
    draft = Draft(n)
    return draft.circuit(draft.add("or", [_exactly(draft, k) for k in range(1, n + 1, 2)]))
