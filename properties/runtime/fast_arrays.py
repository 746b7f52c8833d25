"""Numbers reach the kernels whole, whatever holds them and however many there are."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.runtime.backends import NUMPY, Backend, backend_named, like, to_numpy
from exactcert.impl.transformers import precision
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.runtime.fast_stopping import outcome_of
from exactcert.properties.strategies import roundings
from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat, Rounding

_FLOAT32_TIE = 2**60 + 2**36
"""Halfway between two float32 values, and so large that float64 loses a neighbour's last bit."""

_INTEGERS = st.integers(-(2**63), 2**63 - 1) | st.integers(_FLOAT32_TIE - 2, _FLOAT32_TIE + 2)


@sampled(
    "fast-truncate-integers",
    "Appendix C.2",
    st.tuples(st.lists(_INTEGERS, min_size=4, max_size=9), roundings()),
    broken={
        "they go through float64": {
            "round_array": lambda values, fmt: precision.truncate(np.array(values, float), fmt)
        }
    },
    effort=0.3,
)
def integers_of_64_bits_round_once(
    case: tuple[list[int], Rounding], round_array: Callable[..., Any] = precision.truncate
) -> None:
    """Integers of up to 64 bits round to float32 as the spec does, in a list or an array, and also
    when it is taken in chunks."""
    integers, rounding = case
    fmt = FloatFormat(8, 23, rounding)
    expected = [truncate(Fraction(x), fmt) for x in integers]
    assert round_array(integers, fmt).tolist() == expected
    with patch.object(precision, "CHUNK", 2):
        assert round_array(np.array(integers), fmt).tolist() == expected


@exhaustive(
    "whole-values",
    "Appendix C.2",
    lambda: [[2**60 + 1, 0.5], [[1], [1, 2]], np.ma.array([1, 2], mask=[True, False])],
    broken={"NumPy decides": {"on_the_host": np.asarray}},
)
def what_no_array_holds_is_refused(
    values: object, on_the_host: Callable[[Any], Any] = to_numpy
) -> None:
    """Values that would change on their way into an array are refused (a long integer beside a
    float, ragged rows, and masked entries)."""
    assert outcome_of(lambda: on_the_host(values)) is InputError


@exhaustive(
    "batches-in-order",
    "Section 5",
    lambda: (1, 5),
    broken={"the order is lost": {"map_": lambda on, f, parts: Backend.map(on, f, parts[::-1])}},
)
def a_backend_keeps_the_batches_in_order(
    count: int, map_: Callable[..., list[Any]] = Backend.map, backend: Backend = NUMPY
) -> None:
    """A backend gives each batch's own result, in order, whether or not its cores share them (one
    batch and five)."""
    backend = backend_named(backend)
    tables = np.arange(count * 6, dtype=np.float32).reshape(count, 3, 2)
    offset = like(tables[0], backend.array(tables[0]))
    results = map_(backend, lambda batch: batch + offset, list(map(backend.array, tables)))
    assert np.array_equal(list(map(to_numpy, results)), tables + tables[0])
