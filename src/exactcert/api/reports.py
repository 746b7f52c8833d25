"""One page for a result: where the errors lie, the survivor curve, and the certificate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactcert.api.verdicts import Audit
from exactcert.formats.figures import error_bars, survivor_curve
from exactcert.formats.files import PathLike
from exactcert.formats.pages import Picture, Section, Table, write_page
from exactcert.formats.sources import Source
from exactcert.impl.arrays import indices
from exactcert.impl.confidence import tally_of
from exactcert.impl.error_sets import in_batches
from exactcert.impl.survival import LARGEST_POPULATION, Tally
from exactcert.spec.types.certificates import Certificate

PARTS = 64
MOST_HYPOTHESES_LISTED = 10_000


def write_report(path: PathLike, title: str, result: Any, sections: Sequence[Section]) -> None:
    """The result's plain fields, and then the sections."""
    fields = vars(result).items()
    rows = [
        (name.replace("_", " "), value)
        for name, value in fields
        if isinstance(value, str | int | float)
    ]
    write_page(
        path,
        title,
        [Section("Result", tables=[Table("result", "Summary", ("", "value"), rows)]), *sections],
    )


def write_certificate_report(path: PathLike, certificate: Certificate, source: Source) -> None:
    sections = [certificate_of(certificate)]
    # Of a class that is not listed, only the few deceivers that settled it are known.
    if source.unlisted is None:
        tally = tally_of(source.errors.counts())
        sections += [survival_of(source.population, tally), errors_of_a_source(source)]
    write_report(path, "Certificate", certificate, sections)


def write_audit_report(
    path: PathLike, result: Audit, by_shard: tuple[list[int], int] | None
) -> None:
    errors = errors_of_an_audit(by_shard, result.domain_size, result.counterexamples)
    survival = survival_of(result.domain_size, {result.errors: 1} if result.errors else {})
    write_report(path, "Audit", result, [errors, survival])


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


def errors_of_an_audit(
    by_shard: tuple[list[int], int] | None, size: int, examples: Sequence[object]
) -> Section:
    """`by_shard` has the errors in each shard, and the size of a shard."""
    pictures = []
    if by_shard is not None:
        counts, step = by_shard[0], -(-len(by_shard[0]) // PARTS)
        parts = [sum(counts[at : at + step]) for at in range(0, len(counts), step)]
        edges = [min(at * step * by_shard[1], size) for at in range(len(parts) + 1)]
        pictures.append(Picture("errors", "The errors, by input.", error_bars(parts, edges)))
    table = Table("counterexamples", "Counterexamples", ("input",), [(str(x),) for x in examples])
    if not examples:
        return Section("Where the errors lie", ["No error was found."], pictures)
    note = "Any one counterexample is a certificate against this model."
    return Section("Where the errors lie", [note], pictures, [table])


def survival_of(population: int | None, tally: Tally, marked: int = 0) -> Section:
    if not population or population > LARGEST_POPULATION or not tally:
        return Section(
            "Survivors",
            ["There is no curve without error counts and a population of up to 2^1000."],
        )
    caption = "How many hypotheses are expected to pass a random test set of each size."
    return Section(
        "Survivors",
        pictures=[Picture("survivors", caption, survivor_curve(population, tally, marked))],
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
