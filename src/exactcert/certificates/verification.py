"""Re-check a saved certificate with the spec: no reduction and no solver is trusted."""

import os
import re
from dataclasses import dataclass
from math import comb
from pathlib import Path

import numpy as np

from exactcert.certificates.stored import Origin, read_certificate
from exactcert.formats.bits import as_text
from exactcert.formats.files import PathLike, blaming
from exactcert.formats.numbers import probability
from exactcert.impl.certificates.error_sets import as_frozensets
from exactcert.impl.runtime.arrays import indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.models.loading import file_of
from exactcert.names import positions
from exactcert.sources.reading import SourceLike, as_source, read_source, relocated
from exactcert.sources.source import Source
from exactcert.spec.certificates import error_sets as spec
from exactcert.spec.certificates.definitions import mistakes_allowed
from exactcert.spec.circuits.semantics import fits, truth_table
from exactcert.spec.types.certificates import Certificate
from exactcert.spec.types.errors import InputError

MOST_SMALLER_SAMPLES = 1_000_000
MOST_ERRORS_TO_SEARCH = 100_000
MOST_ERRORS_FOR_THE_SPEC = 20_000_000


@dataclass(frozen=True)
class Verification:
    valid: bool
    minimum_checked: bool
    reason: str
    """What is wrong with the certificate, or else what its minimality rests on."""
    scope: str


class _Invalid(Exception):
    """The certificate says something false."""


def verify(path: PathLike, source: SourceLike | None = None) -> Verification:
    """Check the certificate in `path`. Give `source` if its file has moved or it was an array."""
    with blaming(path):
        saved = read_certificate(Path(path))
    current = _source_of(Path(path), saved.source, source)
    try:
        if current.fingerprint() != saved.source.fingerprint:
            raise _Invalid("the source has changed since the certificate was made")
        _check_figures(saved, current)
        caveat = ""
        if current.unlisted is not None:
            current, caveat = _with_witnesses(saved, current)
        caveat += _check_examples(saved, current)
        checked, reason = _check_minimum(saved, current)
    except _Invalid as invalid:
        return Verification(False, False, str(invalid), current.scope)
    return Verification(True, checked, reason + caveat, current.scope)


def _source_of(path: Path, origin: Origin, given: SourceLike | None) -> Source:
    if isinstance(given, str | os.PathLike):
        if "target" in origin.options:
            return read_source(str(origin.location), **origin.options | {"target": str(given)})
        return read_source(given, **origin.options)
    if given is not None:
        return as_source(given)
    if origin.location is None:
        raise InputError(f"{path}: it was made from an array; pass that to verify() as `source`")

    def from_here(file: str) -> str:
        if not (found := path.resolve().parent / file).exists():
            raise InputError(f"{path}: its source {file} is missing; give it with --source")
        return str(found)

    # A certificate from elsewhere must never make us import and run code.
    target = origin.options.get("target", "table:0")
    if not (file_of(target) or re.fullmatch("table:[01]+", target)):
        raise InputError(f"{path}: its target is neither a truth table nor a file of data")
    location, options = relocated(origin.location, origin.options, from_here)
    return read_source(location, **options)


def _with_witnesses(saved: Certificate, source: Source) -> tuple[Source, str]:
    """For a class that cannot be listed: the witnesses, each shown by a circuit to be a member."""
    from exactcert.sources.unlisted import UnlistedClass  # Loads Z3.

    hypotheses = UnlistedClass(source, Deadline())
    tables = [str(name).removeprefix("table:") for name in saved.witness or ()]
    for table in tables:
        is_table = len(table) == len(hypotheses.table) and not table.strip("01")
        circuit = hypotheses.member(table) if is_table else None
        if (
            circuit is None
            or not fits(circuit, hypotheses.budget)
            or as_text(truth_table(circuit).values()) != table
        ):
            raise _Invalid(f"its witness table:{table} is not in the class")
    points = tuple(positions(source.examples, saved.examples).values())
    if escaped := hypotheses.escapes(points, saved.mistakes):
        raise _Invalid(f"hypothesis 'table:{escaped}' is wrong, yet passes them all")
    needed_solver = len(hypotheses.table) - len(points) > saved.mistakes
    caveat = "; that the examples suffice rests on the solver, which was asked again"
    return hypotheses.with_members(tables), caveat if needed_solver else ""


def _check_figures(saved: Certificate, source: Source) -> None:
    if saved.size != len(set(saved.examples)) or saved.size != len(saved.examples):
        raise _Invalid(
            f"its size is {saved.size}, but it lists {len(set(saved.examples))} examples"
        )
    if not 0 <= saved.lower_bound <= saved.size or saved.optimal != (
        saved.lower_bound == saved.size
    ):
        raise _Invalid("its size, its lower bound and `optimal` contradict one another")
    if saved.mistakes < 0:
        raise _Invalid("its tolerance is negative")
    if saved.epsilon is not None:
        epsilon = probability(saved.epsilon, "epsilon")
        if saved.mistakes != mistakes_allowed(epsilon, source.require_population()):
            raise _Invalid(f"an epsilon of {epsilon} does not allow {saved.mistakes} mistakes")


def _check_examples(saved: Certificate, source: Source) -> str:
    """That the examples suffice. Returns whatever that rests on besides the spec."""
    found = positions(source.examples, saved.examples)
    if strangers := [name for name in saved.examples if name not in found]:
        raise _Invalid(f"the source has no example {strangers[0]!r}")
    sample, rows, caveat = frozenset(found.values()), np.arange(len(source.errors)), ""
    if source.errors.counts().sum() > MOST_ERRORS_FOR_THE_SPEC:
        rows = np.flatnonzero(source.errors.restricted_to(indices(sample)).counts() == 0)
        caveat = "; the source is large, so array code set aside the hypotheses that are caught"
    without_errors = []
    for row, errors in zip(rows.tolist(), as_frozensets(source.errors.select(rows)), strict=True):
        if spec.slips_past(errors, sample, saved.mistakes):
            raise _Invalid(f"hypothesis {source.hypotheses[row]!r} is wrong, yet passes them all")
        if not errors:
            without_errors.append(source.hypotheses[row])
    if saved.indistinguishable != without_errors:
        raise _Invalid("its list of indistinguishable hypotheses is wrong")
    return caveat


def _check_minimum(saved: Certificate, source: Source) -> tuple[bool, str]:
    if not saved.optimal:
        return (
            False,
            f"it is not known to be minimum; the bound of {saved.lower_bound} is the solver's",
        )
    if saved.size == 0:
        return True, "nothing is smaller than the empty set"
    if saved.witness is not None:
        rows = set(positions(source.hypotheses, saved.witness).values())
        family = list(as_frozensets(source.errors.select(indices(sorted(rows)))))
        if len(family) != saved.size or not spec.are_disjoint_deceivers(family, saved.mistakes):
            raise _Invalid(f"its witness is not a family of {saved.size} disjoint deceivers")
        return True, "minimality was re-checked: each disjoint deceiver needs an example of its own"
    if source.unlisted is None and source.errors.counts().sum() <= MOST_ERRORS_TO_SEARCH:
        sets = sorted({e for e in as_frozensets(source.errors) if len(e) > saved.mistakes}, key=len)
        if comb(len(frozenset().union(*sets)), saved.size - 1) <= MOST_SMALLER_SAMPLES:
            if spec.has_certificate_within(saved.size - 1, sets, saved.mistakes):
                raise _Invalid("it is said to be minimum, but fewer examples suffice")
            return True, "minimality was re-checked: every smaller set of examples was tried"
    return False, "minimality was not re-checked: it rests on the solver"
