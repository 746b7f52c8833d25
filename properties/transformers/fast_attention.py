"""The batched hard-attention pass, against the spec."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.runtime.backends import NUMPY, Backend
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.declaration import sampled
from exactcert.properties.strategies import token_rows, transformers
from exactcert.spec.transformers import attention as spec
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.precision import FloatFormat

FastTrace = Callable[[Transformer, Any], tuple[Floats, Floats]]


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
    # The spec is slow, so it gets every few inputs.
    rows = token_rows(model)[:: -model.inputs - 1]
    tokens, forward = np.array(rows), Forward(model, backend)
    if fast_trace is None:
        states, logits = forward.hidden_states(tokens)
    else:
        states, logits = fast_trace(model, tokens)
    for at, row in enumerate(rows):
        expected = spec.hidden_states(model, row)
        assert states[:, at].tolist() == expected, f"on the tokens {row}"
        assert logits[at] == spec.read_out(model.readout, expected[-1][-1], model.format)
    assert forward.logits(tokens).tolist() == logits.tolist()
    assert spec.classify(model, rows[0]) == (logits[0] >= 0)
