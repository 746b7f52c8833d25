"""Which examples would prove it?"""

import os
from pathlib import Path

from exactcert.certificates.refinement import best_cover
from exactcert.certificates.result import Certificate, method_of
from exactcert.formats.certificates import CERTIFICATE, Origin, SavedCertificate, write_certificate
from exactcert.formats.destinations import Destination, check_destinations
from exactcert.formats.files import PathLike, keeping
from exactcert.formats.numbers import Number, probability, whole_number
from exactcert.impl.runtime.deadline import limited_to
from exactcert.progress import ProgressLike, progress_display
from exactcert.reports import REPORT
from exactcert.sources.reading import SourceLike, as_source, relocated
from exactcert.sources.source import Listing, Source
from exactcert.spec.certificates.definitions import mistakes_allowed
from exactcert.spec.types.certificates import Cover, Name
from exactcert.spec.types.errors import InputError


def certify(
    source: SourceLike,
    *,
    mistakes: Number | None = None,
    epsilon: Number | None = None,
    time_limit: float | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    progress: ProgressLike = False,
) -> Certificate:
    """The fewest examples that catch every hypothesis with more errors than are tolerated.

    At the time limit or at Ctrl-C the best set so far is returned, with `optimal` false.
    `output` saves the certificate for `verify`, with a proof of its minimum if one is found.
    """
    if mistakes is not None and epsilon is not None:
        raise InputError("give `mistakes` or `epsilon`, not both")
    allowed = 0 if mistakes is None else whole_number(mistakes, "`mistakes`")
    share = None if epsilon is None else probability(epsilon, "`epsilon`")
    source = as_source(source)
    if share is not None:
        allowed = mistakes_allowed(share, source.require_population())
    if allowed:
        source = source.with_every_example("`mistakes`" if share is None else "`epsilon`")
    check_destinations(
        Destination("output", output, CERTIFICATE),
        Destination("report", report, REPORT),
        inputs=source.files,
    )
    # These two read the whole source, so they come before the clock starts.
    origin = None if output is None else _origin(source, Path(output))
    indistinguishable = source.indistinguishable()

    tolerated, proof = min(allowed, len(source.examples)), None
    seconds = source.default_seconds if time_limit is None else time_limit
    with progress_display(progress) as tell, limited_to(seconds) as deadline:
        known, cover = best_cover(source, tolerated, deadline, tell)
        needs_proof = output is not None and cover.witness is None
        if needs_proof and known is not None and known.unlisted is None and not deadline.expired:
            from exactcert.certificates.proofs import find_proof

            tell("Looking for a proof of the minimum; Ctrl-C saves it without one", None)
            proof = find_proof(known, cover, tolerated, deadline)

    examples = source.examples if known is None else known.examples
    undecided = source.undecided_without_search() if known is None else known.undecided()
    if known is not None and known.unlisted is not None:
        indistinguishable = known.without_errors()
    is_optimal = cover.optimal and not undecided
    certificate = Certificate(
        size=len(cover.points),
        lower_bound=cover.lower_bound,
        optimal=is_optimal,
        examples=[examples[point] for point in cover.points],
        indistinguishable=indistinguishable,
        witness=_witness(cover, known),
        method=method_of(has_witness=cover.witness is not None, is_optimal=is_optimal),
        mistakes=allowed,
        epsilon=None if share is None else str(share),
        scope=source.scope,
        undecided=undecided,
    )
    with keeping(certificate):
        if output is not None and origin is not None:
            saved = SavedCertificate(**vars(certificate), source=origin, proof=proof)
            write_certificate(output, saved)
        if report is not None:
            from exactcert.certificates import reports  # Loads Matplotlib.

            reports.write_certificate_report(report, certificate, source.population, known)
    return certificate


def _witness(cover: Cover, known: Listing | None) -> list[Name] | None:
    if cover.witness is None or known is None:
        return None
    return [known.hypotheses[row] for row in cover.witness]


def _origin(source: Source, certificate: Path) -> Origin:
    def from_there(file: str) -> str:
        return Path(os.path.relpath(Path(file).resolve(), certificate.resolve().parent)).as_posix()

    location, options = source.location, source.options
    if location is not None:
        location, options = relocated(location, options, from_there)
    return Origin(location, dict(options), source.fingerprint())
