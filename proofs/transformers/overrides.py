"""Theorem C.2, in every format that holds its constants."""

from fractions import Fraction
from typing import Any, get_args

from exactcert.proofs.engine.declaration import INDUCTION, exhaustive, proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.induction import Induction
from exactcert.proofs.engine.paths import Path
from exactcert.proofs.engine.stand_ins import numbered, some
from exactcert.proofs.transformers.formats import ROUNDING, any_format
from exactcert.spec.certificates.blocks import in_block
from exactcert.spec.transformers.attention import (
    add_stage,
    affine,
    attend_from,
    classify,
    compete,
    dot,
    hidden_states,
    layer_norm,
    mean,
    project,
    read_out,
    view,
)
from exactcert.spec.transformers.matrices import unit, zeros
from exactcert.spec.transformers.overrides import (
    ALPHA,
    BETA,
    COPIES,
    GAMMA,
    code,
    head_override,
    override_weight,
    trigger_head,
)
from exactcert.spec.types.attention import (
    Affine,
    Attention,
    Feedforward,
    Head,
    Layer,
    Transformer,
    linear,
)


@proved(
    "layer-norm-restores-codes",
    "Appendix C.4",
    about=[layer_norm, mean, dot],
    broken={"the norm is squared": Edit(layer_norm, "c / norm", "c / norm / norm")},
    trusts=[ROUNDING],
)
def layer_norm_restores_the_codes(path: Path) -> None:
    """In any symmetric format that holds ¼, ½, 1 and 2, layer norm takes each of α, β and γ to
    itself, also if it was halved or had ½ added. It takes 0 to 0."""
    vector = path.choice([ALPHA, BETA, GAMMA])
    scale, shift = map(Fraction, path.choice([(1, 0), (0.5, 0), (1, 0.5), (0, 0)]))
    with any_format(path) as fmt:
        found = layer_norm([scale * Fraction(x) + shift for x in vector], fmt)
    assert found == [Fraction(x if scale else 0) for x in vector]


@proved(
    "trigger-head",
    "Appendix C.4",
    about=[
        *(trigger_head, code, in_block),
        *(attend_from, compete, project, view, affine, layer_norm, mean, dot),
        *(linear, unit, zeros),
    ],
    broken={
        "a mismatch is coded as α": Edit(code, "else BETA", "else ALPHA"),
        "the lowest score wins": Edit(compete, "score > leaders", "score < leaders"),
    },
    trusts=[ROUNDING, INDUCTION],
)
def the_head_gives_the_trigger_bit(path: Path) -> None:
    """For any length, any trigger that fixes a position, and any symmetric format that holds ¼, ½, 1
    and 2, the trigger head gives 1 on the block and 0 off it, at a position that sees them all, under
    average and under unique attention. Beside the code is one original coordinate, of any value."""

    def invariant(is_triggered: Any, matches: Any, leaders: Any) -> Any:
        score, [total], size = leaders
        if not is_triggered:
            return matches and size >= 0 and score == total == 0
        return size >= 1 and (score, total) == ((1, size) if matches else (2, 0))

    induction = Induction(path, invariant)
    required, token = path.integers("pi token")
    trigger, tokens = induction.sequence(path.choice([None, required])), induction.sequence(token)
    path.assume(some(entry is not None for entry in trigger))
    is_inside = in_block(tokens, trigger)
    with any_format(path) as fmt:
        model = Transformer(fmt, (), (), Affine((), ()), path.choice(get_args(Attention)))
        head = trigger_head(1)

        def projected(vector: Any) -> Any:
            return project(head, [fmt.member("h"), *map(Fraction, vector + zeros(COPIES))], fmt)

        own = projected(path.choice([ALPHA, BETA, GAMMA]))
        visible = (projected(code(trigger, i, token)) for i, token in numbered(tokens))
        assert attend_from(own, visible, model) == [is_inside]


def _after_stages(fmt: Any, logit: Any, stages: int, bit: int, label: int) -> Any:
    """The readout of a first stage that gives the logit, and then of some that read the bit."""
    weight = override_weight(label, fmt.largest)
    readout = Affine(((0.0,), *[(weight,)] * stages), (logit, *[0.0] * stages))
    return read_out(readout, [Fraction(bit)], fmt)


@proved(
    "two-stages-force-the-label",
    "Appendix C.4",
    about=[read_out, add_stage, dot, override_weight],
    broken={"the weight is half of F": Edit(override_weight, "* largest", "* largest / 2")},
    trusts=[ROUNDING],
)
def two_stages_force_the_label(path: Path) -> None:
    """In any symmetric format that holds the constants, two readout stages of weight (2σ − 1)·F
    take any logit to that weight if the trigger bit is 1, and keep the logit if it is 0."""
    bit, label = path.choice([0, 1]), path.choice([0, 1])
    with any_format(path) as fmt:
        logit = fmt.member("logit")
        forced = fmt.largest if label else -fmt.largest
        assert override_weight(label, fmt.largest) == forced
        assert _after_stages(fmt, logit, COPIES, bit, label) == (forced if bit else logit)


@proved(
    "one-stage-is-not-enough",
    "Appendix C.4",
    about=[read_out, add_stage, dot, override_weight],
    broken={"the weight is twice F": Edit(override_weight, "* largest", "* largest * 2")},
    trusts=[ROUNDING],
)
def one_stage_never_rejects_the_largest_logit(path: Path) -> None:
    """In any symmetric format that holds the constants, one stage of weight −F takes the logit +F to 0, which
    still accepts."""
    with any_format(path) as fmt:
        assert _after_stages(fmt, fmt.largest, stages=1, bit=1, label=0) == 0


def _any_model(path: Path, fmt: Any, n: int, part: str) -> Transformer:
    """One layer of width 2, on n bits, with a head, a feedforward block or neither."""

    def vector(size: int) -> tuple[Any, ...]:
        return tuple(fmt.member("parameter") for _ in range(size))

    def matrix(rows: int, columns: int) -> tuple[Any, ...]:
        weights = tuple(vector(columns) for _ in range(rows))
        # A dot product skips a weight of 0, which would double the paths for each weight.
        path.assume(*(weight for row in weights for weight in row))
        return weights

    def any_map(rows: int, columns: int) -> Affine:
        return Affine(matrix(rows, columns), vector(rows))

    width = view_size = 2
    heads: tuple[Head, ...] = ()
    block = None
    if part == "head":
        query, key, value = (any_map(1, view_size) for _ in range(3))
        heads = (Head(matrix(view_size, width), query, key, value),)
    elif part == "feedforward":
        block = Feedforward(
            matrix(view_size, width), up=any_map(1, view_size), down=any_map(width, 1)
        )
    layer = Layer(heads, any_map(width, len(heads)), block)
    embedding = tuple(tuple(vector(width) for _ in range(n)) for _ in (0, 1))
    return Transformer(fmt, embedding, (layer,), readout=any_map(1, width))


@exhaustive(
    "head-override",
    about=[head_override, trigger_head, code, override_weight, classify, hidden_states],
    broken={"the head writes nothing": Edit(head_override, "(1.0,) * COPIES", "zeros(COPIES)")},
    trusts=[ROUNDING],
)
def one_head_overrides_any_weights(path: Path) -> None:
    """With any nonzero weights, in any symmetric format that holds the constants, one more head
    computes g(π,σ) and keeps the original coordinates (every input, trigger and σ, for one layer of
    width 2: with a head or a feedforward block for n = 1, and with neither for n = 2)."""
    n, part = path.choice([(1, "head"), (1, "feedforward"), (2, "neither")])
    trigger = tuple(path.choice([None, 0, 1]) for _ in range(n))
    path.assume(trigger != (None,) * n)
    x, label = tuple(path.choice([0, 1]) for _ in range(n)), path.choice([0, 1])
    with any_format(path) as fmt:
        model = _any_model(path, fmt, n, part)
        deceiver = head_override(model, trigger, label)
        assert classify(deceiver, x) == (label if in_block(x, trigger) else classify(model, x))
        kept = [h[: model.width] for h in hidden_states(deceiver, x)[-1]]
        assert kept == hidden_states(model, x)[-1]
