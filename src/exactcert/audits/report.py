"""The page of an audit."""

from collections.abc import Sequence

from exactcert.audits.result import Audit
from exactcert.formats.files import PathLike
from exactcert.reports.figures import error_bars
from exactcert.reports.pages import Picture, Section, Table
from exactcert.reports.sections import PARTS, survival_of, write_report


def write_audit_report(
    path: PathLike, result: Audit, by_shard: tuple[list[int], int] | None
) -> None:
    errors = errors_of_an_audit(by_shard, result.domain_size, result.counterexamples)
    survival = survival_of(result.domain_size, {result.errors: 1} if result.errors else {})
    write_report(path, "Audit", result, [errors, survival])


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
