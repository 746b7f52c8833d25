"""One page for a result: where the errors lie, the survivor curve, and the certificate."""

import numpy as np

from exactcert.formats.files import PathLike
from exactcert.impl.certificates.confidence import tally_of
from exactcert.impl.certificates.error_sets import in_batches
from exactcert.impl.runtime.arrays import indices
from exactcert.reports.figures import error_bars
from exactcert.reports.pages import Picture, Section, Table
from exactcert.reports.sections import PARTS, survival_of, write_report
from exactcert.sources.source import Source
from exactcert.spec.types.certificates import Certificate

MOST_HYPOTHESES_LISTED = 10_000


def write_certificate_report(path: PathLike, certificate: Certificate, source: Source) -> None:
    sections = [certificate_of(certificate)]
    # Of a class that is not listed, only the few deceivers that settled it are known.
    if source.unlisted is None:
        tally = tally_of(source.errors.counts())
        sections += [survival_of(source.population, tally), errors_of_a_source(source)]
    write_report(path, "Certificate", certificate, sections)


def errors_of_a_source(source: Source) -> Section:
    width = max(source.errors.width, 1)
    counts = source.errors.counts()
    parts, tally = min(PARTS, width), indices([0] * min(PARTS, width))
    for batch in in_batches(source.errors):
        tally += np.bincount(batch.points * parts // width, minlength=parts)
    hardest = np.argsort(counts, kind="stable")[:MOST_HYPOTHESES_LISTED].tolist()
    rows = [(str(source.hypotheses[row]), int(counts[row])) for row in hardest]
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
