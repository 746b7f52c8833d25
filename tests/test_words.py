"""Word-level error: `sum:N`, `product:N` and `--words`."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import exactcert as ec
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.circuits import arithmetic, words
from exactcert.spec.circuits.netlists import instantiate
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Draft

MEASURES = ("worst_error", "mean_absolute_error", "mean_squared_error")


def measures(result):
    return [getattr(result, name) for name in MEASURES]


def with_zeros(circuit, places):
    """The circuit with those outputs held at 0."""
    draft = Draft(circuit.inputs, list(circuit.gates))
    outputs = list(circuit.outputs)
    for place in places:
        outputs[place] = draft.add("or", [])
    return draft.circuit(*outputs)


def by_the_definitions(model, target, signed, inputs):
    apart = [words.distance(evaluate(model, x), evaluate(target, x), signed) for x in inputs]
    return [getattr(words, name)(apart) for name in MEASURES]


def as_python(circuit):
    return lambda rows: np.array([evaluate(circuit, tuple(x)) for x in rows.tolist()])


def lowest_bit_first(circuit, output_names):
    """As synthesis tools write an operation on 3 bits."""
    draft = Draft(6)
    outputs = instantiate(draft, circuit, [2, 1, 0, 5, 4, 3])
    names = tuple(f"{bus}[{index}]" for bus in "ab" for index in range(3))
    return replace(draft.circuit(*outputs[::-1]), input_names=names, output_names=output_names)


@pytest.mark.parametrize("kind", ["unsigned", "signed"])
def test_every_way_of_running_gives_the_measures_of_the_definitions(kind, tmp_path):
    target = arithmetic.multiplier(3, signed=kind == "signed")
    model = with_zeros(target, [0, 4])
    expected = by_the_definitions(model, target, kind == "signed", cube(6))
    results = [
        ec.audit(model, "product:3", words=kind),
        ec.audit("product:3", model, words=kind),
        ec.audit(model, "product:3", words=kind, output=tmp_path / "audit"),
        ec.audit(as_python(model), "product:3", words=kind, batch_size=5),
        ec.audit(lambda x: as_python(model)(x) - 0.25, "product:3", words=kind, threshold=0.5),
    ]
    for result in results:
        assert measures(result) == expected and result.errors == results[0].errors > 0
        x = tuple(map(int, result.worst_error_at))
        assert by_the_definitions(model, target, kind == "signed", [x])[0] == result.worst_error


def test_the_measures_are_over_the_domain_that_is_given():
    model, rows = with_zeros(arithmetic.adder(3), [1, 3]), cube(6)[7::9]
    result = ec.audit(model, "sum:3", words="unsigned", domain=np.array(rows))
    assert measures(result) == list(
        map(float, by_the_definitions(model, arithmetic.adder(3), False, rows))
    )


def test_whole_numbers_are_taken_as_they_are_and_do_not_overflow():
    result = ec.audit(lambda x: x << 61, lambda x: -x << 61, domain="4", words="signed")
    assert (result.worst_error, result.total_squared_error) == (3 << 62, 14 << 124)


@pytest.mark.parametrize("names", [("s[0]", "s[1]", "s[2]", "s[3]"), ("s[0]", "s[1]", "s[2]", "c")])
def test_ports_go_by_bus_and_index(names):
    exact = lowest_bit_first(arithmetic.adder(3), names)
    assert ec.audit(exact, "sum:3") and ec.audit("sum:3", exact)
    assert not ec.audit(exact, "sum:3", match="position")
    model = lowest_bit_first(with_zeros(arithmetic.adder(3), [3]), names)
    for sides in ((model, "sum:3"), ("sum:3", model), (model, exact)):
        assert measures(ec.audit(*sides, words="unsigned")) == [1, 0.5, 0.5]
    assert ec.audit(model, "sum:3").mismatches[0].ports == ["s[0]"]


def test_a_domain_far_too_large_to_run_with_means_past_the_floats():
    result = ec.audit(with_zeros(arithmetic.adder(520), [1]), "sum:520", words="unsigned")
    assert measures(result) == [2**519, 2**518, 2**1037]


def test_no_measure_is_given_unless_every_input_was_counted():
    model = with_zeros(arithmetic.multiplier(24), [-1, 20])
    for options in ({"time_limit": 0.5}, {"samples": 100}, {"no_count": True}):
        result = ec.audit(model, "product:24", words="unsigned", **options)
        assert result.verdict != "exact" and measures(result) == [None] * 3
        assert "was not measured" in str(result)


def test_the_measures_stand_in_text_json_and_the_report(run, tmp_path):
    ec.convert(with_zeros(arithmetic.adder(2), [1]), tmp_path / "m.aag")
    line = "audit m.aag --target sum:2 --words unsigned --report r.html"
    assert [json.loads(run(line, "--json").text)[name] for name in MEASURES] == [2, 1, 2]
    for text in (
        run(line.removesuffix(" --report r.html")).text,
        (tmp_path / "r.html").read_text(),
    ):
        assert "Worst error, with unsigned outputs: 2" in text and "Mean squared error: 2" in text
    assert measures(ec.audit("sum:2", "sum:2", words="signed")) == [0, 0, 0]


def test_what_makes_no_number_is_refused(refusal, write):
    assert "leave out --atol" in refusal("audit sum:2 --target sum:2 --words signed --atol 1")
    assert "has 3 outputs and the target has 4" in refusal("audit sum:2 --target product:2")
    write("t.pla", ".i 2\n.o 2\n.type fd\n11 1-\n.e\n")
    assert "don't-cares" in refusal("audit sum:1 --target t.pla --words unsigned")
    with pytest.raises(ec.InputError, match="needs outputs that are bits"):
        ec.audit(lambda x: x, lambda x: x + 1, domain="3x3", words="unsigned")
    with pytest.raises(ec.InputError, match="'unsigned' or 'signed'"):
        ec.audit("sum:2", "sum:2", words=True)


@pytest.mark.parametrize(
    ("name", "target", "kind"),
    [
        ("add8u_006", "sum:8", "unsigned"),
        ("add16u_073", "sum:16", "unsigned"),
        ("mul8s_1L2H", "product:8", "signed"),
        ("mul12u_2EF", "product:12", "unsigned"),
    ],
)
def test_published_circuits_have_their_published_errors(public_data, name, target, kind):
    path = public_data / "circuits/approximate" / f"{name}.v"
    header = dict(re.findall(r"^// (\S+) = ([0-9.]+)", path.read_text(), re.M))
    result = ec.audit(path, target, words=kind)
    assert list(map(round, measures(result))) == [int(header[key]) for key in ("WCE", "MAE", "MSE")]
    assert round(Fraction(100 * result.errors, result.domain_size), 2) == Fraction(header["EP%"])


def test_a_single_bit_errs_by_one():
    result = ec.audit(lambda x: x.any(axis=1), "and:3", words="signed")
    assert measures(result) == [1, 0.75, 0.75]


def test_a_module_may_be_named_like_a_built_in(run, write):
    write("product.py", "def both(x):\n    return x[:, 0] * x[:, 1]\n")
    assert run("audit product:both --target and:2").status == 0
