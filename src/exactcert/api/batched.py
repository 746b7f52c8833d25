"""Every kind of model as a batched function: rows of inputs in, rows of labels out."""

from functools import partial

import numpy as np

from exactcert.api.black_boxes import Decision, decided, raw_outputs
from exactcert.api.functions import Function
from exactcert.impl import addition
from exactcert.impl.attention import Forward
from exactcert.impl.audit import Answers, Batched
from exactcert.impl.backends import Backend
from exactcert.impl.circuits import compiled
from exactcert.impl.domains import Rows
from exactcert.impl.recogniser import Adder
from exactcert.spec.types.attention import Transformer
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.recogniser import Recogniser


def batched(function: Function, role: str, backend: Backend, decision: Decision) -> Batched:
    if isinstance(function, Circuit):
        program, count = compiled(function), len(function.outputs)

        def simulate(rows: Rows) -> Answers:
            values = program.evaluate(rows)
            return Answers(
                values[:, :count],
                "bool",
                ignored=values[:, count:] if function.dont_cares else None,
            )

        return simulate
    if isinstance(function, Transformer):
        forward = Forward(function, backend)

        def classify(rows: Rows) -> Answers:
            logits = forward.logits(rows)
            return Answers(
                logits[:, None] >= 0, str(function.format), str(backend.device), np.abs(logits)
            )

        return classify
    if isinstance(function, Recogniser):
        return partial(addition.verdicts, Adder(function, backend))
    return lambda rows: decided(*raw_outputs(function, role, backend, rows), decision, role, rows)
