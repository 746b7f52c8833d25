"""The running of an audit, described so that any process can do any part of it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from exactcert.audits.question import Question
from exactcert.domains.protocols import Domain
from exactcert.domains.sample import Sample
from exactcert.formats.audits import Fingerprint
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.comparison import MODEL, TARGET, Comparison, Outcome, Reading
from exactcert.impl.audit.loop import Findings, Loop
from exactcert.impl.runtime.arrays import Indices, distinct
from exactcert.impl.runtime.backends import DEVICE_BATCH_FACTOR, NUMPY, Backend, backend_named
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.threads import abandonable, interruptible
from exactcert.models.protocols import Model
from exactcert.models.running import side_of
from exactcert.models.turns import leave_behind

FEWEST_SHARDS = 64
SMALLEST_SHARD, LARGEST_SHARD = 1 << 12, 1 << 22

SMALL_DOMAIN = 32
"""Up to this size, running each input alone costs less than checking that a batch does not matter."""

MOST_PILOT_INPUTS = 8
PROBES, MOST_PROBE_VALUES = 256, 4096

Result = TypeVar("Result")


def _computed_once(method: Callable[[Any], Result]) -> cached_property[Result]:
    """Python 3.11 holds one lock for all instances, which a call that was left behind would keep."""
    attribute = cached_property(method)
    vars(attribute)["lock"] = nullcontext()
    return attribute


@dataclass(frozen=True, eq=False)
class Job:
    """Two models on some points, cut into shards."""

    model: Model
    target: Model
    points: Domain
    reading: Reading
    backend: str | Backend
    given_batch_size: int | None
    digests: bool
    """Whether to digest the target's labels, as a folder needs."""

    @classmethod
    def of(cls, question: Question, points: Domain) -> Self:
        """The job that runs the question's models on those points."""
        reading, resources = question.reading, question.resources
        if points.size <= SMALL_DOMAIN or resources.batch_size == 1:
            reading = replace(reading, runs_alone=frozenset([MODEL, TARGET]))
        return cls(
            question.model,
            question.target,
            points,
            reading,
            resources.backend,
            resources.batch_size,
            digests=question.records.folder is not None,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the description, and builds its own runners from it."""
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @_computed_once
    def comparison(self) -> Comparison:
        """The two sides, ready to run."""
        backend = backend_named(self.backend)
        model = side_of(self.model, "the model", backend)
        # A user's target is plain NumPy, wherever the model runs.
        target = side_of(self.target, "the target", NUMPY if self.target.is_black_box else backend)
        if self.points.size <= SMALL_DOMAIN:
            model.remembered, target.remembered = {}, {}
        return Comparison(model, target, self.reading)

    def under(self, reading: Reading) -> Self:
        """The same job under another reading, without loading or compiling anything again."""
        job = replace(self, reading=reading)
        known = {
            key: value for key, value in vars(self).items() if key in ("pilot", "fingerprints")
        }
        vars(job).update(known, comparison=Comparison(*self.comparison.sides, reading))
        return job

    def in_time(self, work: Callable[[], Result], deadline: Deadline) -> Result:
        """Do work that runs the models, or raise `OutOfTime` soon after the deadline."""
        if self.model.needs_this_thread or self.target.needs_this_thread:
            return interruptible(work, deadline)
        threads = []

        def noting_its_thread() -> Result:
            threads.append(threading.current_thread())
            return work()

        try:
            return abandonable(noting_its_thread, deadline)
        finally:
            for thread in threads:
                leave_behind(thread)

    @_computed_once
    def pilot(self) -> Outcome | None:
        """A small first batch, which shows the shapes of the outputs and which are scores."""
        signatures = self.model.signature, self.target.signature
        if all(signature.gives_labels for signature in signatures) and not self._has_a_black_box:
            return None
        count = min(MOST_PILOT_INPUTS, max(2, self.points.size // SMALL_DOMAIN))
        # A function that takes the batch for one input must not fit by chance.
        if count == self.points.shape.width:
            count += 1
        count = min(count, self.given_batch_size or count)
        points = np.linspace(0, self.points.size - 1, count).astype(np.int64)
        return self.comparison.pilot(self.points.at(distinct(points)))

    @property
    def _has_a_black_box(self) -> bool:
        return self.model.is_black_box or self.target.is_black_box

    @property
    def batch_size(self) -> int:
        """How many inputs are compared at once."""
        sides = self.comparison.sides
        is_ragged = self.points.shape.width is None
        if is_ragged and any(side.runs_alone for side in sides):
            return 1  # On its own, each text may give an output of another length.
        if self.given_batch_size:
            return self.given_batch_size
        is_ours_on_a_device = not self._has_a_black_box and not backend_named(self.backend).is_cpu
        return self.points.batch_size * (DEVICE_BATCH_FACTOR if is_ours_on_a_device else 1)

    @_computed_once
    def shard_size(self) -> int:
        """It depends on the domain alone, so that a folder can be resumed anywhere."""
        even = 1 << (self.points.size // FEWEST_SHARDS).bit_length()
        return min(max(even // 2, SMALLEST_SHARD), LARGEST_SHARD)

    @property
    def shards(self) -> range:
        """Their numbers."""
        return range(-(-self.points.size // self.shard_size))

    def span(self, shard: int) -> range:
        """The points of a shard."""
        return range(shard * self.shard_size, min((shard + 1) * self.shard_size, self.points.size))

    def batches(self, shard: int) -> Iterator[tuple[Findings, Indices]]:
        """For each batch of the shard, its findings and the points on which the model errs."""
        span = self.span(shard)
        return self._loop.batches(span.start, span.stop, self.batch_size)

    @_computed_once
    def _loop(self) -> Loop:
        spot_checks = [0, 0]
        if self.pilot is not None:
            sides = zip(self.comparison.sides, self.pilot.outputs, strict=True)
            spot_checks = [side.spot_checks(outputs, self.points.size) for side, outputs in sides]
        return Loop(self.comparison, self.points, spot_checks, self.digests)

    @_computed_once
    def fingerprints(self) -> tuple[Fingerprint, Fingerprint]:
        """How the model and the target are recognised again."""
        return self._fingerprint(MODEL, self.model), self._fingerprint(TARGET, self.target)

    def _fingerprint(self, at: int, model: Model) -> Fingerprint:
        identity = model.identity()
        if identity.is_vouched_for:
            return Fingerprint(identity.digest, [])
        # The probes come first, since they may make Python code load more of its modules.
        probe = self._probe(at)
        return Fingerprint(model.identity().digest, probe)

    def _probe(self, at: int) -> list[float]:
        """The side's first outputs on some fixed inputs, each of which is run only once."""
        population, sampler = self.points, None
        if isinstance(self.points, Sample):
            population, sampler = self.points.population, self.points.sampler
        drawn = Sample(population, PROBES, 0, sampler).batch(0, PROBES)
        names = list(map(str, population.examples(drawn)))
        _, firsts, copy_of = np.unique(names, return_index=True, return_inverse=True)
        run = self.comparison.sides[at].runner
        step = self.given_batch_size or self.points.batch_size
        parts: list[Batch] = [drawn.take(firsts[i : i + step]) for i in range(0, len(firsts), step)]
        entries = [
            np.ravel(entry)[:MOST_PROBE_VALUES].copy()
            for part in parts
            for entry in run(part).values
        ]
        values = np.concatenate([entries[i] for i in copy_of])
        numbers = np.unique(values, return_inverse=True)[1] if values.dtype.kind == "U" else values
        probe: list[float] = np.nan_to_num(numbers[:MOST_PROBE_VALUES].astype(float)).tolist()
        return probe
