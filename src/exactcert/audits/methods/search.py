"""Hunt for one error. That can show a model inexact, but says nothing of one that it spares."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from exactcert.audits.jobs import Job
from exactcert.audits.mismatches import Replay, mismatch_of, with_reading, with_replays
from exactcert.audits.question import Question
from exactcert.audits.result import Audit, verdict_of
from exactcert.audits.running import save_inputs
from exactcert.domains.grid import GridDomain
from exactcert.domains.protocols import Domain
from exactcert.formats.files import keeping
from exactcert.impl.audit.comparison import MODEL
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.search.hunt import Hunt
from exactcert.impl.search.spaces import GridSpace, ListSpace, Space, TableSpace
from exactcert.spec.types.errors import InputError

STREAM = 0x5EA4C4
"""Keeps a search's draws apart from those that made a model or its trigger from the same seed."""


def objection(question: Question) -> str | None:
    """It applies whenever it is asked for."""
    return "no `search` was asked for" if question.effort.search is None else None


def answer(question: Question) -> Audit:
    """The first error, made as simple as the budget allows."""
    _require_sense(question)
    job = Job.of(question, question.domain)
    hunt: Hunt | None = None

    def work() -> None:
        nonlocal hunt
        budget, seed = question.effort.search or 0, question.effort.seed
        new_space = partial(_space_of, question.domain, seed)
        hunt = Hunt(
            job.comparison, new_space, budget, job.batch_size, question.deadline, question.progress
        )
        hunt.run()

    with suppress(OutOfTime):
        job.in_time(work, question.deadline)
    result = Audit(
        verdict="undecided",
        method="search",
        domain=question.domain.description,
        domain_size=question.domain.size,
        errors=None,
        checked=0,
        errors_found=0,
    )
    # A call that was left behind may yet return, so we read a copy.
    return result if hunt is None else _with_findings(result, question, copy(hunt))


def _require_sense(question: Question) -> None:
    if not question.effort.search:
        raise InputError("`search` needs at least 1 evaluation")
    if question.effort.seed < 0:
        raise InputError(f"`seed` is at least 0, not {question.effort.seed}")
    if question.records.folder is not None:
        raise InputError(
            "`output` keeps all of a model's errors, and `search` stops at the first; "
            "keep that one with `save_errors`"
        )
    if question.resources.scheduler is not None:
        raise InputError("each step of a `search` depends on the last, so it takes no `scheduler`")


def _space_of(domain: Domain, seed: int) -> Space:
    generator = np.random.default_rng([seed, STREAM])
    if isinstance(domain, GridDomain) and domain.width:
        return GridSpace(domain, generator)
    kind = TableSpace if domain.shape.width else ListSpace
    return kind(domain.size, domain.at, generator)


def _with_findings(result: Audit, question: Question, hunt: Hunt) -> Audit:
    domain, catch = question.domain, hunt.catch
    result = replace(
        result,
        verdict=verdict_of(catch is not None, is_whole=False),
        checked=hunt.spent,
        errors_found=int(catch is not None),
    )
    if hunt.latest is not None:
        outputs = hunt.latest.outputs[MODEL]
        result = replace(result, dtype=outputs.dtype, device=outputs.device)
        result = with_reading(result, hunt.comparison)
    if hunt.least_margin is not None:
        margin, row = hunt.least_margin
        [example] = domain.examples(hunt.space.batch(row[None]))
        result = replace(result, least_margin=margin, least_margin_at=example)
    if catch is None:
        return result
    wrong = hunt.space.batch(catch.row[None])
    [example] = domain.examples(wrong)
    mismatch = mismatch_of(catch.outcome, question.model, wrong, example)
    result = replace(
        with_replays(result, [Replay(example, mismatch)]), first_error_after=catch.after
    )
    if question.records.errors_file is None:
        return result
    with keeping(result):
        save_inputs(question.records.errors_file, wrong)
    return replace(result, errors_saved=1)
