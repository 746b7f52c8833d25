"""An audit cut into shards, which run here or on a Dask cluster and can be kept."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import numpy as np

from exactcert.audits.folders import Folder
from exactcert.impl.audit import loop as audit
from exactcert.impl.audit.domains import Domain, Grid, HeldOut, Sample
from exactcert.impl.audit.loop import Batched, Findings, merged
from exactcert.impl.recogniser import pairs as addition
from exactcert.impl.recogniser.adder import Adder
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.impl.runtime.backends import NUMPY, Backend, backend_named, optional
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.progress import Progress
from exactcert.models.batched import batched
from exactcert.models.black_boxes import Decision
from exactcert.models.loading import Function, is_users
from exactcert.spec.recogniser.addition import recogniser
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import Recogniser

FEWEST_SHARDS = 64
SMALLEST_SHARD, LARGEST_SHARD = 1 << 12, 1 << 22
PAIRS_A_SHARD = 1 << 16
CONNECT_SECONDS = 10
POLL_SECONDS = 0.02

Shard = tuple[int, Findings, Indices]
"""Its number, its findings, and the points on which the model errs."""


@dataclass(frozen=True, eq=False)
class Job:
    model: Function
    target: Function
    points: Domain | Sample
    decisions: tuple[Decision, Decision]
    backend: str | Backend
    batch_size: int
    keeps_errors: bool

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the description, and builds its own functions from it."""
        return Job, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def functions(self) -> tuple[Batched, Batched]:
        backend = backend_named(self.backend)
        # A user's target is plain NumPy, wherever the model runs.
        for_target = NUMPY if is_users(self.target) else backend
        model = batched(self.model, "the model", backend, self.decisions[0])
        return model, batched(self.target, "the target", for_target, self.decisions[1])

    @cached_property
    def by_pairs(self) -> Callable[[int, int], Iterator[tuple[Findings, Indices]]] | None:
        """The short cut for a recogniser against true addition, where it applies."""
        model, domain = self.model, self.points
        if not isinstance(model, Recogniser) or self.target != recogniser(model.bits):
            return None
        if not isinstance(domain, HeldOut) and domain != Grid((2,) * (3 * model.bits + 1)):
            return None
        assert isinstance(domain, Grid | HeldOut)
        subsets = {
            "held_out_errors": HeldOut(model.bits),
            "targeted_errors": HeldOut(model.bits, True),
        }
        adder = Adder(model, backend_named(self.backend))
        return partial(addition.batches, adder, domain, subsets if isinstance(domain, Grid) else {})

    @cached_property
    def shard_size(self) -> int:
        """It depends on the domain alone, so that a folder can be resumed anywhere."""
        if self.by_pairs and isinstance(self.points, Grid | HeldOut):
            return PAIRS_A_SHARD * addition.points_a_pair(self.points)
        even = 1 << (self.points.size // FEWEST_SHARDS).bit_length()
        return min(max(even // 2, SMALLEST_SHARD), LARGEST_SHARD)

    def span(self, shard: int) -> range:
        return range(shard * self.shard_size, min((shard + 1) * self.shard_size, self.points.size))

    def run(self, shard: int, keep_going: Callable[[int], bool] = lambda checked: True) -> Shard:
        """Audit one shard, or as much of it as `keep_going` allows."""
        span = self.span(shard)
        if self.by_pairs:
            batches = self.by_pairs(span.start, span.stop)
        else:
            batches = audit.batches(
                *self.functions, self.points, span.start, span.stop, self.batch_size
            )
        parts, wrong = [], [indices(())]
        for findings, points in batches:
            parts.append(findings)
            wrong += [points] * self.keeps_errors
            if not keep_going(findings.counts["checked"]):
                break
        return shard, merged(parts), np.concatenate(wrong)


def run_shards(
    job: Job,
    folder: Folder | None,
    scheduler: str | None,
    room: int,
    deadline: Deadline,
    progress: Progress,
) -> tuple[list[Findings], Indices]:
    """The findings of each shard, from the folder or by running it, and up to `room` wrong points."""
    shards = range(-(-job.points.size // job.shard_size))
    stored = {shard for shard in shards if folder and folder.has(shard)}
    checked = sum(len(job.span(shard)) for shard in stored)

    def advance(count: int) -> None:
        nonlocal checked
        checked += count
        progress("Auditing", checked / job.points.size)

    run = _run_here if scheduler is None else partial(_run_on_cluster, scheduler=scheduler)
    loaded = ((shard, *folder.load(shard)) for shard in sorted(stored) if folder)
    fresh = run(job, [shard for shard in shards if shard not in stored], deadline, advance)
    found, kept = {}, [indices(())]
    for shard, findings, wrong in chain(loaded, fresh):
        found[shard] = findings
        if folder and shard not in stored and findings.counts["checked"] == len(job.span(shard)):
            folder.save(shard, findings, wrong)
        kept.append(wrong[:room].copy())
        room -= len(kept[-1])
    return [found[shard] for shard in sorted(found)], np.sort(np.concatenate(kept))


def _run_here(
    job: Job, shards: Sequence[int], deadline: Deadline, advance: Callable[[int], None]
) -> Iterator[Shard]:
    def keep_going(checked: int) -> bool:
        advance(checked)
        return not deadline.expired

    return (job.run(shard, keep_going) for shard in shards if not deadline.expired)


def _run_on_cluster(
    job: Job,
    shards: Sequence[int],
    deadline: Deadline,
    advance: Callable[[int], None],
    scheduler: str,
) -> Iterator[Shard]:
    """Shards in the order that they finish. Dask runs those of a lost worker again."""
    distributed = optional("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {scheduler}: cannot connect: {error}") from None
    with client:
        # A task rather than scattered data, which could not be made again if its worker died.
        shared = client.submit(_same, job, pure=False)
        waiting, running = iter(shards), set[Any]()
        while not deadline.expired:
            room = 16 + 4 * sum(client.nthreads().values()) - len(running)
            running |= {
                client.submit(Job.run, shared, s, pure=False) for s in islice(waiting, max(room, 0))
            }
            if not running:
                return
            time.sleep(POLL_SECONDS)
            running -= (done := {future for future in running if future.done()})
            for future in done:
                try:
                    shard: Shard = future.result()
                except distributed.KilledWorker as error:
                    raise InputError(f"a shard keeps killing its worker: {error}") from None
                advance(shard[1].counts["checked"])
                yield shard


def _same(job: Job) -> Job:
    return job
