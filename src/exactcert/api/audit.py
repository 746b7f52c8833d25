"""Is the model exact?"""

from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.api import equivalence
from exactcert.api.black_boxes import Decision, raw_outputs
from exactcert.api.domains import points_to_run, shared_domain
from exactcert.api.functions import Function, FunctionLike, is_users, load_function
from exactcert.api.identity import manifest_of
from exactcert.api.progress import Progress, silent
from exactcert.api.shards import Job, run_here, run_on_cluster
from exactcert.api.verdicts import Audit, by_looking_inside, from_findings
from exactcert.formats.audits import Folder, open_folder
from exactcert.formats.domains import bits
from exactcert.formats.files import PathLike, check_destination
from exactcert.formats.numbers import Number
from exactcert.impl.audit import Findings, merged
from exactcert.impl.backends import NUMPY, Backend, backend_named
from exactcert.impl.deadline import Deadline, limited_to
from exactcert.impl.domains import Domain, Sample, Sampler
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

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
    decision = Decision(threshold, argmax)
    device = backend_named(backend)
    model = load_function(function, fmt, seed)
    wanted = load_function(target, fmt, seed)
    space = shared_domain(domain, model, wanted)
    if isinstance(model, Circuit) and isinstance(wanted, Circuit):
        wanted = equivalence.paired(wanted, model, by_name=match != "position")
        if space == bits(model.inputs) and (samples, output, scheduler) == (None, None, None):
            with limited_to(time_limit) as deadline:
                result = by_looking_inside(model, wanted, deadline, seed, progress)
            return _reported(result, None, report)
    points = points_to_run(space, samples, seed, sampler)
    if batch_size is not None and batch_size < 1:
        raise InputError("--batch-size must be at least 1")
    batch_size = batch_size or min(MOST_BATCH_ROWS, max(1, MOST_BATCH_CELLS // max(space.width, 1)))
    probes = _probes(model, wanted, space, device, batch_size, sampler)
    job = Job(
        model, wanted, points, _decisions(decision, probes), backend, batch_size, output is not None
    )
    folder = None if output is None else open_folder(Path(output), manifest_of(job, space, probes))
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
