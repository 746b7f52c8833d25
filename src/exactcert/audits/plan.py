"""Is the model exact?"""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.audits import equivalence
from exactcert.audits.choice import points_to_run, shared_domain
from exactcert.audits.folders import open_folder
from exactcert.audits.identity import manifest_of
from exactcert.audits.result import Audit, by_looking_inside, from_findings
from exactcert.audits.shards import Job, run_shards
from exactcert.domains.parsing import bits
from exactcert.formats.arrays import write_array
from exactcert.formats.files import PathLike, check_destination, keeping
from exactcert.formats.numbers import Number
from exactcert.impl.audit.domains import Domain, Sample, Sampler, default_batch_size
from exactcert.impl.audit.loop import merged
from exactcert.impl.runtime.backends import NUMPY, Backend, backend_named
from exactcert.impl.runtime.deadline import limited_to
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.models.black_boxes import Decision, raw_outputs
from exactcert.models.loading import Function, FunctionLike, is_users, load_function
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

MOST_CELLS = 1 << 25
"""In one batch, and in the saved errors: 256 MB."""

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
    save_errors: PathLike | None = None,
    report: PathLike | None = None,
    fmt: FloatFormat | str = "e4m3",
    time_limit: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Audit:
    """Compare a model with its target on a whole domain, or on `samples` draws from it.

    `sampler(generator, count)` gives the rows of a sample that is not uniform. `output` is a folder
    that keeps the finished shards, so that the same call resumes. `save_errors` is a `.npy` file for
    the inputs on which the model errs, which can be a `domain` in turn.
    """
    for destination in (save_errors, report):
        check_destination(destination, [function, target, domain])
    if save_errors is not None and Path(save_errors).suffix.lower() != ".npy":
        raise InputError(f"{save_errors}: --save-errors writes a .npy file")
    decision = Decision(threshold, argmax)
    device = backend_named(backend)
    model = load_function(function, fmt, seed)
    wanted = load_function(target, fmt, seed)
    space = shared_domain(domain, model, wanted)
    keeps_errors = output is not None or save_errors is not None
    if isinstance(model, Circuit) and isinstance(wanted, Circuit):
        wanted = equivalence.paired(wanted, model, by_name=match != "position")
        if (
            space == bits(model.inputs)
            and (samples, scheduler) == (None, None)
            and not keeps_errors
        ):
            with limited_to(time_limit) as deadline:
                result = by_looking_inside(model, wanted, deadline, seed, progress)
            return _reported(result, None, report)
    points = points_to_run(space, samples, seed, sampler)
    batch_size = _batch_size(batch_size, space.width)
    probes = _probes(model, wanted, space, device, batch_size, sampler)
    decisions = _decisions(decision, probes)
    job = Job(model, wanted, points, decisions, backend, batch_size, keeps_errors)
    folder = None if output is None else open_folder(Path(output), manifest_of(job, space, probes))
    room = 0 if save_errors is None else MOST_CELLS // max(space.width, 1)
    with limited_to(time_limit) as deadline:
        shards, wrong = run_shards(job, folder, scheduler, room, deadline, progress)
    result = from_findings(job, space, merged(shards))
    with keeping(result):
        if folder is not None and result.checked == points.size:
            folder.save_result(result)
        if save_errors is not None:
            write_array(save_errors, points.at(wrong))
            result = replace(result, errors_saved=len(wrong))
    by_shard = [findings.counts["errors"] for findings in shards], job.shard_size
    return _reported(result, by_shard if result.errors else None, report)


def _batch_size(given: int | None, width: int) -> int:
    if given is not None and not 1 <= given <= MOST_CELLS // max(width, 1):
        raise InputError(f"--batch-size is from 1 to {MOST_CELLS // max(width, 1):,} here")
    return given or default_batch_size(width)


def _reported(
    result: Audit, by_shard: tuple[list[int], int] | None, path: PathLike | None
) -> Audit:
    if path is not None:
        from exactcert.audits import report as reports  # Loads Matplotlib.

        with keeping(result):
            reports.write_audit_report(path, result, by_shard)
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
    if not (is_users(model) or is_users(target)):
        return [None, None]
    rows = Sample(domain, PROBE_ROWS, 0, sampler).rows(0, PROBE_ROWS)
    parts = np.array_split(rows, -(-PROBE_ROWS // batch_size))

    def probe(function: Function, role: str, on: Backend) -> NDArray[Any] | None:
        if not is_users(function):
            return None
        return np.concatenate([raw_outputs(function, role, on, part)[0] for part in parts])

    return [probe(model, "the model", backend), probe(target, "the target", NUMPY)]


def _decisions(decision: Decision, probes: list[NDArray[Any] | None]) -> tuple[Decision, Decision]:
    """The decision is for whichever sides give scores, and for the model if neither seems to."""
    gives_scores = [probe is not None and decision.suits(probe) for probe in probes]
    if decision != Decision() and probes[0] is None and not gives_scores[1]:
        raise InputError(
            "--threshold and --argmax are for a callable or an ONNX file that gives scores"
        )
    for_model = gives_scores[0] or not gives_scores[1]
    return decision if for_model else Decision(), decision if gives_scores[1] else Decision()
