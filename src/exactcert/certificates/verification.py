"""Re-check every field of a saved certificate with the spec, and say what had to be trusted."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from pathlib import Path

import numpy as np

from exactcert.certificates.proof_checking import errors_by_name, hypotheses_in, is_proof
from exactcert.certificates.result import method_of
from exactcert.formats.certificates import Origin, SavedCertificate, read_certificate
from exactcert.formats.files import PathLike, blaming
from exactcert.formats.json_documents import validated
from exactcert.formats.numbers import probability
from exactcert.impl.certificates.error_sets import as_frozensets, missed_by
from exactcert.impl.runtime.deadline import Deadline
from exactcert.names import positions
from exactcert.results import Judgement, Status, counted
from exactcert.sources.reading import (
    SourceLike,
    as_source,
    is_target_a_file,
    read_location,
    relocated,
)
from exactcert.sources.source import Listing, Source, SourceOptions
from exactcert.spec.certificates import error_sets as spec
from exactcert.spec.certificates.definitions import mistakes_allowed
from exactcert.spec.types.errors import InputError

MOST_SMALLER_SAMPLES = 1_000_000
MOST_ERRORS_TO_SEARCH = 100_000
MOST_ERRORS_FOR_THE_SPEC = 20_000_000
SECONDS_TO_REFUTE = 0.2
"""How long to look for a certificate that is smaller than a bound which came without proof."""


@dataclass(frozen=True)
class Verification(Judgement):
    """Whether a saved certificate holds. It is true exactly when it is `valid`."""

    valid: bool
    minimum_checked: bool
    reason: str
    """What is wrong with the certificate, or else what its minimality rests on."""
    scope: str
    trusts: list[str]
    """What was not re-checked independently."""

    @property
    def exit_status(self) -> Status:
        """Done if the certificate is valid."""
        return Status.DONE if self.valid else Status.DOES_NOT_HOLD

    def lines(self) -> Iterator[str]:
        """The verdict, its reason, and whatever was trusted."""
        if not self.valid:
            yield f"Not valid: {self.reason}."
            return
        yield f"Valid for {self.scope};"
        yield f"{self.reason}."
        yield from (f"Trusted, and not re-checked: {trusted}." for trusted in self.trusts)


class _Invalid(Exception):
    """The certificate says something false."""


def verify(path: PathLike, source: SourceLike | None = None) -> Verification:
    """Check the certificate in `path`. Give `source` if its file has moved or it was an array."""
    with blaming(path):
        saved = read_certificate(Path(path))
    current = _source_of(Path(path), saved.source, source)
    try:
        _check_figures(saved, current)
        current = _with_the_examples(saved, current)
        named = list(saved.witness or ())
        if saved.proof is not None:
            named += hypotheses_in(saved.proof)
        known = current.rederived(dict.fromkeys(named))
        trusts = [*known.trusts, *_check_examples(saved, current, known)]
        argument = _check_lower_bound(saved, known)
        _check_method(saved)
    except _Invalid as invalid:
        return Verification(
            valid=False, minimum_checked=False, reason=str(invalid), scope=current.scope, trusts=[]
        )
    if argument is None:
        trusts.append(f"the lower bound of {saved.lower_bound:,}, which comes without a proof")
    return Verification(
        valid=True,
        minimum_checked=saved.optimal and argument is not None,
        reason=_reason(saved, argument),
        scope=current.scope,
        trusts=trusts,
    )


def _source_of(path: Path, origin: Origin, given: SourceLike | None) -> Source:
    with blaming(path):
        options = validated(origin.options, SourceOptions, extra="allow")
    if isinstance(given, str | os.PathLike):
        if "target" in options:
            return read_location(str(origin.location), options | {"target": os.fspath(given)})
        return read_location(os.fspath(given), options)
    if given is not None:
        return as_source(given)
    if origin.location is None:
        raise InputError(f"{path}: it was made from an array; pass that to verify() as `source`")

    def from_here(file: str) -> str:
        found = path.resolve().parent / file
        if not found.exists():
            raise InputError(f"{path}: its source {file} is missing; give it with `source`")
        return str(found)

    # A certificate from elsewhere must never make us import and run code.
    is_table = re.fullmatch("table:[01]+", options.get("target", ""))
    if "target" in options and not (is_table or is_target_a_file(options)):
        raise InputError(f"{path}: its target is neither a truth table nor a file of data")
    return read_location(*relocated(origin.location, options, from_here))


def _check_figures(saved: SavedCertificate, source: Source) -> None:
    """The fields that can be checked without looking at any error."""
    if source.fingerprint() != saved.source.fingerprint:
        raise _Invalid("the source has changed since the certificate was made")
    if not source.is_described_by(saved.scope):
        raise _Invalid(f"its scope is {saved.scope!r}, but its source is {source.scope!r}")
    if saved.undecided:
        left = counted(len(saved.undecided), "hypothesis", "hypotheses")
        raise _Invalid(f"it leaves {left} undecided")
    listed = len(set(map(str, saved.examples)))
    if not saved.size == listed == len(saved.examples):
        raise _Invalid(f"its size is {saved.size}, but it lists {counted(listed, 'example')}")
    bounds_meet = saved.lower_bound == saved.size
    if not 0 <= saved.lower_bound <= saved.size or saved.optimal != bounds_meet:
        raise _Invalid("its size, its lower bound and `optimal` contradict one another")
    if saved.mistakes < 0:
        raise _Invalid("its tolerance is negative")
    if saved.epsilon is not None:
        epsilon = probability(saved.epsilon, "epsilon")
        if saved.mistakes != mistakes_allowed(epsilon, source.require_population()):
            raise _Invalid(f"an epsilon of {epsilon} does not allow {saved.mistakes} mistakes")


def _with_the_examples(saved: SavedCertificate, source: Source) -> Source:
    """A source that builds its examples has to be told of these."""
    if saved.mistakes:
        source = source.with_every_example("`mistakes`")
    try:
        return source.including(saved.examples)
    except InputError as error:
        raise _Invalid(str(error)) from None


def _check_method(saved: SavedCertificate) -> None:
    method = method_of(has_witness=saved.witness is not None, is_optimal=saved.optimal)
    if saved.method != method:
        raise _Invalid(f"its method is {saved.method!r}, but its other fields say {method!r}")


def _check_examples(saved: SavedCertificate, source: Source, known: Listing) -> list[str]:
    """That the examples suffice. Returns whatever that rests on besides the spec."""
    found = positions(known.examples, saved.examples)
    if strangers := [name for name in saved.examples if name not in found]:
        raise _Invalid(f"the source has no example {strangers[0]!r}")
    sample, rows, trusts = frozenset(found.values()), np.arange(len(known.errors)), []
    if known.errors.counts().sum() > MOST_ERRORS_FOR_THE_SPEC:
        rows = missed_by(known.errors, sample)
        trusts.append("array code, to set aside the hypotheses that the examples catch")
    without_errors = []
    for row, errors in zip(rows.tolist(), as_frozensets(known.errors.select(rows)), strict=True):
        if spec.slips_past(errors, sample, saved.mistakes):
            raise _Invalid(f"hypothesis {known.hypotheses[row]!r} is wrong, yet passes them all")
        if not errors:
            without_errors.append(known.hypotheses[row])
    if more := source.refined(known, sample, saved.mistakes, Deadline()):
        raise _Invalid(f"hypothesis {more.hypotheses[-1]!r} is wrong, yet passes them all")
    if saved.indistinguishable != without_errors:
        raise _Invalid("its list of indistinguishable hypotheses is wrong")
    leaves_room_to_escape = len(source.examples) - len(sample) > saved.mistakes
    if leaves_room_to_escape and not known.is_whole:
        trusts.append(f"{source.oracle}, that no other hypothesis passes the examples")
    return trusts


def _check_lower_bound(saved: SavedCertificate, known: Listing) -> str | None:
    """Why no certificate is smaller than the bound, or None if that could not be checked."""
    if saved.proof is not None:
        if known.unlisted is not None:
            raise _Invalid("its proof would need every example, and they are not listed")
        if not is_proof(saved.proof, saved.lower_bound, known, saved.mistakes):
            raise _Invalid(f"its proof does not show that {saved.lower_bound} examples are needed")
        argument = "its proof, by fractional packings of deceivers, holds in exact arithmetic"
    if saved.witness is not None:
        _check_witness(saved, known)
        argument = "each disjoint deceiver needs an example of its own"
    if saved.lower_bound == 0:
        return "nothing is smaller than the empty set"
    if saved.proof is None and saved.witness is None:
        return _search_below_the_bound(saved, known)
    return argument


def _check_witness(saved: SavedCertificate, known: Listing) -> None:
    names = saved.witness or []
    error_sets = errors_by_name(known, names)
    if strangers := [name for name in names if name not in error_sets]:
        raise _Invalid(f"its witness {strangers[0]!r} is no hypothesis of the source")
    family = [error_sets[name] for name in names]
    if len(family) != saved.lower_bound or not spec.are_disjoint_deceivers(family, saved.mistakes):
        raise _Invalid(f"its witness is not a family of {saved.lower_bound} disjoint deceivers")


def _search_below_the_bound(saved: SavedCertificate, known: Listing) -> str | None:
    """Try to refute a bound that has no proof. Only a search by the spec can also confirm it."""
    if not known.is_whole or known.errors.counts().sum() > MOST_ERRORS_TO_SEARCH:
        return None
    deceivers = {errors for errors in as_frozensets(known.errors) if len(errors) > saved.mistakes}
    smallest_first = sorted(deceivers, key=len)
    useful = frozenset().union(*deceivers)
    refutation = _Invalid(f"its lower bound is {saved.lower_bound}, but fewer examples suffice")
    if comb(len(useful), saved.lower_bound - 1) <= MOST_SMALLER_SAMPLES:
        if spec.has_certificate_within(saved.lower_bound - 1, smallest_first, saved.mistakes):
            raise refutation
        return "every smaller set of examples was tried"
    from exactcert.impl.certificates.search import minimum_cover  # Loads the solvers.

    limit = Deadline().share(1.0, at_most=SECONDS_TO_REFUTE)
    sample = frozenset(minimum_cover(known.errors, saved.mistakes, limit).points)
    if len(sample) < saved.lower_bound and spec.certifies(sample, deceivers, saved.mistakes):
        raise refutation
    return None


def _reason(saved: SavedCertificate, argument: str | None) -> str:
    if saved.optimal and argument is None:
        return "minimality was not re-checked: it rests on the solver"
    if saved.optimal:
        return f"minimality was re-checked: {argument}"
    bound = f"it is not known to be minimum, and its lower bound of {saved.lower_bound:,}"
    if argument is None:
        return f"{bound} was not re-checked"
    return f"{bound} was re-checked: {argument}"
