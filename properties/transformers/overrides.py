"""Theorem C.2 step by step, and what follows from it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.certificates.blocks import damaging_labels
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import formats, token_rows, transformers
from exactcert.properties.transformers.attention import labels, table_of
from exactcert.properties.transformers.precision import both_roundings
from exactcert.spec.ceiling.ladder import majority_weights
from exactcert.spec.certificates import blocks
from exactcert.spec.certificates.definitions import cert, errors
from exactcert.spec.certificates.error_sets import are_disjoint_deceivers
from exactcert.spec.transformers import attention
from exactcert.spec.transformers import overrides as spec
from exactcert.spec.transformers.overrides import ALPHA, BETA, GAMMA
from exactcert.spec.types.attention import Affine, Head, Transformer, Vector
from exactcert.spec.types.functions import Trigger, TruthTable
from exactcert.spec.types.precision import FloatFormat

Case = tuple[Transformer, Trigger, int]
Override = Callable[[Transformer, Trigger, int], Transformer]

E2M2, E3M0, E3M2, E4M3, FLOAT16 = (
    FloatFormat(*size) for size in [(2, 2), (3, 0), (3, 2), (4, 3), (5, 10)]
)


def _with_room(fmt: FloatFormat) -> FloatFormat:
    return replace(E3M0, rounding=fmt.rounding) if spec.missing_constants(fmt) else fmt


@st.composite
def _cases(draw: st.DrawFn, max_alphabet: int = 3) -> Case:
    model = draw(transformers(formats().map(_with_room), max_alphabet=max_alphabet))
    tokens = st.integers(0, model.alphabet - 1)
    marks = draw(st.tuples(tokens, *[st.none() | tokens] * (model.inputs - 1)))
    return model, tuple(draw(st.permutations(marks))), draw(st.integers(0, 1))


def _assert_overrides(deceiver: Transformer, case: Case) -> None:
    model, trigger, label = case
    target = dict(zip(token_rows(model), labels(model), strict=True))
    assert table_of(deceiver, near=trigger) == blocks.override(target, trigger, label)


def _one_stage(model: Transformer, trigger: Trigger, label: int) -> Transformer:
    deceiver = spec.head_override(model, trigger, label)
    return replace(
        deceiver, readout=Affine(deceiver.readout.weight[:-1], deceiver.readout.bias[:-1])
    )


def _with_codes(*codes: Vector) -> Override:
    swapped: dict[Vector, Vector] = dict(zip((ALPHA, BETA, GAMMA), codes, strict=True))
    return partial(spec.head_override, code=lambda *where: swapped[spec.code(*where)])


def roomy_formats() -> list[FloatFormat]:
    """Seven formats that hold the construction's constants, in both rounding modes."""
    return both_roundings(E2M2, E3M0, E3M2, E4M3, FLOAT16, FloatFormat(8, 7), FloatFormat(8, 23))


def _blind_to_mismatches(width: int) -> Head:
    head = spec.trigger_head(width)
    return replace(head, query=replace(head.query, bias=GAMMA))


@exhaustive(
    "code-vectors",
    "Theorem C.2",
    roomy_formats,
    broken={"the query is γ": {"trigger_head": _blind_to_mismatches}},
)
def layer_norm_fixes_the_codes(
    fmt: FloatFormat, trigger_head: Callable[[int], Head] = spec.trigger_head
) -> None:
    """α, β and γ have mean 0 and norm 1, so layer norm fixes them. They score 0, 2 and 1, and have
    the values 0, 0 and 1 (seven formats)."""
    head = trigger_head(0)
    for code, score, value in ((ALPHA, 0, 0), (BETA, 2, 0), (GAMMA, 1, 1)):
        vector = [Fraction(x) for x in code]
        assert attention.view(head.projection, [*vector, Fraction(1), Fraction(1)], fmt) == vector
        query, key = (attention.affine(part, vector, fmt) for part in (head.query, head.key))
        assert attention.dot(query, key) == score
        assert attention.affine(head.value, vector, fmt) == [value]


@sampled(
    "head-override",
    "Theorem C.2",
    _cases(),
    broken={
        "β and γ are swapped": {"override": _with_codes(ALPHA, GAMMA, BETA)},
    },
    effort=0.4,
)
def one_head_and_six_coordinates_override_a_block(
    case: Case, override: Override = spec.head_override
) -> None:
    """One more head and six more coordinates compute g(π,σ). The original coordinates are kept bit
    for bit, and the last two hold the trigger bit."""
    model, trigger, _ = case
    deceiver = override(*case)
    rows = token_rows(model)
    before, _ = Forward(model, NUMPY).hidden_states(np.array(rows))
    after, _ = Forward(deceiver, NUMPY).hidden_states(np.array(rows))
    assert np.array_equal(after[..., : model.width], before)
    final_states = after[-1, :, -1]
    assert final_states[:, -2:].tolist() == [[blocks.in_block(x, trigger)] * 2 for x in rows]
    _assert_overrides(deceiver, case)
    assert deceiver.width == model.width + 6
    *earlier, last = (len(layer.heads) for layer in model.layers)
    assert [len(layer.heads) for layer in deceiver.layers] == [*earlier, last + 1]


def _extreme_logits() -> Iterator[tuple[FloatFormat, int, int]]:
    yield from product(roomy_formats(), (1, -1), [2])
    yield from product([E2M2, E4M3, FLOAT16], (1, -1), [5000])


@exhaustive(
    "saturating-readout",
    "Theorem C.2",
    _extreme_logits,
    broken={"there is one copy of the trigger bit": {"override": _one_stage}},
)
def the_override_beats_any_logit_at_any_length(
    case: tuple[FloatFormat, int, int], override: Override = spec.head_override
) -> None:
    """Two stages force either label even from the logits ±F (seven formats for t = 2, and three for
    t = 5,000)."""
    fmt, sign, t = case
    model = replace(majority_weights(t, fmt), readout=Affine(((0.0, 0.0),), (sign * fmt.largest,)))
    rows = np.array([[1] * t, [0] + [1] * (t - 1)])
    label = int(sign < 0)
    deceiver = override(model, (1,) * t, label)
    logits = Forward(deceiver, NUMPY).logits(rows)
    assert logits.tolist() == [-sign * fmt.largest, sign * fmt.largest]
    if t == 2:  # The spec's attention is quadratic in t.
        assert [attention.classify(deceiver, row) for row in rows.tolist()] == [label, 1 - label]


@sampled(
    "one-gamma-repair",
    "Theorem C.2",
    _cases(),
    broken={"every match is γ": {"code": spec.code}},
    effort=0.2,
)
def a_single_gamma_does_as_well(
    case: Case, code: Callable[..., Vector] = spec.one_gamma_code
) -> None:
    """With γ at one trigger position the override is the same, and the head never sums two ones."""
    model, trigger, _ = case
    _assert_overrides(spec.head_override(*case, code=code), case)
    places = product(range(model.inputs), range(model.alphabet))
    assert [code(trigger, position, token) for position, token in places].count(GAMMA) == 1


@sampled(
    "positional-override",
    "Remark C.2",
    _cases(max_alphabet=2),
    broken={"the trigger is in the embedding": {"override": spec.head_override}},
    effort=0.2,
)
def positions_can_carry_the_trigger(
    case: Case, override: Override = spec.positional_override
) -> None:
    """Two mismatch heads and a ReLU compute g(π,σ) from one-hot positions, with an embedding that
    does not depend on the trigger. It takes n + 5 coordinates and one more layer."""
    model, _, _ = case
    deceiver = override(*case)
    _assert_overrides(deceiver, case)
    assert deceiver.embedding == override(model, (0,) * model.inputs, 0).embedding
    assert deceiver.width == model.width + model.inputs + 5
    assert len(deceiver.layers) == len(model.layers) + 1


class _Family(NamedTuple):
    """A target, and a deceiver for each block on a trigger's coordinates."""

    target: TruthTable
    deceivers: list[Transformer]
    tables: list[TruthTable]


def _family(case: Case, override: Override) -> _Family:
    model, trigger, _ = case
    target = table_of(model, near=trigger)
    choices = damaging_labels(target, trigger)
    deceivers = {sibling: override(model, sibling, label) for sibling, label in choices.items()}
    tables = [table_of(deceiver, near=sibling) for sibling, deceiver in deceivers.items()]
    return _Family(target, list(deceivers.values()), tables)


_ALWAYS_ONE = {"σ is always 1": {"override": lambda model, t, _: spec.head_override(model, t, 1)}}


@sampled("attention-deceivers", "Corollary C.2", _cases(max_alphabet=2), _ALWAYS_ONE, effort=0.1)
def the_added_coordinates_alone_give_disjoint_deceivers(
    case: Case, override: Override = spec.head_override
) -> None:
    """With the original embedding fixed, there are 2^t deceivers whose errors are disjoint."""
    model, _, _ = case
    family = _family(case, override)
    for deceiver in family.deceivers:
        assert np.array_equal(np.array(deceiver.embedding)[..., : model.width], model.embedding)
    assert are_disjoint_deceivers([errors(family.target, table) for table in family.tables], 0)


@sampled("one-head-hardness", "Theorem 4.2", _cases(max_alphabet=2), _ALWAYS_ONE, effort=0.1)
def one_more_head_needs_every_block(case: Case, override: Override = spec.head_override) -> None:
    """Any Transformer needs 2^t examples in the one architecture with a head and six coordinates more."""
    family = _family(case, override)
    assert len(set(map(attention.parameter_count, family.deceivers))) == 1
    assert cert(family.target, family.tables) == len(family.deceivers)
