"""Every kind of model as a batched function: rows of inputs in, rows of labels out."""

from functools import partial

import numpy as np

from exactcert.impl.audit.domains import Rows
from exactcert.impl.audit.loop import Answers, Batched
from exactcert.impl.circuits.simulation import compiled
from exactcert.impl.recogniser import pairs as addition
from exactcert.impl.recogniser.adder import Adder
from exactcert.impl.runtime.backends import Backend
from exactcert.impl.transformers.attention import Forward
from exactcert.models.black_boxes import Decision, decided, raw_outputs
from exactcert.models.loading import Function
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
