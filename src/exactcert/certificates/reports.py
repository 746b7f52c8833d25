"""One page for a result: where the errors lie, the survivor curve, and the certificate."""

import numpy as np

from exactcert.certificates.result import Certificate
from exactcert.formats.files import PathLike
from exactcert.impl.certificates.confidence import tally_of
from exactcert.impl.certificates.error_sets import in_batches
from exactcert.reports.figures import error_bars
from exactcert.reports.pages import Picture, Section, Table
from exactcert.reports.sections import PARTS, survival_of, write_report
from exactcert.sources.source import Listing

MOST_HYPOTHESES_LISTED = 10_000


def write_certificate_report(
    path: PathLike, certificate: Certificate, population: int | None, known: Listing | None
) -> None:
    """Figures need every hypothesis: the few that settled a certificate would mislead."""
    sections = [certificate_of(certificate)]
    if known is not None and known.is_whole:
        tally = tally_of(known.errors.counts())
        sections += [survival_of(population, tally), errors_of_a_listing(known)]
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


def certificate_of(certificate: Certificate) -> Section:
    """The bounds, the examples and the witness."""
    bounds = f"between {certificate.lower_bound:,} and {certificate.size:,}"
    minimum = f"{certificate.size:,}" if certificate.optimal else bounds
    note = f"The minimum is {minimum}, for {certificate.scope}."
    tables = [
        Table("certificate", "Examples", ("example",), [(str(x),) for x in certificate.examples])
    ]
    if certificate.witness:
        rows = [(str(name),) for name in certificate.witness]
        tables.append(
            Table("witness", "Deceivers, no two caught by one example", ("hypothesis",), rows)
        )
    return Section("Certificate", [note], tables=tables)
