"""Run shards on a Dask cluster. A worker runs the code that the client has, or the audit stops."""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.audits.folders import have_the_same_probes
from exactcert.audits.jobs import Job
from exactcert.audits.shards import Piece
from exactcert.formats.audits import Fingerprint
from exactcert.impl.audit.loop import merged
from exactcert.impl.runtime.backends import optional
from exactcert.impl.runtime.deadline import Deadline
from exactcert.models.isolation import Namespace, users_modules
from exactcert.models.turns import Turn
from exactcert.spec.types.errors import InputError

CONNECT_SECONDS = 10
POLL_SECONDS = 0.02
SHARDS_WAITING, SHARDS_A_THREAD = 16, 4


@dataclass(frozen=True, eq=False)
class _Parcel:
    """A job on its way to the workers, with the fingerprints that the client's models have."""

    content: bytes
    fingerprints: tuple[Fingerprint, Fingerprint]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.content, self.fingerprints)

    @cached_property
    def _namespace(self) -> Namespace:
        """Whatever a live function imports as it runs must not come from an earlier audit."""
        return Namespace("exactcert", Path.cwd())

    @cached_property
    def _job(self) -> Job:
        # Only the client of this same audit made these bytes. It is how Dask sends any task.
        job: Job = optional("cloudpickle", "cluster").loads(self.content)
        pairs = zip(("model", "target"), job.fingerprints, self.fingerprints, strict=True)
        for role, here, there in pairs:
            if here.digest != there.digest or not have_the_same_probes(here, there):
                raise InputError(
                    f"a worker's copy of the {role} is not the client's; give both the same files"
                )
        return job

    def run(self, shard: int) -> Piece:
        """One shard. A user's code may keep state, so a worker's threads take turns with it."""
        with self._namespace:
            job = self._job
            has_users_code = any(fingerprint.probe for fingerprint in self.fingerprints)
            if has_users_code:
                return _whole(job, shard)
        return _whole(job, shard)


def _whole(job: Job, shard: int) -> Piece:
    findings, wrong = zip(*job.batches(shard), strict=True)
    return shard, merged(findings), np.concatenate(wrong)


def _packed(job: Job) -> _Parcel:
    """The user's own modules go by value, since a worker may hold older ones of the same names."""
    cloudpickle = optional("cloudpickle", "cluster")
    with Turn():
        registered = cloudpickle.list_registry_pickle_by_value()
        names = [name for name in users_modules() if "." not in name and name not in registered]
        modules = [sys.modules[name] for name in names if sys.modules[name].__name__ == name]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            content = cloudpickle.dumps(job)
        except Exception as error:  # An object may refuse in any way.
            raise InputError(
                f"the models cannot be sent to workers: {error}; name them as file.py:name"
            ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
    return _Parcel(content, job.fingerprints)


def pieces_from_a_cluster(
    job: Job, shards: Sequence[int], scheduler: str, deadline: Deadline
) -> Iterator[Piece]:
    """Shards in the order that they finish. Dask runs those of a lost worker again."""
    distributed = optional("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"`scheduler` {scheduler}: cannot connect: {error}") from None
    with client:
        # A task rather than scattered data, which could not be made again if its worker died.
        parcel = client.submit(_same, _packed(job), pure=False)
        waiting, running = iter(shards), set[Any]()
        while not deadline.expired:
            wanted = SHARDS_WAITING + SHARDS_A_THREAD * sum(client.nthreads().values())
            for shard in islice(waiting, max(0, wanted - len(running))):
                running.add(client.submit(_Parcel.run, parcel, shard, pure=False))
            if not running:
                return
            time.sleep(POLL_SECONDS)
            done = {future for future in running if future.done()}
            running -= done
            for future in done:
                try:
                    yield future.result()
                except distributed.KilledWorker as error:
                    raise InputError(f"a shard keeps killing its worker: {error}") from None


def _same(parcel: _Parcel) -> _Parcel:
    return parcel
