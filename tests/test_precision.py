import tracemalloc
from dataclasses import replace
from fractions import Fraction

import array_api_strict as strict
import gfloat
import numpy as np
import pytest

import exactcert as ec
from exactcert.impl.transformers.precision import CHUNK
from exactcert.properties.transformers.precision import probes, small_formats, unusual_formats
from exactcert.spec.transformers.precision import truncate

E4M3 = ec.FloatFormat(exponent_bits=4, mantissa_bits=3, rounding="nearest-even")


@pytest.mark.parametrize(
    ("name", "largest"),
    [
        ("e4m3", 240),
        ("E4M3FN", 448),
        ("e3m2", 14),
        ("e3m2fn", 28),
        ("e2m1fn", 6),
        ("float16", 65504),
    ],
)
def test_the_largest_values(name, largest):
    assert ec.truncate([np.inf, -1e300], ec.parse_format(name)).tolist() == [largest, -largest]


def test_there_is_no_double_rounding():
    assert ec.truncate(-431.99999999999994, ec.parse_format("e4m3fn")) == -416
    just_past_a_tie = np.array([2**60 + 2**36 + 1, -(2**60) - 2**36 - 1])
    assert ec.truncate(just_past_a_tie, ec.parse_format("float32")).tolist() == [
        2**60 + 2**37,
        -(2**60) - 2**37,
    ]


@pytest.mark.parametrize("fmt", [*small_formats(), *unusual_formats()[4:]], ids=repr)
def test_against_gfloat(fmt):
    e, m, finite = fmt.exponent_bits, fmt.mantissa_bits, fmt.uses_top_exponent
    info = gfloat.FormatInfo(
        "ours", 1 + e + m, m + 1, bias=2 ** (e - 1) - 1, is_signed=True, has_nz=True, has_subnormals=True,
        domain=gfloat.Domain.Finite if finite else gfloat.Domain.Extended,
        num_high_nans=1 if finite else 2**m - 1, is_twos_complement=False,
    )  # fmt: skip
    mode = (
        gfloat.RoundMode.TiesToEven
        if fmt.rounding == "nearest-even"
        else gfloat.RoundMode.TowardZero
    )
    xs = [x for x in probes(fmt) if abs(x) < 1e300]
    assert ec.truncate(xs, fmt).tolist() == [
        gfloat.round_float(info, x, mode, sat=True) for x in xs
    ]


def test_float16_and_float32_are_numpys():
    xs = np.random.default_rng(0).normal(size=100_000) * np.geomspace(1e-48, 1e4, 100_000)
    for name in ("float16", "float32"):
        assert np.array_equal(ec.truncate(xs, ec.parse_format(name)), xs.astype(name))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 40_000)])
@pytest.mark.parametrize("dtype", ["float16", "float32", ">f8", "int8", "bool"])
def test_shapes_are_kept_and_inputs_untouched(shape, dtype):
    given = np.ones(shape, dtype).T
    assert np.array_equal(ec.truncate(given, E4M3), given)


def test_there_is_one_zero():
    assert not np.signbit(ec.truncate([-0.0, -1e-30], E4M3)).any()
    tiny = np.array([-0.0, -1e-45], dtype=np.float32)
    for fmt in (E4M3, "bfloat16"):
        assert not np.signbit(ec.truncate(tiny, fmt)).any()


def test_a_jax_array_stays_one():
    import jax.numpy as jnp

    for given in (jnp.array([1.07]), jnp.array([1.07], dtype=jnp.bfloat16)):
        result = ec.truncate(given, E4M3)
        assert (type(result), result.device, float(result[0])) == (type(given), given.device, 1.125)


@pytest.mark.parametrize("values", [[1.0, np.nan], [1j], ["1"], [2**70]])
def test_what_is_not_a_float_is_refused(values):
    with pytest.raises(
        ec.InputError, match=r"^(NaN has no place in a float format$|expected real)"
    ):
        ec.truncate(values, E4M3)


@pytest.mark.parametrize(
    "changes",
    [
        {"exponent_bits": 9},
        {"exponent_bits": 0},
        {"mantissa_bits": 24},
        {"mantissa_bits": -1},
        {"rounding": "up"},
        {"exponent_bits": 1, "mantissa_bits": 0},
        {"exponent_bits": 8, "uses_top_exponent": True},
    ],
)
def test_formats_past_float32_are_refused(changes):
    with pytest.raises(ec.InputError):
        replace(E4M3, **changes)


@pytest.mark.parametrize(
    ("given", "returned"),
    [("float16", "float32"), ("float32", "float32"), (">f8", "float64"), ("int8", "float64")],
)
def test_the_type_that_comes_back(given, returned):
    assert ec.truncate(np.ones(1, given), E4M3).dtype == returned


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
@pytest.mark.parametrize("top", [30, 52, 53, 54, 62])
def test_integers_are_rounded_once(dtype, top):
    tie = 2**top + 2 ** (top - 24)
    xs = [
        x for x in (tie - 4096, tie - 1, tie, tie + 1, tie + 2048, tie + 4096, 3 * tie) if x < 2**63
    ]
    xs += [2**63 + 2**39 + 1] if dtype == "uint64" else [-x for x in xs]
    for rounding in ("nearest-even", "toward-zero"):
        fmt = ec.FloatFormat(8, 23, rounding)
        expected = [truncate(Fraction(x), fmt) for x in xs]
        assert ec.truncate(np.array(xs, dtype), fmt).tolist() == expected


@pytest.mark.parametrize("rounding", ["nearest-even", "toward-zero"])
def test_an_array_of_the_standard_alone_stays_on_its_device(rounding):
    device = strict.Device("device1")
    for values in ([17.0, -300.0], [17, -300]):
        found = ec.truncate(strict.asarray(values, device=device), ec.FloatFormat(4, 3, rounding))
        assert (found.device, float(found[0]), float(found[1])) == (device, 16, -240)


def test_long_arrays_are_rounded_a_chunk_at_a_time():
    values = np.ones(2**20)
    tracemalloc.start()
    for rounding in ("nearest-even", "toward-zero"):
        ec.truncate(values, ec.FloatFormat(4, 3, rounding))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes + 2.5 * 8 * CHUNK


def test_nan_is_found_in_any_chunk():
    with pytest.raises(ec.InputError, match="NaN"):
        ec.truncate(np.append(np.ones(CHUNK), np.nan), E4M3)


def test_no_library_rounds_twice():
    import jax
    import torch

    past_a_tie = 2**24 + 2**16 + 1
    with jax.enable_x64(True):
        wide = jax.numpy.array([float(past_a_tie)])
    for given in (jax.numpy.array([past_a_tie]), wide, torch.tensor([past_a_tie])):
        found = ec.truncate(given, "bfloat16")
        assert (type(found), found.tolist()) == (type(given), [16908288])


@pytest.mark.filterwarnings("ignore")
def test_narrow_arrays_of_every_library():
    import jax.numpy as jnp
    import ml_dtypes
    import torch

    tensor = torch.tensor([1.125, -2.5])
    for given in (
        np.array([1.125, -2.5], ml_dtypes.bfloat16),
        np.array([1.125, -2.5], ml_dtypes.float8_e4m3fn),
        jnp.array([1.125, -2.5], jnp.float8_e4m3fnuz),
        tensor.to(torch.float8_e4m3fn),
        tensor.clone().requires_grad_(),
        torch.quantize_per_tensor(tensor, 0.125, 0, torch.qint8),
    ):
        assert ec.truncate(given, "e5m2").tolist() == [1, -2.5]
    assert ec.truncate(ml_dtypes.bfloat16(1.125), "e5m2") == 1
    assert ec.truncate(np.array([7], ml_dtypes.int4), "e5m1") == 8
    subnormal = jnp.array(np.array([2.0**-130], ml_dtypes.bfloat16))
    assert ec.truncate(subnormal, "bfloat16").tolist() == [2.0**-130]


def test_a_masked_value_is_not_rounded():
    with pytest.raises(ec.InputError, match="masked"):
        ec.truncate(np.ma.array([1.0, 2.0], mask=[0, 1]), E4M3)
