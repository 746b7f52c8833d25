"""When a folder's shards may be used again. A folder has one writer at a time."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.audits.jobs import Job
from exactcert.domains.sample import Sample
from exactcert.formats.audits import (
    LOCK,
    MANIFEST,
    RESULT,
    SHARDS,
    Fingerprint,
    Folder,
    Manifest,
    read_folder,
)
from exactcert.formats.files import blaming
from exactcert.impl.audit.comparison import MODEL, TARGET, Reading
from exactcert.spec.types.errors import InputError

FIRST_DRAWS = 1024
PROBE_RTOL, PROBE_ATOL = 1e-4, 1e-5
"""Scores may differ this much between two machines."""

_FOUND_ON_THE_WAY = ("decisions", "run_alone")
"""The options that an audit learns from the models, rather than being told."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the folder. The system lets go of it when the process ends, however that happens."""
    from filelock import FileLock, Timeout  # Most audits keep no folder.

    with blaming(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(path / LOCK, thread_local=False).acquire(blocking=False)
        except Timeout:
            raise InputError("another audit is writing to it; use another folder") from None
    with lock:
        yield


def reading_to_resume(path: Path, job: Job, resume: bool) -> Reading:
    """The job's reading, with what an earlier run in the folder learned. Another audit is refused."""
    if not (path / MANIFEST).exists():
        if (path / RESULT).exists() or any(path.glob(SHARDS)):
            raise InputError(f"{path}: it holds results but no {MANIFEST}; use another folder")
        return job.reading
    folder = read_folder(path)
    if difference := _difference(folder, job):
        raise InputError(f"{path}: it holds an audit of another {difference}; use another folder")
    for role, fingerprint in zip(("model", "target"), job.fingerprints, strict=True):
        if fingerprint.probe and not resume:
            raise InputError(
                f"{path}: it holds an earlier audit, and we cannot tell whether the {role}, which is "
                "Python code, has changed since; give `resume=True` if it has not, or use another folder"
            )
    options = folder.manifest.options
    decided = {at for at, decision in enumerate(options["decisions"]) if _is_made(decision)}
    return replace(
        job.reading,
        gives_scores=job.reading.gives_scores.union(decided if TARGET in decided else ()),
        runs_alone=job.reading.runs_alone.union(options.get("run_alone", ())),
    )


def folder_for(path: Path, job: Job) -> Folder:
    """The folder, begun afresh unless its shards were read as the job now reads the models."""
    manifest = manifest_of(job)
    if (path / MANIFEST).exists():
        folder = read_folder(path)
        old, new = folder.manifest.options, manifest.options
        if all(old.get(option) == new.get(option) for option in _FOUND_ON_THE_WAY):
            return folder
        for stale in (path / RESULT, *path.glob(SHARDS)):
            stale.unlink(missing_ok=True)
    folder = Folder(path, manifest)
    folder.write_manifest()
    return folder


def manifest_of(job: Job) -> Manifest:
    """What tells the job from any other. An option at its default is left out."""
    reading, points = job.reading, job.points
    options: dict[str, Any] = {
        "decisions": [vars(reading.decision_of(at)) for at in (MODEL, TARGET)]
    }
    if alone := [at for at, side in enumerate(job.comparison.sides) if side.runs_alone]:
        options["run_alone"] = alone
    if reading.tolerance is not None:
        options["tolerance"] = vars(reading.tolerance)
    population = points
    if isinstance(points, Sample):
        population = points.population
        draws = points.batch(0, min(points.batch_size, FIRST_DRAWS))
        numbers = draws.inputs if points.shape.width else draws.points
        options["samples"] = points.size
        options["first_draws"] = hashlib.sha256(np.asarray(numbers).tobytes()).hexdigest()
    model, target = job.fingerprints
    return Manifest(
        model=model,
        target=target,
        domain=population.description,
        rows_digest=population.digest(),
        width=population.shape.width or 0,
        points=points.size,
        shard_size=job.shard_size,
        options=options,
    )


def have_the_same_probes(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether both gave the same outputs on the fixed inputs, or neither was probed."""
    if len(one.probe) != len(other.probe):
        return False
    return np.allclose(one.probe, other.probe, PROBE_RTOL, PROBE_ATOL)


def _difference(folder: Folder, job: Job) -> str | None:
    old, new = folder.manifest, manifest_of(job)
    if (old.domain, old.rows_digest, old.width) != (new.domain, new.rows_digest, new.width):
        return "domain"
    if not _is_the_same(old.model, new.model, folder.version):
        return "model"
    if not _is_the_same(old.target, new.target, folder.version):
        return "target"
    return "choice of options" if _as_asked(old) != _as_asked(new) else None


def _is_the_same(old: Fingerprint, new: Fingerprint, version: int) -> bool:
    if not new.probe:
        return old.digest == new.digest
    # Version 1 hashed Python code in a way that told nothing of its file.
    has_the_same_file = version == 1 or old.digest == new.digest
    return has_the_same_file and have_the_same_probes(old, new)


def _as_asked(manifest: Manifest) -> object:
    options = manifest.options
    decision = next(filter(_is_made, options.get("decisions", ())), None)
    others = {key: value for key, value in options.items() if key not in _FOUND_ON_THE_WAY}
    return manifest.points, manifest.shard_size, decision, others


def _is_made(decision: dict[str, Any]) -> bool:
    return decision["argmax"] or decision["threshold"] is not None
