"""A mutation report as a source: a mutant errs on the tests that kill it."""

from collections.abc import Iterator

from exactcert.formats.suites.mutants import Fate, Mutant, MutationReport, told_apart
from exactcert.impl.certificates.error_sets import from_pairs
from exactcert.impl.runtime.arrays import indices
from exactcert.results import counted
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Source
from exactcert.spec.types.errors import InputError

_WITHOUT_A_KILLER = {Fate.TIMED_OUT: "timed out", Fate.KILLED: "died"}


def from_mutants(report: MutationReport) -> Source:
    """The mutants that were tested, with a caveat for whatever the report leaves unknown."""
    mutants = [mutant for mutant in report.mutants if mutant.fate != Fate.UNTESTED]
    if not mutants:
        raise InputError("the report has no mutant that was tested")
    was_any_detected = any(mutant.fate != Fate.SURVIVED for mutant in mutants)
    if not report.tests or (was_any_detected and not any(mutant.killers for mutant in mutants)):
        raise InputError("the report names no test that killed a mutant")
    position = {test: at for at, test in enumerate(report.tests)}
    killed = indices(at for at, mutant in enumerate(mutants) for _ in mutant.killers)
    killers = indices(position[test] for mutant in mutants for test in mutant.killers)
    return listed_source(
        from_pairs(killed, killers, len(mutants), len(position)),
        told_apart(list(map(_name, mutants)), range(1, len(mutants) + 1)),
        report.tests,
        population=None if report.names_only_killers else len(position),
        title=f"{counted(len(mutants), 'mutant')} on {counted(len(position), 'test')}",
        caveat="; ".join(_caveats(report)),
    )


def _name(mutant: Mutant) -> str:
    """No known test catches a mutant that timed out, but it must not pass for a survivor."""
    if mutant.killers or mutant.fate == Fate.SURVIVED:
        return mutant.name
    return f"{mutant.name} ({_WITHOUT_A_KILLER[mutant.fate]})"


def _caveats(report: MutationReport) -> Iterator[str]:
    if report.stops_at_first_killer:
        yield (
            "the report has only each mutant's first killer, so a minimum is one only for these "
            f"records, and fewer tests may do; for the full matrix, {report.full_matrix}"
        )
    for fate, ending in _WITHOUT_A_KILLER.items():
        if number := sum(mutant.fate == fate and not mutant.killers for mutant in report.mutants):
            yield f"{counted(number, 'mutant')} {ending} with no killer named, and may be missed"
    if number := sum(mutant.fate == Fate.UNTESTED for mutant in report.mutants):
        yield f"leaving out {counted(number, 'mutant')} that could not be tested"
