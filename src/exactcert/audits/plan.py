"""Is the model exact? Load two models and a domain, choose a method, run it, and report."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from exactcert.audits import setting
from exactcert.audits.methods import enumeration, equivalence, one_pass_a_pair, sampling, search
from exactcert.audits.question import Effort, Method, Question, Records, Resources
from exactcert.audits.result import Audit
from exactcert.domains.loading import DomainLike
from exactcert.domains.sample import Sampler
from exactcert.formats.files import PathLike, keeping
from exactcert.formats.numbers import Number, whole_number
from exactcert.formats.precision import FormatLike
from exactcert.impl.runtime.backends import Backend
from exactcert.impl.runtime.deadline import OutOfTime, limited_to
from exactcert.models.loading import FunctionLike, files_of
from exactcert.progress import ProgressLike, progress_display
from exactcert.spec.types.errors import InputError

METHODS: list[Method] = [search, sampling, equivalence, one_pass_a_pair, enumeration]
"""The first that has no objection answers. A new method is one more entry."""


def audit(
    function: FunctionLike,
    target: FunctionLike,
    *,
    domain: DomainLike | None = None,
    match: Literal["name", "position"] = "name",
    threshold: float | None = None,
    argmax: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    words: Literal["unsigned", "signed"] | None = None,
    one_at_a_time: setting.Sides | None = None,
    samples: Number | None = None,
    sampler: Sampler | None = None,
    search: Number | None = None,
    no_count: bool = False,
    backend: str | Backend = "numpy",
    batch_size: int | None = None,
    scheduler: str | None = None,
    output: PathLike | None = None,
    resume: bool = False,
    save_errors: PathLike | None = None,
    report: PathLike | None = None,
    fmt: FormatLike = "e4m3",
    time_limit: float | None = None,
    seed: int = 0,
    progress: ProgressLike = False,
) -> Audit:
    """Compare a model with its target on a domain. The result is true only if the model is exact.

    An input's label is what a side gives for that input alone, after `threshold` or `argmax`.
    Instead of the whole domain, `samples` tries random inputs, which `sampler(generator, count)`
    may draw, and `search` hunts for one error. `output` is a folder that keeps the finished shards,
    and `save_errors` a file for the wrong inputs, which can be a `domain` in turn. `words` reads
    each side's outputs as one number, and measures how far apart the two lie.
    """
    started = time.monotonic()
    reading = setting.reading_of(threshold, argmax, atol, rtol)
    effort = Effort(
        samples=None if samples is None else whole_number(samples, "`samples`"),
        sampler=sampler,
        search=None if search is None else whole_number(search, "`search`"),
        counts_errors=not no_count,
        seed=seed,
    )
    records = Records(_path(output), resume, _path(save_errors))
    try:
        models = setting.loaded((function, target), fmt, seed, started, time_limit)
    except OutOfTime:
        return Audit("undecided", "unfinished reading", "an unknown domain", 0, None, words=words)
    models = setting.called_as(models, one_at_a_time)
    models = setting.read_as(models, words, reading)
    inputs = setting.shared_domain(domain, *models)
    model, wanted = setting.with_ports_paired(*models, match)
    setting.check_files(records, report, inputs, files_of(function, target, domain, model, wanted))
    resources = Resources(backend, batch_size, scheduler)
    with limited_to(time_limit) as deadline, progress_display(progress) as tell:
        deadline = replace(deadline, end=deadline.end - (time.monotonic() - started))
        question = Question(
            model, wanted, inputs, reading, effort, resources, records, deadline, tell
        )
        setting.require_sense(question)
        if words is None:
            result = _answer(question)
        else:
            from exactcert.audits.words import Word, with_measures  # Loads the solvers.

            places = setting.places_in_word(*models, match)
            result = with_measures(question, _answer, Word(words, places))
    if report is not None:
        from exactcert.audits.report import write_audit_report  # Loads Matplotlib.

        with keeping(result):
            write_audit_report(report, result)
    return result


def assert_exact(function: FunctionLike, target: FunctionLike, **options: Any) -> Audit:
    """As `audit`, for a test: unless the model is exact, it fails with the mismatches."""
    __tracebackhide__ = True  # So that pytest blames the caller's line.
    result = audit(function, target, **options)
    if not result:
        raise AssertionError(str(result))
    return result


def _answer(question: Question) -> Audit:
    for method in METHODS:
        objection = method.objection(question)
        if objection is None:
            return method.answer(question)
    # The last method is the most general, so its objection is the one that matters.
    raise InputError(objection)


def _path(given: PathLike | None) -> Path | None:
    return None if given is None else Path(given)
