"""Theorem C.2 step by step, and what follows from it."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.certificates.blocks import siblings
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import formats, token_rows, transformers
from exactcert.properties.transformers.attention import labels
from exactcert.properties.transformers.precision import both_roundings
from exactcert.spec.ceiling.ladder import majority_weights
from exactcert.spec.certificates import blocks
from exactcert.spec.certificates.definitions import cert, errors
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers
from exactcert.spec.classes.enumeration import as_table
from exactcert.spec.transformers import attention
from exactcert.spec.transformers import overrides as spec
from exactcert.spec.transformers.overrides import ALPHA, BETA, GAMMA
from exactcert.spec.types.attention import Affine, Transformer, Vector
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat

Case = tuple[Transformer, Trigger, int]
Override = Callable[[Transformer, Trigger, int], Transformer]

E2M2, E3M0, E3M2, E4M3, FLOAT16 = (
    FloatFormat(*size) for size in [(2, 2), (3, 0), (3, 2), (4, 3), (5, 10)]
)


@st.composite
def cases(draw: st.DrawFn, max_alphabet: int = 3) -> Case:
    roomy = formats().map(
        lambda fmt: (
            replace(fmt, exponent_bits=3, mantissa_bits=0) if spec.missing_constants(fmt) else fmt
        )
    )
    model = draw(transformers(roomy, max_alphabet=max_alphabet))
    tokens = st.integers(0, model.alphabet - 1)
    marks = draw(st.tuples(tokens, *[st.none() | tokens] * (model.inputs - 1)))
    return model, tuple(draw(st.permutations(marks))), draw(st.integers(0, 1))


def assert_overrides(deceiver: Transformer, case: Case) -> None:
    model, trigger, label = case
    target = dict(zip(token_rows(model), labels(model), strict=True))
    assert labels(deceiver) == list(blocks.override(target, trigger, label).values())


def _one_stage(model: Transformer, trigger: Trigger, label: int) -> Transformer:
    deceiver = spec.head_override(model, trigger, label)
    return replace(
        deceiver, readout=Affine(deceiver.readout.weight[:-1], deceiver.readout.bias[:-1])
    )


def _with_codes(*codes: Vector) -> Override:
    swapped: dict[Vector, Vector] = dict(zip((ALPHA, BETA, GAMMA), codes, strict=True))
    return partial(spec.head_override, code=lambda *where: swapped[spec.code(*where)])


def roomy_formats() -> list[FloatFormat]:
    return both_roundings(E2M2, E3M0, E3M2, E4M3, FLOAT16, FloatFormat(8, 7), FloatFormat(8, 23))


@exhaustive(
    "code-vectors", "Theorem C.2", roomy_formats, broken={"the codes have entries ±1": {"scale": 2}}
)
def layer_norm_fixes_the_codes(fmt: FloatFormat, scale: int = 1) -> None:
    """α, β and γ have mean 0 and norm 1, so layer norm fixes them. They score 0, 2 and 1, and have
    the values 0, 0 and 1 (seven formats here; the proof is for any that holds the constants)."""
    head = spec.trigger_head(0)
    for code, score, value in ((ALPHA, 0, 0), (BETA, 2, 0), (GAMMA, 1, 1)):
        vector = [scale * Fraction(x) for x in code]
        assert attention.view(head.projection, [*vector, Fraction(1), Fraction(1)], fmt) == vector
        query, key = (attention.affine(part, vector, fmt) for part in (head.query, head.key))
        assert attention.dot(query, key) == score
        assert attention.affine(head.value, vector, fmt) == [value]


@sampled(
    "head-override",
    "Theorem C.2",
    cases(),
    broken={
        "β and γ are swapped": {"override": _with_codes(ALPHA, GAMMA, BETA)},
        "there is one copy of the trigger bit": {"override": _one_stage},
    },
    effort=0.6,
)
def one_head_and_six_coordinates_override_a_block(
    case: Case, override: Override = spec.head_override
) -> None:
    """One more head and six more coordinates compute g(π,σ). The original coordinates are kept bit
    for bit, and the last two hold the trigger bit."""
    (model, trigger, label), deceiver = case, override(*case)
    rows = np.array(token_rows(model))
    before, after = (Forward(m, NUMPY).hidden_states(rows)[0] for m in (model, deceiver))
    assert np.array_equal(after[..., : model.width], before)
    assert after[-1, :, -1, -2:].tolist() == [
        [blocks.in_block(x, trigger)] * 2 for x in token_rows(model)
    ]
    assert_overrides(deceiver, case)
    assert attention.classify(deceiver, [token or 0 for token in trigger]) == label
    heads = [
        len(new.heads) - len(old.heads)
        for new, old in zip(deceiver.layers, model.layers, strict=True)
    ]
    assert (deceiver.width - model.width, heads[-1], sum(heads)) == (6, 1, 1)


@exhaustive(
    "saturating-readout",
    "Theorem C.2",
    lambda: product(roomy_formats(), (1, -1), (1, 5000)),
    broken={"there is one copy of the trigger bit": {"override": _one_stage}},
)
def the_override_beats_any_logit_at_any_length(
    case: tuple[FloatFormat, int, int], override: Override = spec.head_override
) -> None:
    """Two stages force either label even from the logits ±F, and for t = 5,000 (seven formats; the
    proof is for any monotone saturating τ_p)."""
    fmt, sign, t = case
    model = replace(majority_weights(t, fmt), readout=Affine(((0.0, 0.0),), (sign * fmt.largest,)))
    rows = np.array([[1] * t, [0] + [1] * (t - 1)])
    logits = Forward(override(model, (1,) * t, int(sign < 0)), NUMPY).logits(rows)
    assert logits.tolist() == [-sign * fmt.largest, sign * fmt.largest]


@sampled(
    "one-gamma-repair",
    "Theorem C.2",
    cases(),
    broken={"every match is γ": {"code": spec.code}},
    effort=0.3,
)
def a_single_gamma_does_as_well(
    case: Case, code: Callable[..., Vector] = spec.one_gamma_code
) -> None:
    """With γ at one trigger position the override is the same, and the head never sums two ones."""
    model, trigger, _ = case
    assert_overrides(spec.head_override(*case, code=code), case)
    assert (
        sum(
            code(trigger, i, a) == GAMMA for i in range(model.inputs) for a in range(model.alphabet)
        )
        == 1
    )


@sampled(
    "positional-override",
    "Remark C.2",
    cases(max_alphabet=2),
    broken={"the trigger is in the embedding": {"override": spec.head_override}},
    effort=0.4,
)
def positions_can_carry_the_trigger(
    case: Case, override: Override = spec.positional_override
) -> None:
    """Two mismatch heads and a ReLU compute g(π,σ) from one-hot positions, with an embedding that
    does not depend on the trigger. It takes n + 5 coordinates and one more layer."""
    model, deceiver = case[0], override(*case)
    assert_overrides(deceiver, case)
    assert deceiver.embedding == override(model, (0,) * model.inputs, 0).embedding
    assert (deceiver.width - model.width, len(deceiver.layers) - len(model.layers)) == (
        model.inputs + 5,
        1,
    )


def _deceivers(model: Transformer, trigger: Trigger, override: Override) -> list[Transformer]:
    target = as_table(tuple(labels(model)))
    return [
        override(model, t, blocks.deceiver(target, t)[blocks.block(t)[0]])
        for t in siblings(trigger)
    ]


_ALWAYS_ONE = {"σ is always 1": {"override": lambda model, t, _: spec.head_override(model, t, 1)}}


@sampled("attention-deceivers", "Corollary C.2", cases(max_alphabet=2), _ALWAYS_ONE, effort=0.3)
def the_added_coordinates_alone_give_disjoint_deceivers(
    case: Case, override: Override = spec.head_override
) -> None:
    """With the original embedding fixed, there are 2^t deceivers whose errors are disjoint."""
    model, trigger, _ = case
    family = _deceivers(model, trigger, override)
    target = as_table(tuple(labels(model)))
    assert all(
        np.array_equal(np.array(g.embedding)[..., : model.width], model.embedding) for g in family
    )
    assert are_disjoint_deceivers([errors(target, as_table(tuple(labels(g)))) for g in family], 0)


@sampled("one-head-hardness", "Theorem 4.2", cases(max_alphabet=2), _ALWAYS_ONE, effort=0.3)
def one_more_head_needs_every_block(case: Case, override: Override = spec.head_override) -> None:
    """Any Transformer needs 2^t examples in the one architecture with a head and six coordinates more."""
    model, trigger, _ = case
    family = _deceivers(model, trigger, override)
    assert len(set(map(attention.parameter_count, family))) == 1
    assert cert(
        as_table(tuple(labels(model))), [as_table(tuple(labels(g))) for g in family]
    ) == len(family)
