"""Is the model exact?"""

from dataclasses import dataclass
from typing import Literal

from exactcert.api import equivalence
from exactcert.api.functions import FunctionLike, load_function
from exactcert.api.progress import Progress, silent
from exactcert.formats.bits import as_text
from exactcert.impl.deadline import limited_to
from exactcert.spec.types.errors import InputError


@dataclass(frozen=True)
class Audit:
    verdict: Literal["exact", "inexact", "undecided"]
    method: str
    domain_size: int
    errors: int | None
    counterexamples: list[str]


def audit(
    function: FunctionLike,
    target: FunctionLike,
    *,
    match: Literal["name", "position"] = "name",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Audit:
    model, wanted = load_function(function), load_function(target)
    for side, ours, theirs in (
        ("inputs", model.inputs, wanted.inputs),
        ("outputs", len(model.outputs), len(wanted.outputs)),
    ):
        if ours != theirs:
            raise InputError(f"the model has {ours} {side} and the target has {theirs}")
    if match != "position":
        wanted = equivalence.aligned(wanted, model)
    with limited_to(time_limit) as deadline:
        found = equivalence.compare(model, wanted, deadline, seed, progress)
    errors = None if found.counts is None else found.counts[0]
    verdict: Literal["exact", "inexact", "undecided"] = (
        "inexact" if found.examples else "undecided" if errors is None else "exact"
    )
    return Audit(verdict, found.method, 2**model.inputs, errors, list(map(as_text, found.examples)))
