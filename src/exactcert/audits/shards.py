"""Run a job's shards, here or on a cluster, and gather what they find as it comes."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import numpy as np

from exactcert.audits import folders
from exactcert.audits.jobs import Job
from exactcert.audits.mismatches import Replay, replays
from exactcert.audits.question import Question
from exactcert.formats.audits import Folder
from exactcert.impl.audit.comparison import Revised
from exactcert.impl.audit.loop import MOST_EXAMPLES, Findings, merged
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.spec.types.errors import InputError

MOST_SAVED_VALUES = 1 << 25
"""In the inputs that `save_errors` holds: 256 MB."""

Piece = tuple[int, Findings, Indices]
"""Part or all of a shard: the shard's number, the findings, and the points at which the model errs."""


@dataclass(eq=False)
class Tally:
    """What has been found under one reading. It is whole whenever the work is cut off."""

    job: Job
    folder: Folder | None = None
    room: int = 0
    """How many more wrong points to keep."""
    pieces: dict[int, list[Findings]] = field(default_factory=dict)
    kept: list[Indices] = field(default_factory=list)
    replayed: dict[int, Replay] = field(default_factory=dict)
    checked: int = 0
    reused: int = 0
    _unsaved: list[Indices] = field(default_factory=list)

    def by_shard(self) -> dict[int, Findings]:
        """The findings of each shard that was begun, in order."""
        return {shard: merged(self.pieces[shard]) for shard in sorted(self.pieces)}

    def first_errors(self) -> list[Replay]:
        """The replays of the earliest errors."""
        return [self.replayed[point] for point in sorted(self.replayed)[:MOST_EXAMPLES]]

    def to_replay(self, wrong: Indices) -> Indices:
        """Those of the rising points that would be among the earliest errors."""
        if not len(wrong):
            return wrong
        candidates = wrong[:MOST_EXAMPLES].tolist()
        earliest = sorted({*self.replayed, *candidates})[:MOST_EXAMPLES]
        return indices(point for point in candidates if point in earliest)

    def add(self, piece: Piece, is_reused: bool) -> None:
        """Count a piece, and save its shard if that is now finished."""
        shard, findings, wrong = piece
        parts = self.pieces.setdefault(shard, [])
        parts.append(findings)
        self.checked += findings.counts["checked"]
        if self.room:
            self.kept.append(wrong[: self.room].copy())
            self.room -= len(self.kept[-1])
        if is_reused:
            self.reused += findings.counts["checked"]
            return
        if self.folder is not None:
            self._unsaved.append(wrong)
        # A shard that is run here comes a batch at a time, and one from a cluster whole.
        if len(parts) > 1:
            parts[:] = [merged(parts)]
        if self.folder is not None and parts[0].counts["checked"] == len(self.job.span(shard)):
            self.folder.write_shard(shard, parts[0], np.concatenate(self._unsaved))
            self._unsaved.clear()


class Sweep:
    """Runs a job until it is finished or the time is up, from the start again after a revision."""

    def __init__(self, question: Question, job: Job) -> None:
        self.question = question
        self.tally = Tally(job)
        self._is_over = False
        self._turn = threading.Lock()
        """Work that was left behind must not touch the tally, or a folder that we no longer hold."""

    def run(self, held: ExitStack) -> Tally:
        """The tally. The folder, if there is one, stays locked until `held` is closed."""
        try:
            with suppress(OutOfTime):
                self.tally.job.in_time(lambda: self._until_settled(held), self.question.deadline)
        finally:
            with self._turn:
                self._is_over = True
        return self.tally

    def _until_settled(self, held: ExitStack) -> None:
        job, records = self.tally.job, self.question.records
        if job.pilot is not None:
            job = job.under(job.comparison.reading)
        if records.folder is not None:
            # Once before the lock, so that a folder that is refused is left exactly as it is.
            folders.reading_to_resume(records.folder, job, records.resume)
            with self._turn:
                self._require_time()
                held.enter_context(folders.locked(records.folder))
            job = job.under(folders.reading_to_resume(records.folder, job, records.resume))
        while True:
            try:
                self._from_the_start(job)
                return
            except Revised as revised:
                job = job.under(revised.reading)

    def _from_the_start(self, job: Job) -> None:
        records = self.question.records
        room = (
            MOST_SAVED_VALUES // self.question.domain.values_an_input if records.errors_file else 0
        )
        with self._turn:
            self._require_time()
            folder = None if records.folder is None else folders.folder_for(records.folder, job)
            self.tally = Tally(job, folder, room)
        stored = {shard for shard in job.shards if folder and folder.has(shard)}
        for shard in sorted(stored):
            assert folder is not None
            self._add((shard, *folder.read_shard(shard)), is_reused=True)
        for piece in self._pieces(job, [shard for shard in job.shards if shard not in stored]):
            self._add(piece, is_reused=False)

    def _pieces(self, job: Job, shards: Sequence[int]) -> Iterator[Piece]:
        deadline, scheduler = self.question.deadline, self.question.resources.scheduler
        if scheduler is not None:
            from exactcert.audits.cluster import pieces_from_a_cluster

            yield from pieces_from_a_cluster(job, shards, scheduler, deadline)
            return
        for shard in shards:
            deadline.check()
            for findings, wrong in job.batches(shard):
                yield shard, findings, wrong
                deadline.check()

    def _add(self, piece: Piece, is_reused: bool) -> None:
        tally, job = self.tally, self.tally.job
        points = tally.to_replay(piece[2])
        found = self._replays(job, points, is_reused) if len(points) else []
        with self._turn:
            self._require_time()
            tally.replayed.update(zip(points.tolist(), found, strict=True))
            tally.add(piece, is_reused)
        self.question.progress("Auditing", tally.checked / job.points.size)
        if tally.replayed and not self.question.effort.counts_errors:
            raise OutOfTime

    def _replays(self, job: Job, points: Indices, are_reused: bool) -> list[Replay]:
        """If Python code no longer makes an error that its folder holds, it has changed."""
        may_have_changed = are_reused and any(side.probe for side in job.fingerprints)
        changed = InputError(
            f"{self.question.records.folder}: an error that it holds no longer occurs, so it is an "
            "audit of another model or target; use another folder"
        )
        try:
            found = replays(job.comparison, job.model, job.points, job.points.at(points))
        except Revised:
            if may_have_changed:
                raise changed from None
            raise
        if may_have_changed and not all(replay.mismatch for replay in found):
            raise changed
        return found

    def _require_time(self) -> None:
        if self._is_over:
            raise OutOfTime
