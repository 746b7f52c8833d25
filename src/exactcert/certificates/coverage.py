"""What does my test set miss?"""

from collections.abc import Sequence
from typing import Unpack

from exactcert.certificates.coverage_result import Coverage
from exactcert.certificates.examples import Examples, files_among, named_examples
from exactcert.certificates.refinement import best_cover
from exactcert.certificates.survivors import Passing, Survivors
from exactcert.formats.certificates import is_certificate, read_certificate
from exactcert.formats.destinations import Destination, check_destinations
from exactcert.formats.files import PathLike, blaming, keeping
from exactcert.impl.runtime.arrays import Indices
from exactcert.impl.runtime.deadline import limited_to
from exactcert.names import LazyNames, positions
from exactcert.progress import ProgressLike, progress_display
from exactcert.reports import REPORT
from exactcert.sources.reading import SourceLike, as_source
from exactcert.sources.source import Source, SourceOptions
from exactcert.spec.types.certificates import CertificateFields, Name

MOST_MEMBERS_NAMED = 100_000
"""A class may have tens of millions of survivors, each named by a whole truth table."""


def coverage(
    source: SourceLike,
    examples: Examples,
    *,
    time_limit: float | None = None,
    report: PathLike | None = None,
    progress: ProgressLike = False,
    **source_options: Unpack[SourceOptions],
) -> Coverage:
    """Which hypotheses the examples catch, which survive, and the fewest examples to add.

    `examples` is a certificate or its file, a file with a name or bit string a line, or the names.
    At the time limit or at Ctrl-C the best additions so far are returned, with `optimal` false.
    Other keywords say how to read the source, as in `read_source`.
    """
    source = as_source(source, **source_options)
    inputs = [*source.files, *files_among(examples)]
    check_destinations(Destination("report", report, REPORT), inputs=inputs)
    given = _names_in(examples, source)
    source = source.including(given)
    found = positions(source.examples, given)
    survivors = Survivors.of(source, sample=list(found))

    seconds = source.default_seconds if time_limit is None else time_limit
    with progress_display(progress) as tell, limited_to(seconds) as deadline:
        covered, cover = best_cover(survivors, 0, deadline, tell)

    passing = covered if isinstance(covered, Passing) else survivors.latest()
    known, rows = passing.original, passing.rows
    undecided = known.undecided()
    additions = [known.examples[point] for point in cover.points]
    indistinguishable = known.without_errors()
    has_everyone = known.is_whole or known.unlisted is not None
    uncaught = len(rows) + len(undecided) + len(indistinguishable)
    is_settled = not undecided and not additions and (has_everyone or covered is not None)
    result = Coverage(
        verdict="incomplete" if len(rows) else "complete" if is_settled else "undecided",
        examples=len(set(found.values())),
        unknown_examples=[name for name in given if name not in found],
        hypotheses=len(known.hypotheses) if has_everyone else None,
        caught=len(known.hypotheses) - uncaught if has_everyone else None,
        surviving=len(rows),
        survivors=_names_at(known.hypotheses, rows),
        indistinguishable=indistinguishable,
        undecided=undecided,
        additions=additions,
        lower_bound=cover.lower_bound,
        optimal=cover.optimal,
        scope=source.scope,
    )
    if report is not None:
        from exactcert.certificates.coverage_report import write_coverage_report  # Matplotlib.

        with keeping(result):
            write_coverage_report(report, result, passing, cover.points)
    return result


def _names_at(names: Sequence[Name], rows: Indices) -> list[Name]:
    if isinstance(names, LazyNames):
        rows = rows[:MOST_MEMBERS_NAMED]
    return [names[row] for row in rows.tolist()]


def _names_in(examples: Examples, source: Source) -> list[Name]:
    """A certificate may come from another source, so its names are taken as they are."""
    for path in files_among(examples):
        with blaming(path):
            examples = read_certificate(path) if is_certificate(path) else path
    if isinstance(examples, CertificateFields):
        return list(dict.fromkeys(examples.examples))
    return named_examples(source, examples, "examples")
