"""Edges of the rest of the spec that no theorem fixes."""

from fractions import Fraction
from math import prod

import pytest

from exactcert.spec.ceiling import cliffs, networks
from exactcert.spec.certificates import blocks
from exactcert.spec.circuits import functions, semantics
from exactcert.spec.classes import enumeration
from exactcert.spec.recogniser import encoder
from exactcert.spec.transformers import matrices
from exactcert.spec.types.circuits import Gate
from exactcert.spec.types.claims import statement_of
from exactcert.spec.types.recogniser import weight_shapes


def test_a_cliff_at_the_midpoint_or_never():
    assert cliffs.cliff_position({2: Fraction(3, 4), 3: Fraction(1)}, classes=2) == 3


def test_the_encoders_layers_hold_the_papers_parameters():
    sizes = {name: prod(shape) for name, shape in weight_shapes(10).items()}
    assert sum(size for name, size in sizes.items() if name.startswith("layers")) == 199_936
    assert sum(sizes.values()) == 203_209


def test_a_logit_of_zero_is_a_one():
    assert encoder.accepts([[0.0]], (1,))


def test_a_statement_is_its_docstring_on_one_line():
    def check():
        """Two
        lines."""

    assert (statement_of(check), statement_of(lambda: None)) == ("Two lines.", "")


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: blocks.in_block((0, 0), (0,)),
        lambda: semantics.fires(Gate("threshold", (0,), (1,)), (0, 0)),
        lambda: enumeration.as_table((0, 0, 0)),
        lambda: functions.from_table((0, 0, 0)),
        lambda: matrices.transposed([(0,), ()]),
        lambda: matrices.dot([0.0], []),
        lambda: networks.loss([[[0.0]]], [[]], []),
        lambda: encoder.plus([0.0], []),
        lambda: encoder.layer_norm({"n.weight": [], "n.bias": []}, "n", [0.0]),
        lambda: encoder.accepts([[0.0]], ()),
    ],
)
def test_lengths_that_differ_are_an_error(attempt):
    with pytest.raises(ValueError, match="zip"):
        attempt()


def test_softmax_does_not_overflow():
    own = [40.0] * 6
    assert encoder.attend(own, [own]) == [40, 40]
