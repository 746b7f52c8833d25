"""The page of an audit."""

from exactcert.audits.result import Audit
from exactcert.formats.files import PathLike
from exactcert.impl.audit.batches import briefly
from exactcert.reports.figures import error_bars
from exactcert.reports.pages import Picture, Section, Table
from exactcert.reports.sections import PARTS, survival_of, write_report


def write_audit_report(path: PathLike, result: Audit) -> None:
    """Where the errors lie, and how large a random test set must be to find one."""
    survival = survival_of(result.domain_size, {result.errors: 1} if result.errors else {})
    sizes = [Section("The size of the error", list(result.measures()))] if result.words else []
    write_report(path, "Audit", result, [*sizes, _errors(result), survival])


def _errors(result: Audit) -> Section:
    title = "Where the errors lie"
    if not result.mismatches:
        return Section(
            title, ["No error was found." if result.verdict != "inexact" else str(result)]
        )
    pictures = []
    if result.errors_by_part:
        *starts, end = result.errors_by_part
        *counts, _ = result.errors_by_part.values()
        step = -(-len(starts) // PARTS)
        sums = [sum(counts[at : at + step]) for at in range(0, len(counts), step)]
        figure = error_bars(sums, [*starts[::step], end])
        pictures.append(Picture("errors", "The errors, by input.", figure))
    rows = [
        (str(example), briefly(mismatch.input), briefly(mismatch.got), briefly(mismatch.expected))
        for example, mismatch in zip(result.counterexamples, result.mismatches, strict=True)
    ]
    table = Table(
        "counterexamples", "Counterexamples", ("example", "input", "got", "expected"), rows
    )
    note = "Any one counterexample is a certificate against this model."
    return Section(title, [note], pictures, [table])
