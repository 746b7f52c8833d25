"""Which examples would prove it?"""

import os
from pathlib import Path
from typing import Unpack

from exactcert.certificates.costs import Costs
from exactcert.certificates.examples import Examples, files_among, named_examples
from exactcert.certificates.questions import able_to_answer, posed
from exactcert.certificates.refinement import best_cover
from exactcert.certificates.result import Certificate, certificate_from
from exactcert.formats.certificates import CERTIFICATE, Origin, SavedCertificate, write_certificate
from exactcert.formats.destinations import Destination, check_destinations
from exactcert.formats.example_lists import EXAMPLE_LIST, write_example_list
from exactcert.formats.files import PathLike, keeping
from exactcert.formats.numbers import Number, probability, whole_number
from exactcert.impl.runtime.deadline import limited_to
from exactcert.progress import ProgressLike, progress_display
from exactcert.reports import REPORT
from exactcert.sources.reading import SourceLike, as_source, relocated
from exactcert.sources.source import Source, SourceOptions
from exactcert.spec.certificates.definitions import mistakes_allowed
from exactcert.spec.types.certificates import Question
from exactcert.spec.types.errors import InputError


def certify(
    source: SourceLike,
    *,
    mistakes: Number | None = None,
    epsilon: Number | None = None,
    costs: Costs | None = None,
    keep: Examples | None = None,
    times: Number = 1,
    distinguish: bool = False,
    contested: bool = False,
    time_limit: float | None = None,
    output: PathLike | None = None,
    save_examples: PathLike | None = None,
    report: PathLike | None = None,
    progress: ProgressLike = False,
    **source_options: Unpack[SourceOptions],
) -> Certificate:
    """The fewest examples that catch every hypothesis with more errors than are tolerated.

    With `costs` they are the cheapest. They include those to `keep`, catch each hypothesis so many
    `times`, `distinguish` every two whose errors differ, and if `contested`, leave out any example
    that every hypothesis fails.

    At the time limit or at Ctrl-C the best set so far is returned, with `optimal` false.
    `output` saves the certificate for `verify`, with a proof of its minimum if one is found.
    `save_examples` saves its examples a line each, as `pytest @FILE` takes them. Other keywords
    say how to read the source, as in `read_source`.
    """
    if mistakes is not None and epsilon is not None:
        raise InputError("give `mistakes` or `epsilon`, not both")
    allowed = 0 if mistakes is None else whole_number(mistakes, "`mistakes`")
    share = None if epsilon is None else probability(epsilon, "`epsilon`")
    repeats = whole_number(times, "`times`")
    if repeats == 0:
        raise InputError("`times` must be 1 or more")
    source = as_source(source, **source_options)
    if share is not None:
        allowed = mistakes_allowed(share, source.require_population())
    check_destinations(
        Destination("output", output, CERTIFICATE),
        Destination("save_examples", save_examples, EXAMPLE_LIST),
        Destination("report", report, REPORT),
        inputs=[*source.files, *files_among(costs, keep)],
    )
    # These steps read files, or the whole source, so they come before the clock starts.
    origin = None if output is None else _origin(source, Path(output))
    question = Question(allowed, repeats, bool(distinguish), bool(contested))
    source = able_to_answer(source, question, has_costs=costs is not None)
    kept = [] if keep is None else named_examples(source, keep, "keep")
    asked = posed(source.including(kept), question, kept, costs)
    source, proof = asked.source, None
    indistinguishable = source.indistinguishable()

    tolerated = min(allowed, len(source.examples))
    seconds = source.default_seconds if time_limit is None else time_limit
    with progress_display(progress) as tell, limited_to(seconds) as deadline:
        known, cover = best_cover(source, tolerated, deadline, tell, asked)
        needs_proof = output is not None and cover.witness is None
        if needs_proof and known is not None and known.unlisted is None and not deadline.expired:
            from exactcert.certificates.proofs import find_proof

            tell("Looking for a proof of the minimum; Ctrl-C saves it without one", None)
            proof = find_proof(known, cover, asked.question, deadline)

    certificate = certificate_from(asked, known, cover, indistinguishable, share)
    with keeping(certificate):
        if output is not None and origin is not None:
            saved = SavedCertificate(
                **vars(certificate), source=origin, costs=asked.costs_by_name(), proof=proof
            )
            write_certificate(output, saved)
        if save_examples is not None:
            write_example_list(save_examples, source.lines_of(certificate.examples))
        if report is not None:
            from exactcert.certificates import reports  # Loads Matplotlib.

            reports.write_certificate_report(report, certificate, asked, known)
    return certificate


def _origin(source: Source, certificate: Path) -> Origin:
    def from_there(file: str) -> str:
        # A linked file keeps its own name, which tells its format and may name a model.
        path = Path(file)
        place = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return Path(os.path.relpath(place, certificate.resolve().parent)).as_posix()

    location, options = source.location, source.options
    if location is not None:
        location, options = relocated(location, options, from_there)
    return Origin(location, dict(options), source.fingerprint())
