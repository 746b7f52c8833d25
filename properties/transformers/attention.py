"""The hard-attention pass against the spec, and how many functions it can compute."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import NUMPY, Backend
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import token_rows, transformers
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.classes.enumeration import as_table
from exactcert.spec.classes.halving import halve, halving_bound
from exactcert.spec.transformers import attention as spec
from exactcert.spec.transformers.precision import values
from exactcert.spec.types.attention import Affine, Transformer
from exactcert.spec.types.precision import FloatFormat

FastTrace = Callable[[Transformer, Any], tuple[Floats, Floats]]


def labels(model: Transformer) -> list[int]:
    """By the fast pass, on every input."""
    return list(map(int, Forward(model, NUMPY).logits(np.array(token_rows(model))) >= 0))


def _altered(**changes: Any) -> FastTrace:
    return lambda model, tokens: Forward(replace(model, **changes), NUMPY).hidden_states(tokens)


@sampled(
    "fast-attention",
    "Appendix C.4.1",
    transformers(),
    broken={
        "a tie goes to the first position": {"fast_trace": _altered(attention="unique")},
        "the mask is ignored": {"fast_trace": _altered(causal=False)},
        "it runs in float32": {"fast_trace": _altered(format=FloatFormat(8, 23))},
    },
    effort=0.5,
)
def the_batched_pass_is_bit_identical(
    model: Transformer, fast_trace: FastTrace | None = None, backend: Backend = NUMPY
) -> None:
    """Every hidden state and logit of the batched pass equals the spec's, in any format."""
    rows = token_rows(model)[::-1][:: model.inputs + 1]
    tokens, forward = np.array(rows), Forward(model, backend)
    states, logits = fast_trace(model, tokens) if fast_trace else forward.hidden_states(tokens)
    for at, row in enumerate(rows):
        expected = spec.hidden_states(model, row)
        assert states[:, at].tolist() == expected, f"on the tokens {row}"
        assert logits[at] == spec.read_out(model.readout, expected[-1][-1], model.format)
    assert forward.logits(tokens).tolist() == logits.tolist()
    assert spec.classify(model, rows[0]) == (logits[0] >= 0)


@exhaustive(
    "attention-count",
    "Proposition C.2",
    lambda: (1, 2),
    broken={
        "the embedding is not counted": {"slots": lambda model: len(model.readout.weight[0]) + 1}
    },
)
def few_parameters_give_few_functions(
    n: int, slots: Callable[[Transformer], int] = spec.parameter_count
) -> None:
    """P slots of D_p give at most |D_p|^P functions, so halving certifies one with P·log₂|D_p|
    examples (every model with no layer, in a format of three values, n ≤ 2)."""
    fmt = FloatFormat(1, 1)
    models = [
        Transformer(fmt, (tuple(zip(rest[:n])), tuple(zip(rest[n:]))), (), Affine(((a,),), (b,)))
        for a, b, *rest in product(map(float, values(fmt)), repeat=2 * n + 2)
    ]
    members = [as_table(tuple(labels(model))) for model in models]
    assert len(models) == len(values(fmt)) ** slots(models[0])
    assert len(halve(members, cube(n), (0, 1))[1]) <= halving_bound(len(models))
