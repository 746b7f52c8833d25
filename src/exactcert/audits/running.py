"""From running a job to what an audit may say, and the files that it keeps."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from exactcert.audits.jobs import Job
from exactcert.audits.mismatches import with_reading, with_replays
from exactcert.audits.question import Question
from exactcert.audits.result import Audit, verdict_of
from exactcert.audits.shards import Sweep, Tally
from exactcert.formats.arrays import write_array
from exactcert.formats.files import keeping
from exactcert.formats.named_arrays import write_named_arrays
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.loop import merged
from exactcert.impl.runtime.arrays import indices

MOST_POINTS = 1 << 37


def too_many(points: int) -> str | None:
    """The objection to running so many inputs, if there is one."""
    if 1 <= points <= MOST_POINTS:
        return None
    return (
        f"an audit runs from 1 to 2^{MOST_POINTS.bit_length() - 1} inputs, and this would run about "
        f"2^{(points - 1).bit_length()}; hunt for an error with `search`, or give `samples` within "
        "that, or a smaller `domain`"
    )


def answer_by_running(question: Question, job: Job, method: str) -> Audit:
    """Run the job's points, and keep what the question asks to keep."""
    with ExitStack() as held:
        tally = Sweep(question, job).run(held)
        result = _result(question, tally, method)
        is_finished = tally.checked == job.points.size
        with keeping(result):
            if tally.folder is not None and is_finished:
                tally.folder.write_result(result.json_fields())
            if question.records.errors_file is not None:
                saved = _save_errors(question.records.errors_file, tally, is_finished)
                result = replace(result, errors_saved=saved)
    return result


def _result(question: Question, tally: Tally, method: str) -> Audit:
    job, by_shard = tally.job, tally.by_shard()
    findings = merged(list(by_shard.values()))
    checked = findings.counts.get("checked", 0)
    wrong = findings.counts.get("errors", 0)
    is_whole = job.points.is_whole and checked == question.domain.size
    whole = findings.counts if is_whole else {}
    false_accepts = whole["false_accepts"] if whole.get("binary") == question.domain.size else None
    margin, margin_at = findings.least_margin or (None, None)
    errors_by_part = {job.span(shard).start: f.counts["errors"] for shard, f in by_shard.items()}
    result = Audit(
        verdict=verdict_of(wrong > 0, is_whole),
        method=method,
        domain=question.domain.description,
        domain_size=question.domain.size,
        errors=whole.get("errors"),
        false_accepts=false_accepts,
        false_rejects=None if false_accepts is None else wrong - false_accepts,
        checked=checked,
        errors_found=wrong,
        reused=tally.reused,
        least_margin=margin,
        least_margin_at=margin_at,
        close_calls=findings.counts.get("close_calls", 0),
        close_call_examples=findings.close_calls,
        dtype=findings.dtype,
        device=findings.device,
        held_out_errors=whole.get("held_out_errors"),
        targeted_errors=whole.get("targeted_errors"),
        errors_by_part=errors_by_part | {job.points.size: 0} if is_whole and wrong else {},
    )
    result = with_replays(result, tally.first_errors())
    return with_reading(result, job.comparison) if checked else result


def _save_errors(path: Path, tally: Tally, is_finished: bool) -> int | None:
    """How many inputs were written. An audit that stopped early never replaces an earlier file."""
    wrong = np.sort(np.concatenate([indices(()), *tally.kept]))
    if not is_finished and (path.exists() or not len(wrong)):
        return None
    save_inputs(path, tally.job.points.at(wrong))
    return len(wrong)


def save_inputs(path: Path, batch: Batch) -> None:
    """Write them as a file that can be a domain in turn."""
    if isinstance(batch.inputs, Mapping):
        write_named_arrays(path, batch.inputs)
    else:
        write_array(path, np.asarray(batch.inputs))
