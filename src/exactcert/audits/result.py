"""From what an audit found to what it may say."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from exactcert.audits import equivalence
from exactcert.audits.shards import Job
from exactcert.domains.parsing import Example, bits, domain_text, examples_in
from exactcert.impl.audit.domains import Domain, Sample
from exactcert.impl.audit.loop import Findings, disagreements
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.progress import Progress
from exactcert.spec.types.circuits import Circuit

BOUND_CONFIDENCE = 0.95

Verdict = Literal["exact", "inexact", "undecided"]


@dataclass(frozen=True)
class Audit:
    verdict: Verdict
    method: str
    domain: str
    domain_size: int
    errors: int | None
    """None unless the whole domain was counted."""
    counterexamples: list[Example]
    """Some of the errors, each run again on its own. Inputs are in the model's order."""
    false_accepts: int | None = None
    false_rejects: int | None = None
    checked: int | None = None
    """How many inputs were run, and `errors_found` how many of them were wrong."""
    errors_found: int | None = None
    errors_saved: int | None = None
    """How many rows `save_errors` holds."""
    error_rate_bound: float | None = None
    """After a uniform sample with no error: the error rate is below this, with 95% confidence."""
    least_margin: float | None = None
    least_margin_at: Example | None = None
    close_calls: int = 0
    """Inputs of a user's model so near a change of label that other hardware might decide otherwise."""
    close_call_examples: list[Example] = field(default_factory=list)
    unrepeatable: list[Example] = field(default_factory=list)
    """Inputs that were wrong in their batch and right on their own."""
    dtype: str | None = None
    device: str | None = None
    held_out_errors: int | None = None
    """For a trained recogniser on its whole domain: its errors in the paper's two test sets."""
    targeted_errors: int | None = None


def from_findings(job: Job, domain: Domain, findings: Findings) -> Audit:
    checked = findings.counts.get("checked", 0)
    wrong = findings.counts.get("errors", 0)
    is_sample = isinstance(job.points, Sample)
    is_whole = not is_sample and checked == domain.size
    whole = findings.counts if is_whole else {}
    is_uniform = isinstance(job.points, Sample) and job.points.sampler is None
    repeats = [_is_wrong_alone(job, row) for row in findings.counterexamples]
    examples = list(zip(examples_in(domain, findings.counterexamples), repeats, strict=True))
    result = Audit(
        verdict=_verdict(wrong > 0, is_whole),
        method="sampling" if is_sample else "one pass a pair" if job.by_pairs else "enumeration",
        domain=domain_text(domain),
        domain_size=domain.size,
        errors=whole.get("errors"),
        counterexamples=[example for example, repeated in examples if repeated],
        checked=checked,
        errors_found=wrong,
        close_calls=findings.counts.get("close_calls", 0),
        close_call_examples=examples_in(domain, findings.close_calls),
        unrepeatable=[example for example, repeated in examples if not repeated],
        dtype=findings.dtype,
        device=findings.device,
        held_out_errors=whole.get("held_out_errors"),
        targeted_errors=whole.get("targeted_errors"),
    )
    if whole.get("binary") == domain.size:
        result = replace(
            result,
            false_accepts=whole["false_accepts"],
            false_rejects=wrong - whole["false_accepts"],
        )
    if is_uniform and checked and not wrong:
        result = replace(
            result, error_rate_bound=-math.expm1(math.log(1 - BOUND_CONFIDENCE) / checked)
        )
    if findings.least_margin is not None:
        margin, row = findings.least_margin
        result = replace(result, least_margin=margin, least_margin_at=examples_in(domain, [row])[0])
    return result


def _is_wrong_alone(job: Job, row: list[Any]) -> bool:
    # Twice over, since many models squeeze away a batch axis of length 1.
    rows = np.array([row] * min(2, job.batch_size))
    model, target = job.functions
    return bool(disagreements(model(rows), target(rows), rows)[0])


def _verdict(found_an_error: bool, is_whole: bool) -> Verdict:
    return "inexact" if found_an_error else "exact" if is_whole else "undecided"


def by_looking_inside(
    model: Circuit, target: Circuit, deadline: Deadline, seed: int, progress: Progress
) -> Audit:
    found = equivalence.compare(model, target, deadline, seed, progress)
    domain = bits(model.inputs)
    counts = dict(zip(("errors", "accepts"), found.counts or [], strict=False))
    errors, accepts = counts.get("errors"), counts.get("accepts")
    return Audit(
        verdict=_verdict(bool(found.examples), errors is not None),
        method=found.method,
        domain=domain_text(domain),
        domain_size=domain.size,
        errors=errors,
        counterexamples=examples_in(domain, list(map(list, found.examples))),
        false_accepts=accepts,
        false_rejects=None if errors is None or accepts is None else errors - accepts,
    )
