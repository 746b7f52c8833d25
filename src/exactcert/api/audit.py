"""Is the model exact?"""

import hashlib
import math
import os
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.api import equivalence
from exactcert.api.batched import Decision, raw_outputs
from exactcert.api.functions import (
    Function,
    FunctionLike,
    is_users,
    load_function,
    shape_of,
)
from exactcert.api.identity import identity_of
from exactcert.api.progress import Progress, silent
from exactcert.api.shards import Job, run_here, run_on_cluster
from exactcert.api.verdicts import Audit, by_looking_inside, from_findings
from exactcert.formats.audits import Folder, Manifest, open_folder
from exactcert.formats.domains import (
    alphabet_of,
    bits,
    domain_text,
    given_rows,
    parse_domain,
)
from exactcert.formats.files import PathLike, check_destination
from exactcert.formats.numbers import Number, whole_number
from exactcert.impl.audit import Findings, merged
from exactcert.impl.backends import NUMPY, Backend, backend_named
from exactcert.impl.deadline import Deadline, limited_to
from exactcert.impl.domains import Domain, GivenRows, Grid, HeldOut, Sample, Sampler
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

MOST_POINTS = 1 << 37
MOST_BATCH_ROWS, MOST_BATCH_CELLS = 1 << 12, 1 << 20
PROBE_ROWS = 256


def audit(
    function: FunctionLike,
    target: FunctionLike,
    *,
    domain: Domain | PathLike | ArrayLike | None = None,
    match: Literal["name", "position"] = "name",
    threshold: float | None = None,
    argmax: bool = False,
    samples: Number | None = None,
    sampler: Sampler | None = None,
    backend: str | Backend = "numpy",
    batch_size: int | None = None,
    scheduler: str | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    fmt: FloatFormat | str = "e4m3",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Audit:
    """Compare a model with its target on a whole domain, or on `samples` draws from it.

    `sampler(generator, count)` gives the rows of a sample that is not uniform. `output` is a folder
    that keeps the finished shards, so that the same call resumes.
    """
    check_destination(report, [function, target])
    decision, device = Decision(threshold, argmax), backend_named(backend)
    model, wanted = load_function(function, fmt, seed), load_function(target, fmt, seed)
    space = _domain(domain, model, wanted)
    if isinstance(model, Circuit) and isinstance(wanted, Circuit):
        wanted = equivalence.paired(wanted, model, by_name=match != "position")
        if space == bits(model.inputs) and (samples, output, scheduler) == (None, None, None):
            with limited_to(time_limit) as deadline:
                result = by_looking_inside(model, wanted, deadline, seed, progress)
            return _reported(result, None, report)
    points = _points(space, samples, seed, sampler)
    if batch_size is not None and batch_size < 1:
        raise InputError("--batch-size must be at least 1")
    batch_size = batch_size or min(MOST_BATCH_ROWS, max(1, MOST_BATCH_CELLS // max(space.width, 1)))
    probes = _probes(model, wanted, space, device, batch_size, sampler)
    job = Job(
        model, wanted, points, _decisions(decision, probes), backend, batch_size, output is not None
    )
    folder = None if output is None else open_folder(Path(output), _manifest(job, space, probes))
    with limited_to(time_limit) as deadline:
        shards = _run(job, folder, scheduler, deadline, progress)
    result = from_findings(job, space, merged(shards))
    if folder is not None and result.checked == points.size:
        folder.save_result(result)
    by_shard = [findings.counts["errors"] for findings in shards], job.shard_size
    return _reported(result, by_shard if result.errors else None, report)


def _reported(
    result: Audit, by_shard: tuple[list[int], int] | None, path: PathLike | None
) -> Audit:
    if path is not None:
        from exactcert.api import reports  # Loads Matplotlib.

        errors = reports.errors_of_an_audit(by_shard, result.domain_size, result.counterexamples)
        survival = reports.survival_of(
            result.domain_size, {result.errors: 1} if result.errors else {}
        )
        reports.write_report(path, "Audit", result, [errors, survival])
    return result


def _domain(
    given: Domain | PathLike | ArrayLike | None, model: Function, target: Function
) -> Domain:
    shapes = {"model": shape_of(model), "target": shape_of(target)}
    widths = [width for width, _ in shapes.values() if width is not None]
    if len(set(widths)) > 1:
        raise InputError(f"the model has {widths[0]} inputs and the target has {widths[1]}")
    width = next(iter(widths), None)
    if given is None:
        if width is None:
            raise InputError("neither side knows its inputs; give --domain, as bits:16 or 113x113")
        domain: Domain = Grid((shapes["model"][1] or shapes["target"][1] or 2,) * width)
    elif isinstance(given, str | os.PathLike):
        domain = parse_domain(str(given), width)
    else:
        domain = given if isinstance(given, Grid | GivenRows | HeldOut) else given_rows(given)
    for role, (inputs, alphabet) in shapes.items():
        if inputs not in (None, domain.width):
            raise InputError(f"the {role} has {inputs} inputs and the domain has {domain.width}")
        if alphabet is not None and (alphabet_of(domain) or math.inf) > alphabet:
            raise InputError(
                f"the {role} takes only the values 0 to {alphabet - 1}; the domain has others"
            )
    return domain


def _points(
    domain: Domain, samples: Number | None, seed: int, sampler: Sampler | None
) -> Domain | Sample:
    if samples is None and sampler is not None:
        raise InputError("a sampler needs `samples`")
    points = (
        domain
        if samples is None
        else Sample(domain, whole_number(samples, "--samples"), seed, sampler)
    )
    if not 1 <= points.size <= MOST_POINTS:
        raise InputError(
            f"an audit runs from 1 to 2^{MOST_POINTS.bit_length() - 1} inputs, and this would run about "
            f"2^{(points.size - 1).bit_length()}; give --samples within that, or a smaller --domain"
        )
    return points


def _probes(
    model: Function,
    target: Function,
    domain: Domain,
    backend: Backend,
    batch_size: int,
    sampler: Sampler | None,
) -> list[NDArray[Any] | None]:
    """What each of the user's functions gives on some fixed inputs."""
    sides = (model, "the model", backend), (target, "the target", NUMPY)
    if not (is_users(model) or is_users(target)):
        return [None, None]
    rows = Sample(domain, PROBE_ROWS, 0, sampler).rows(0, PROBE_ROWS)
    parts = np.array_split(rows, -(-PROBE_ROWS // batch_size))
    return [
        np.concatenate([raw_outputs(f, role, on, part)[0] for part in parts])
        if is_users(f)
        else None
        for f, role, on in sides
    ]


def _decisions(decision: Decision, probes: list[NDArray[Any] | None]) -> tuple[Decision, Decision]:
    """The decision is for whichever sides give scores, and for the model if neither seems to."""
    gives_scores = [probe is not None and decision.suits(probe) for probe in probes]
    if decision != Decision() and probes[0] is None and not gives_scores[1]:
        raise InputError(
            "--threshold and --argmax are for a callable or an ONNX file that gives scores"
        )
    for_model = gives_scores[0] or not gives_scores[1]
    return decision if for_model else Decision(), decision if gives_scores[1] else Decision()


def _manifest(job: Job, domain: Domain, probes: list[NDArray[Any] | None]) -> Manifest:
    options: dict[str, Any] = {"decisions": list(map(vars, job.decisions))}
    if isinstance(job.points, Sample):
        drawn = hashlib.sha256(job.points.rows(0, 1024).tobytes()).hexdigest()
        options |= {"samples": job.points.size, "first_draws": drawn}
    rows = (
        hashlib.sha256(np.ascontiguousarray(domain.table).data).hexdigest()
        if isinstance(domain, GivenRows)
        else None
    )
    model, target = identity_of(job.model, probes[0]), identity_of(job.target, probes[1])
    return Manifest(
        model,
        target,
        domain_text(domain),
        rows,
        domain.width,
        job.points.size,
        job.shard_size,
        options,
    )


def _run(
    job: Job, folder: Folder | None, scheduler: str | None, deadline: Deadline, progress: Progress
) -> list[Findings]:
    shards = range(-(-job.points.size // job.shard_size))
    found = {shard: folder.load(shard)[0] for shard in shards if folder and folder.has(shard)}
    checked = sum(findings.counts["checked"] for findings in found.values())

    def advance(count: int) -> None:
        nonlocal checked
        checked += count
        progress("Auditing", checked / job.points.size)

    run = run_here if scheduler is None else partial(run_on_cluster, scheduler=scheduler)
    for shard, findings, wrong in run(
        job, [s for s in shards if s not in found], deadline, advance
    ):
        found[shard] = findings
        if folder and findings.counts["checked"] == len(job.span(shard)):
            folder.save(shard, findings, wrong)
    return [found[shard] for shard in sorted(found)]
