"""One page for `coverage`: what survives, what to add, and what each example contributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from exactcert.certificates.coverage_result import Coverage
from exactcert.certificates.survivors import Passing
from exactcert.formats.files import PathLike
from exactcert.impl.certificates.error_sets import ErrorSets, in_batches
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.reports.figures import coverage_curve
from exactcert.reports.pages import Picture, Section, Table
from exactcert.reports.sections import write_report

MOST_SURVIVORS_LISTED = 10_000


@dataclass(frozen=True)
class Catches:
    """For each of some examples in turn, how many hypotheses it catches."""

    in_all: Indices
    first: Indices
    """That no earlier one catches."""
    alone: Indices
    """That no other one catches."""


def catches_of(errors: ErrorSets, points: Sequence[int]) -> Catches:
    """Count them a batch of hypotheses at a time."""
    chosen, size = indices(points), len(points)
    order = np.argsort(chosen)
    in_all, first, alone = np.zeros((3, size), dtype=np.int64)
    for batch in in_batches(errors.restricted_to(chosen)):
        turns = order[np.searchsorted(chosen[order], batch.points)]
        counts, starts = batch.counts(), batch.offsets[:-1]
        in_all += np.bincount(turns, minlength=size)
        first += np.bincount(np.minimum.reduceat(turns, starts[counts > 0]), minlength=size)
        alone += np.bincount(turns[starts[counts == 1]], minlength=size)
    return Catches(in_all, first, alone)


def write_coverage_report(
    path: PathLike, result: Coverage, passing: Passing, additions: Sequence[int]
) -> None:
    """Counts need every hypothesis: the few that an oracle has found would mislead."""
    added = catches_of(passing.errors, additions)
    sections = [_survivors(result, passing)]
    if result.survivors:
        sections.append(_additions(result, added))
    if result.hypotheses is not None:
        sections.append(_examples(passing, added))
    summary = SimpleNamespace(**vars(result), examples_to_add=len(result.additions))
    del summary.lower_bound, summary.optimal  # Out of their sentence they would puzzle.
    write_report(path, "Coverage", summary, sections)


def _survivors(result: Coverage, passing: Passing) -> Section:
    errors, known = passing.errors, passing.original
    counts = errors.counts()
    hardest = np.argsort(counts, kind="stable")[:MOST_SURVIVORS_LISTED]
    names = [str(known.hypotheses[row]) for row in passing.rows[hardest].tolist()]
    points = errors.first_errors(hardest).tolist() if names else []
    catchers = [str(known.examples[point]) for point in points]
    among = "errors" if known.unlisted is None else "errors among the examples tried"
    survivors = Table(
        "survivors",
        "Survivors, fewest errors first",
        ("hypothesis", among, "an example that catches it"),
        list(zip(names, counts[hardest].tolist(), catchers, strict=True)),
    )
    lists = {
        "unknown": ("Examples that the source lacks", "example", result.unknown_examples),
        "indistinguishable": ("Never wrong here", "hypothesis", result.indistinguishable),
        "undecided": ("Not known to be wrong", "hypothesis", result.undecided),
    }
    tables = [survivors]
    for name, (caption, header, members) in lists.items():
        rows = [(str(member),) for member in members]
        tables.append(Table(name, caption, (header,), rows, is_open=False))
    filled = [table for table in tables if table.rows]
    return Section("What survives", list(result.findings()), tables=filled)


def _additions(result: Coverage, added: Catches) -> Section:
    rows = list(zip(map(str, result.additions), added.in_all.tolist(), strict=True))
    table = Table("additions", "Examples to add", ("example", "survivors that it catches"), rows)
    return Section("What to add", [result.advice()], tables=[table])


def _examples(passing: Passing, added: Catches) -> Section:
    known = passing.original
    given = catches_of(known.errors, passing.sample)
    curve = Picture(
        "coverage",
        "How many hypotheses are caught as the examples are run in order, and then the additions.",
        coverage_curve(given.first.tolist(), added.first.tolist()),
    )
    names = [str(known.examples[point]) for point in passing.sample]
    table = Table(
        "examples",
        "The given examples. One that catches nothing alone can be dropped, one at a time",
        ("example", "catches", "catches first", "catches alone"),
        list(zip(names, *(counts.tolist() for counts in vars(given).values()), strict=True)),
    )
    return Section("What each example catches", pictures=[curve], tables=[table])
