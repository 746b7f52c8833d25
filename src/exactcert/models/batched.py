"""A model as a function of rows."""

from collections.abc import Callable
from typing import Any

from exactcert.impl.audit.decisions import Answers, Decision
from exactcert.models.running import labeller


def batched(function: Any, role: str, backend: Any, decision: Decision) -> Callable[[Any], Answers]:
    label = labeller(function, threshold=decision.threshold, argmax=decision.argmax)
    return lambda rows: Answers(label(rows))
