"""One page for a result: where the errors lie, the survivor curve, and the certificate."""

from collections.abc import Mapping, Sequence

import numpy as np

from exactcert.certificates.questions import Posed
from exactcert.certificates.result import Certificate
from exactcert.formats.files import PathLike
from exactcert.impl.certificates.confidence import tally_of
from exactcert.impl.certificates.error_sets import in_batches
from exactcert.impl.runtime.arrays import indices
from exactcert.names import positions
from exactcert.reports.figures import error_bars
from exactcert.reports.pages import Cell, Picture, Section, Table
from exactcert.reports.sections import PARTS, survival_of, write_report
from exactcert.sources.source import Listing

MOST_HYPOTHESES_LISTED = 10_000


def write_certificate_report(
    path: PathLike, certificate: Certificate, asked: Posed, known: Listing | None
) -> None:
    """Figures need every hypothesis: the few that settled a certificate would mislead."""
    sections = [certificate_of(certificate, asked.costs_by_name(), known)]
    if known is not None and known.is_whole:
        tally = tally_of(known.errors.counts())
        sections += [survival_of(asked.source.population, tally), errors_of_a_listing(known)]
    write_report(path, "Certificate", certificate, sections)


def errors_of_a_listing(known: Listing) -> Section:
    """Where in the domain the errors lie, and the hypotheses that are hardest to catch."""
    width = max(known.errors.width, 1)
    counts = known.errors.counts()
    parts = min(PARTS, width)
    tally = np.zeros(parts, dtype=np.int64)
    for batch in in_batches(known.errors):
        tally += np.bincount(batch.points * parts // width, minlength=parts)
    hardest = np.argsort(counts, kind="stable")[:MOST_HYPOTHESES_LISTED].tolist()
    rows = [(str(known.hypotheses[row]), int(counts[row])) for row in hardest]
    return Section(
        "Where the errors lie",
        pictures=[
            Picture(
                "errors",
                "The errors of all hypotheses, by example.",
                error_bars(tally.tolist(), np.linspace(0, width, parts + 1).tolist()),
            )
        ],
        tables=[
            Table("hypotheses", "Hypotheses, fewest errors first", ("hypothesis", "errors"), rows)
        ],
    )


def certificate_of(
    certificate: Certificate, costs: Mapping[str, str] | None = None, known: Listing | None = None
) -> Section:
    """The question and its answer, the examples, and what they show of the hypotheses."""
    columns: dict[str, Sequence[Cell]] = {"example": list(map(str, certificate.examples))}
    if costs is not None:
        columns["cost"] = [costs[str(name)] for name in certificate.examples]
    if kept := set(certificate.keep):
        columns["kept"] = [name in kept for name in certificate.examples]
    rows = list(zip(*columns.values(), strict=True))
    tables = [Table("certificate", "Examples", tuple(columns), rows)]
    if certificate.witness:
        rows = [(str(name),) for name in certificate.witness]
        tables.append(
            Table("witness", "Deceivers, no two caught by one example", ("hypothesis",), rows)
        )
    if known is not None and (certificate.distinguish or certificate.times > 1):
        tables.append(_failures(certificate, known))
    notes = [f"{certificate.heading()}.", *certificate.remarks()]
    return Section("Certificate", notes, tables=tables)


def _failures(certificate: Certificate, known: Listing) -> Table:
    """By this table, a user who has run the examples tells which hypothesis they have."""
    sample = indices(positions(known.examples, certificate.examples).values())
    first = known.errors.select(np.arange(min(len(known.errors), MOST_HYPOTHESES_LISTED)))
    rows = [
        (str(known.hypotheses[row]), len(points), ", ".join(str(known.examples[p]) for p in points))
        for row, points in enumerate(first.restricted_to(sample).indexed().lists())
    ]
    header = ("hypothesis", "times caught", "examples failed")
    return Table("failures", "What each hypothesis fails in the certificate", header, rows)
