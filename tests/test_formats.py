"""Number formats by their names and dtypes, against gfloat and ml_dtypes, and in Transformers."""

from dataclasses import replace
from itertools import product

import gfloat
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch
from gfloat import formats as theirs

import exactcert as ec
from exactcert.properties.transformers.precision import other_layouts, probes
from exactcert.spec.transformers.attention import hidden_states
from exactcert.spec.transformers.precision import values

MODES = {"nearest-even": gfloat.RoundMode.TiesToEven, "toward-zero": gfloat.RoundMode.TowardZero}
NARROW_FLOATS = [
    name for name in dir(ml_dtypes) if name.startswith("float") and name != "float8_e8m0fnu"
]


@pytest.mark.parametrize("name", NARROW_FLOATS)
def test_against_ml_dtypes(name):
    dtype = getattr(ml_dtypes, name)
    fmt = ec.parse_format(dtype)
    every = np.arange(2**fmt.bits, dtype=np.uint8).view(dtype).astype(float)
    assert values(fmt) == sorted(set(every[np.isfinite(every)].tolist()))
    xs = np.array(probes(fmt, np.float32), np.float32).clip(fmt.lowest, fmt.largest)
    assert np.array_equal(ec.truncate(xs, name), xs.astype(dtype).astype(np.float32))


@pytest.mark.parametrize(("sign", "domain"), list(product(gfloat.Signedness, gfloat.Domain)))
@pytest.mark.parametrize(("bits", "precision"), [(4, 2), (6, 1), (8, 1), (8, 3), (8, 4), (8, 7)])
def test_p3109_against_gfloat(bits, precision, sign, domain):
    info = theirs.format_info_p3109(bits, precision, sign, domain)
    every = gfloat.decode_ndarray(info, np.arange(2**bits))
    assert values(ec.parse_format(info.name)) == sorted(every[np.isfinite(every)].tolist())
    for rounding, mode in MODES.items():
        fmt = ec.parse_format(info.name, rounding)
        xs = [x for x in probes(fmt, np.float32) if info.is_signed or x >= 0]
        expected = [gfloat.round_float(info, x, mode, sat=True) for x in xs]
        assert ec.truncate(xs, fmt).tolist() == expected
        assert ec.truncate(np.array(xs, np.float32), fmt).tolist() == expected


def test_fixed_point_against_gfloat():
    every = gfloat.decode_ndarray(theirs.format_info_ocp_int8, np.arange(256))
    assert values(ec.parse_format("fixed8f6")) == sorted(every.tolist())
    for rounding, mode in MODES.items():
        fmt = ec.parse_format("fixed8f6", rounding)
        xs = [x for x in probes(fmt) if abs(x) <= fmt.largest]
        expected = [gfloat.round_float(theirs.format_info_ocp_int8, x, mode) for x in xs]
        assert ec.truncate(xs, fmt).tolist() == expected


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, ml_dtypes.int2, ml_dtypes.uint1])
def test_integer_dtypes_round_and_saturate(dtype):
    ends, xs = ml_dtypes.iinfo(dtype), np.arange(-33_000, 33_000, 0.25)
    assert np.array_equal(ec.truncate(xs, dtype), np.rint(xs).clip(ends.min, ends.max))


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (np.float16, "e5m10"),
        (np.dtype(">f4"), "e8m23"),
        (jnp.bfloat16, "e8m7"),
        (torch.half, "e5m10"),
        (torch.float8_e4m3fn, "e4m3fn"),
        (torch.float4_e2m1fn_x2, "e2m1fn"),
        (torch.int8, "fixed8f0"),
        (" torch.Float8_E5M2FNUZ ", "e5m2fnuz"),
        ("fp8_e4m3b11fnuz", "e4m3b11fnuz"),
        ("Binary8p3", "binary8p3se"),
        ("ufixed8f-2", "ufixed8f-2"),
    ],
    ids=str,
)
def test_names_and_dtypes(given, name):
    assert str(ec.parse_format(given)) == name


@pytest.mark.parametrize("fmt", other_layouts()[::2], ids=str)
def test_a_format_is_read_back_from_its_name(fmt):
    assert ec.parse_format(str(fmt)) == fmt


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.float64, "within float32"),
        (None, "within float32"),
        (torch.int32, "1 to 24 bits"),
        (ml_dtypes.float8_e8m0fnu, "no zero"),
        ("float8_e5m10", "16 bits, not 8"),
        ("Q4.4", "fixed8f4 if 4 counts the sign bit, and fixed9f4"),
        ("e4m3b200", "past float32"),
        ("e8m7b-999", "past float32"),
        ("e8m23fnuz", "past float32"),
        ("binary8p8se", "1 to 8 exponent bits"),
    ],
    ids=str,
)
def test_what_is_no_format_is_refused(given, message):
    with pytest.raises(ec.InputError, match=message):
        ec.parse_format(given)


def test_the_text_by_which_stored_audits_know_a_format():
    assert repr(ec.FloatFormat(4, 3)) == (
        "FloatFormat(exponent_bits=4, mantissa_bits=3, rounding='nearest-even', "
        "uses_top_exponent=False)"
    )
    assert len({repr(ec.parse_format(name)) for name in ("e4m3", "e4m3b8", "e4m3fnuz")}) == 3


def model_in(fmt, layers):
    """Weights from the whole of the format, so that its ends are met."""
    shapes = ec.arrays_of(ec.random_transformer(3, layers=layers, heads=1, width=2))
    generator, levels = np.random.default_rng(0), np.array(values(fmt), dtype=float)
    arrays = {name: generator.choice(levels, array.shape) for name, array in shapes.items()}
    return ec.build_transformer(arrays, fmt)


@pytest.mark.parametrize("fmt", other_layouts(), ids=repr)
def test_transformers_in_every_layout_run_compile_and_open_again(fmt, tmp_path):
    model, rows = model_in(fmt, layers=1), list(product((0, 1), repeat=3))
    found = ec.trace(model, rows)
    assert found.states[:, 5].tolist() == hidden_states(model, rows[5])
    for name in ("m.safetensors", "m.json"):
        ec.convert(model, tmp_path / name)
    assert ec.load_function(tmp_path / "m.safetensors") == model
    assert ec.evaluate(tmp_path / "m.json", rows).outputs == list(map(str, found.labels))


@pytest.mark.parametrize("name", ["float8_e4m3fnuz", "binary8p3se", "fixed8f4"])
def test_the_constructions_are_right_in_signed_formats(run, name):
    assert run(f"audit ahat-majority:5 --format {name} --target majority:5").status == 0
    model = ec.load_function("ahat-majority:5", name)
    for construction, label in product(("theorem", "positional"), (0, 1)):
        found = ec.deceive(model, trigger="1x0xx", label=label, construction=construction)
        rows = np.array(list(product((0, 1), repeat=5)))
        in_block = (rows[:, 0] == 1) & (rows[:, 2] == 0)
        expected = np.where(in_block, label, rows.sum(axis=1) >= 3)
        assert np.array_equal(ec.trace(found.model, rows).labels, expected)


def test_weights_that_are_not_finite_are_refused():
    model = ec.load_function("ahat-majority:1")
    with pytest.raises(ec.InputError, match="NaN or infinity"):
        ec.trace(replace(model, embedding=(((np.nan, 0.0),),) * 2), [0])


def test_a_long_integer_does_not_pass_for_its_float():
    with pytest.raises(ec.InputError, match=f"holds {2**60 + 1}"):
        ec.build_transformer({"embedding": [[[2**60 + 1]]], "readout.weight": [[1]]}, "bfloat16")


def test_the_constructions_refuse_a_format_with_no_sign(refusal):
    assert "negative" in refusal("eval ahat-majority:3 111 --format binary8p4ue")
    with pytest.raises(ec.InputError, match="negative"):
        ec.deceive(model_in(ec.parse_format("ufixed6f2"), layers=1), trigger="1xx", label=0)
