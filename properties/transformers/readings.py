"""The other readings of the paper's arithmetic, each with the case in which Theorem C.2 fails."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from exactcert.properties.declaration import exhaustive
from exactcert.properties.transformers.overrides import E3M2, E4M3, FLOAT16, roomy_formats
from exactcert.spec.transformers import attention, readings
from exactcert.spec.transformers import overrides as spec
from exactcert.spec.transformers.overrides import ALPHA
from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.attention import Affine
from exactcert.spec.types.precision import FloatFormat

Mean = Callable[[list[Fraction], FloatFormat], Fraction]
Weight = Callable[[int, float], float]


def _forces_zero(
    bit: Fraction, fmt: FloatFormat, stages: int = 2, override_weight: Weight = spec.override_weight
) -> bool:
    """Whether this much of the trigger bit turns the logit +F into a rejection."""
    weight = override_weight(0, fmt.largest)
    readout = Affine(((0.0,), *[(weight,)] * stages), (fmt.largest, *[0.0] * stages))
    return attention.read_out(readout, [bit], fmt) < 0


def _assert_first_fails_at(t: int, mean: Mean, fmt: FloatFormat) -> None:
    # The mean of t ones only falls as t grows, so the two sides of the edge settle it.
    assert _forces_zero(mean([Fraction(1)] * (t - 1), fmt), fmt)
    assert not _forces_zero(mean([Fraction(1)] * t, fmt), fmt)
    assert _forces_zero(mean([Fraction(1)], fmt), fmt), "the one-γ repair averages a single 1"


_OUR_MEAN = {"our reading": {"mean": attention.mean}}


@exhaustive(
    "reading-stepwise-sum",
    "Appendix C.2",
    lambda: [(E3M2, 15), (E4M3, 31), (FLOAT16, 4095)],
    _OUR_MEAN,
)
def a_stepwise_sum_breaks_the_override(
    case: tuple[FloatFormat, int], mean: Mean = readings.mean_of_stepwise_sum
) -> None:
    """If attention rounds after each addition, Theorem C.2 fails at t = 15 in e3m2, 31 in e4m3 and
    4,095 in float16."""
    fmt, t = case
    _assert_first_fails_at(t, mean, fmt)


@exhaustive(
    "reading-rounded-sum",
    "Appendix C.2",
    lambda: [(E3M2, 25), (replace(E3M2, uses_top_exponent=True), 50), (E4M3, 452)],
    _OUR_MEAN,
)
def a_rounded_sum_breaks_the_override(
    case: tuple[FloatFormat, int], mean: Mean = readings.mean_of_rounded_sum
) -> None:
    """If attention rounds its sum before dividing, Theorem C.2 fails at t = 25 in e3m2, 50 in
    e3m2fn and 452 in e4m3."""
    fmt, t = case
    _assert_first_fails_at(t, mean, fmt)


@exhaustive(
    "reading-one-copy",
    "Theorem C.2",
    roomy_formats,
    broken={"a weight may exceed F": {"weight": lambda *given: 2 * spec.override_weight(*given)}},
)
def one_copy_of_the_bit_is_not_enough(
    fmt: FloatFormat, weight: Weight = spec.override_weight
) -> None:
    """With one copy of the trigger bit, σ = 0 fails at the logit +F, since 0 accepts (seven formats)."""
    assert not _forces_zero(Fraction(1), fmt, stages=1, override_weight=weight)
    assert _forces_zero(Fraction(1), fmt, stages=2, override_weight=weight)


def _rounded_only_at_the_end(readout: Affine, h: list[Fraction], fmt: FloatFormat) -> Fraction:
    products = sum(attention.dot(row, h) for row in readout.weight)
    return truncate(products + Fraction(sum(readout.bias)), fmt)


@exhaustive(
    "reading-flat-readout",
    "Proposition C.1",
    roomy_formats,
    broken={"the stages are not rounded": {"read_out": _rounded_only_at_the_end}},
)
def a_flat_readout_breaks_the_override(
    fmt: FloatFormat, read_out: Callable[..., Fraction] = attention.read_out
) -> None:
    """As one affine map the readout gives F + F − F − F = 0, which accepts; in stages it gives −F
    (seven formats)."""
    f, ones = fmt.largest, [Fraction(1)] * 3
    flat = Affine(((f, -f, -f),), (f,))
    stages = Affine(((f, 0.0, 0.0), (0.0, -f, 0.0), (0.0, 0.0, -f)), (f, 0.0, 0.0))
    assert read_out(flat, ones, fmt) == 0
    assert read_out(stages, ones, fmt) == -f


@exhaustive(
    "reading-pairwise-sum",
    "Theorem C.2",
    lambda: [E3M2],
    {"our reading": {"total": readings.single_sum}},
)
def padding_changes_a_pairwise_sum(fmt: FloatFormat, total: Mean = readings.pairwise_sum) -> None:
    """Summed pairwise in e3m2, (1, −10, 8) is −1, and 0 once six zeros follow it: the original
    coordinates would not be kept."""
    xs = list(map(Fraction, (1, -10, 8)))
    assert total(xs, fmt) == -1
    assert total(xs + [Fraction(0)] * 6, fmt) == 0


@exhaustive(
    "least-precision",
    "Appendix C.2",
    lambda: [FloatFormat(e, m) for e in range(1, 5) for m in range(4) if (e, m) != (1, 0)],
    broken={
        "¼ is not needed": {
            "missing": lambda fmt: set(spec.missing_constants(fmt)) - {Fraction(1, 4)}
        }
    },
)
def the_papers_constants_omit_a_quarter(
    fmt: FloatFormat, missing: Callable[[FloatFormat], list[Fraction]] = spec.missing_constants
) -> None:
    """e2m1 holds the paper's constants, yet a code has norm 0 there if squares are rounded. With ¼
    required, the smallest formats are e2m2 and e3m0 (formats to e4m3)."""
    e, m = fmt.exponent_bits, fmt.mantissa_bits
    has_room = not missing(fmt)
    if has_room:
        assert readings.sum_of_rounded_squares(list(map(Fraction, ALPHA)), fmt) == 1
    assert has_room == (e >= 3 or (e == 2 and m >= 2))
