"""Which examples would prove it?"""

import os
from pathlib import Path

from exactcert.certificates.result import Certificate
from exactcert.certificates.stored import Origin, write_certificate
from exactcert.formats.files import PathLike, check_destination, keeping
from exactcert.formats.numbers import Number, probability, whole_number
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.runtime.deadline import limited_to
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.sources.reading import SourceLike, as_source, relocated
from exactcert.sources.source import Source
from exactcert.spec.certificates.definitions import mistakes_allowed
from exactcert.spec.types.certificates import Cover
from exactcert.spec.types.errors import InputError


def certify(
    source: SourceLike,
    *,
    mistakes: Number | None = None,
    epsilon: Number | None = None,
    time_limit: float | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress = silent,
) -> Certificate:
    """The fewest examples that catch every hypothesis with more errors than are tolerated.

    At the time limit or at Ctrl-C the best set so far is returned, with `optimal` false.
    `output` saves the certificate for `verify`.
    """
    if mistakes is not None and epsilon is not None:
        raise InputError("give --mistakes or --epsilon, not both")
    allowed = 0 if mistakes is None else whole_number(mistakes, "--mistakes")
    share = None if epsilon is None else probability(epsilon, "--epsilon")
    source = as_source(source)
    if share is not None:
        allowed = mistakes_allowed(share, source.require_population())
    for destination in (output, report):
        check_destination(destination, source.files)

    def tell(lower: int, upper: int) -> None:
        progress(f"The minimum is between {lower:,} and {upper:,}; Ctrl-C keeps the best", None)

    with limited_to(time_limit) as deadline:
        tolerated = min(allowed, source.errors.width)
        if source.unlisted is None:
            cover = minimum_cover(source.errors, tolerated, deadline, tell)
        else:
            from exactcert.sources.unlisted import UnlistedClass  # Loads Z3.

            source, cover = UnlistedClass(source, deadline).certify(tolerated, progress)
    certificate = Certificate(
        size=len(cover.points),
        lower_bound=cover.lower_bound,
        optimal=cover.optimal,
        examples=[source.examples[point] for point in cover.points],
        indistinguishable=source.without_errors(),
        witness=None if cover.witness is None else [source.hypotheses[h] for h in cover.witness],
        method=_method(cover),
        mistakes=allowed,
        epsilon=None if share is None else str(share),
        scope=source.scope,
    )
    with keeping(certificate):
        if output is not None:
            _save(certificate, source, Path(output))
        if report is not None:
            from exactcert.certificates import reports  # Loads Matplotlib.

            reports.write_certificate_report(report, certificate, source)
    return certificate


def _method(cover: Cover) -> str:
    if cover.witness is not None:
        return "disjoint deceivers"
    return "solver" if cover.optimal else "stopped early"


def _save(certificate: Certificate, source: Source, path: Path) -> None:
    def from_there(file: str) -> str:
        return Path(os.path.relpath(Path(file).resolve(), path.resolve().parent)).as_posix()

    location, options = source.location, source.options
    if location is not None:
        location, options = relocated(location, options, from_there)
    write_certificate(path, certificate, Origin(location, options, source.fingerprint()))
