"""Transformers for g(π,σ): Theorem C.2, and the positional variant of Remark C.2."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from exactcert.spec.transformers.matrices import outer, unit, zeros
from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.attention import (
    Affine,
    Feedforward,
    Head,
    Layer,
    Matrix,
    Transformer,
    Vector,
    linear,
)
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat

ALPHA = (0.5, 0.5, -0.5, -0.5)
"""The code of a position outside the trigger."""
BETA = (0.5, -0.5, 0.5, -0.5)
"""The code of a trigger position that does not match."""
GAMMA = (0.5, -0.5, -0.5, 0.5)
"""The code of a trigger position that matches."""
QUERY = (2.0, -1.0, 1.0, 0.0)
"""It scores α, β and γ as 0, 2 and 1, so a mismatch wins if there is one."""
VALUE = (0.0, -1.0, -1.0, 0.0)
"""It gives 1 for γ, and 0 for α and β."""

CODE_SIZE = len(ALPHA)
COPIES = 2
"""Of the trigger bit. Each gets a readout stage, since one stage takes the logit +F only to 0."""

CONSTANTS = (Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2))
"""What D_p must hold. The paper omits ¼, the square of a code's coordinate."""


def missing_constants(fmt: FloatFormat) -> list[Fraction]:
    """Empty exactly when p ≥ p₀."""
    return [constant for constant in CONSTANTS if truncate(constant, fmt) != constant]


def code(trigger: Trigger, position: int, token: int) -> Vector:
    """C_i(a)."""
    if trigger[position] is None:
        return ALPHA
    return GAMMA if token == trigger[position] else BETA


def one_gamma_code(trigger: Trigger, position: int, token: int) -> Vector:
    """γ at the first trigger position only, so that the head averages a single 1 however long t is."""
    usual = code(trigger, position, token)
    is_first = position == next(i for i, required in enumerate(trigger) if required is not None)
    return ALPHA if usual == GAMMA and not is_first else usual


def trigger_head(width: int) -> Head:
    """G, for a stream of the original coordinates, a code, and two trigger bits."""
    coordinates = range(CODE_SIZE)
    return Head(
        projection=tuple(unit(width + i, width + CODE_SIZE + COPIES) for i in coordinates),
        query=Affine((zeros(CODE_SIZE),) * CODE_SIZE, QUERY),
        key=linear(tuple(unit(i, CODE_SIZE) for i in coordinates)),
        value=linear((VALUE,)),
    )


def head_override(
    model: Transformer,
    trigger: Trigger,
    label: int,
    code: Callable[[Trigger, int, int], Vector] = code,
) -> Transformer:
    """Theorem C.2: one more head in the last layer, and six more coordinates."""
    _require_room(model, trigger)
    wider = _widened(model, lambda token, i: code(trigger, i, token) + zeros(COPIES), label)
    *earlier, last = wider.layers
    writes = zeros(model.width + CODE_SIZE) + (1.0,) * COPIES
    weight = tuple((*row, write) for row, write in zip(last.output.weight, writes, strict=True))
    heads = (*last.heads, trigger_head(model.width))
    extended = Layer(heads, Affine(weight, last.output.bias), last.feedforward)
    return replace(wider, layers=(*earlier, extended))


def positional_override(model: Transformer, trigger: Trigger, label: int) -> Transformer:
    """Remark C.2: the embedding gains only one-hot positions and the bit, and weights hold the trigger.

    Head b gives m_b = 1 if some position that should be b is not, and z = ReLU(1 − m₀ − m₁). The
    combiner needs a pre-norm of its own, so this takes one more layer, and n + 5 coordinates.
    """
    _require_room(model, trigger)
    if model.alphabet != 2:
        raise InputError("the positional construction is for inputs of bits")
    m, n = model.width, model.inputs
    scratch = zeros(2 + COPIES)  # m₀, m₁ and the copies of z.
    wider = _widened(model, lambda token, i: (*unit(i, n), float(token), *scratch), label)

    def mismatch_head(bit: int) -> Head:
        # c = [selected] + [token ≠ bit] − 1 is 1 only at a mismatch, and layer norm fixes c·α.
        # As [token ≠ bit] = bit + (1 − 2·bit)·token, the positions carry the constant part.
        by_position = [float(required == bit) + bit - 1 for required in trigger]
        c = (*zeros(m), *by_position, 1.0 - 2 * bit, *scratch)
        return Head(
            projection=outer(ALPHA, c),
            query=Affine((zeros(CODE_SIZE),), (1.0,)),
            key=linear((ALPHA,)),
            value=linear((ALPHA if bit in trigger else zeros(CODE_SIZE),)),
        )

    before = zeros(m + n + 1)
    combiner = Feedforward(
        projection=outer(ALPHA, (*before, 1.0, 1.0, 0.0, 0.0)),
        up=Affine(outer((-2.0,), ALPHA), (1.0,)),
        down=linear(outer((*before, 0.0, 0.0, 1.0, 1.0), (1.0,))),
    )
    output = linear((*outer(before, zeros(2)), (1.0, 0.0), (0.0, 1.0), zeros(2), zeros(2)))
    detector = Layer((mismatch_head(0), mismatch_head(1)), output, combiner)
    return replace(wider, layers=(*wider.layers, detector))


def override_weight(label: int, largest: float) -> float:
    """(2σ − 1)·F."""
    return (2 * label - 1) * largest


def _widened(model: Transformer, features: Callable[[int, int], Vector], label: int) -> Transformer:
    """The model beside new coordinates that it ignores. The last two each get a readout stage."""
    extra = len(features(0, 0))

    def reading(matrix: Matrix) -> Matrix:
        return tuple(row + zeros(extra) for row in matrix)

    def writing(part: Affine) -> Affine:
        zero_rows = (zeros(len(part.weight[0])),) * extra
        return Affine(part.weight + zero_rows, part.bias + zeros(extra))

    def widened(layer: Layer) -> Layer:
        heads = tuple(replace(head, projection=reading(head.projection)) for head in layer.heads)
        block = layer.feedforward
        if block is not None:
            block = Feedforward(reading(block.projection), block.up, writing(block.down))
        return Layer(heads, writing(layer.output), block)

    width = model.width + extra
    weight = override_weight(label, model.format.largest)
    stages = tuple(outer((weight,), unit(copy, width))[0] for copy in range(width - COPIES, width))
    return replace(
        model,
        embedding=tuple(
            tuple(vector + features(token, i) for i, vector in enumerate(vectors))
            for token, vectors in enumerate(model.embedding)
        ),
        layers=tuple(map(widened, model.layers)),
        readout=Affine(reading(model.readout.weight) + stages, model.readout.bias + zeros(COPIES)),
    )


def _require_room(model: Transformer, trigger: Trigger) -> None:
    if not model.format.is_signed:
        raise InputError(f"{model.format} has no negative numbers, which the construction needs")
    if missing := missing_constants(model.format):
        raise InputError(
            f"{model.format} is below p₀: it lacks {missing[0]}, and the construction needs "
            "1/4, 1/2, 1 and 2; the smallest formats that hold them are e2m2 and e3m0"
        )
    if not model.layers or trigger.count(None) == len(trigger):
        raise InputError("the construction needs a layer, and a trigger that fixes some position")
