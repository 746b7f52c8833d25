"""Re-check every field of a saved certificate with the spec, and say what had to be trusted."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from exactcert.certificates.bound_checking import bound_in_words, check_bound
from exactcert.certificates.proof_checking import hypotheses_in
from exactcert.certificates.questions import Posed, able_to_answer, posed
from exactcert.certificates.result import cost_fields, method_of
from exactcert.certificates.sample_checking import Facts, Invalid, check_sample
from exactcert.formats.certificates import Origin, SavedCertificate, read_certificate
from exactcert.formats.files import PathLike, blaming
from exactcert.formats.json_documents import validated
from exactcert.formats.numbers import exact_number, probability
from exactcert.names import positions
from exactcert.results import Judgement, Status, counted
from exactcert.sources.listed import is_frame
from exactcert.sources.reading import (
    SourceLike,
    as_source,
    is_target_a_file,
    read_location,
    relocated,
)
from exactcert.sources.source import Listing, Source, SourceOptions
from exactcert.spec.certificates.definitions import mistakes_allowed
from exactcert.spec.certificates.questions import cost
from exactcert.spec.types.certificates import Question
from exactcert.spec.types.errors import InputError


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


def verify(path: PathLike, source: SourceLike | None = None) -> Verification:
    """Check the certificate in `path`. Give `source` if its file has moved or it had none."""
    with blaming(path):
        saved = read_certificate(Path(path))
    current = _source_of(Path(path), saved.source, source)
    try:
        _check_figures(saved, current)
        asked = _question_of(saved, current)
        named = list(saved.witness or ())
        if saved.proof is not None:
            named += hypotheses_in(saved.proof)
        known = asked.source.rederived(dict.fromkeys(named))
        sample, facts = _sample_of(saved, known), Facts(known, asked.question)
        bound = _bound_of(saved, sample, asked)
        trusts = [*known.trusts, *facts.trusts, *check_sample(saved, sample, asked.source, facts)]
        argument = check_bound(saved, bound, facts)
        _check_method(saved)
    except Invalid as invalid:
        return Verification(
            valid=False, minimum_checked=False, reason=str(invalid), scope=current.scope, trusts=[]
        )
    if argument is None:
        trusts.append(f"the {bound_in_words(saved)}, which comes without a proof")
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
        return as_source(given, **options) if is_frame(given) else as_source(given)
    if origin.location is None:
        raise InputError(f"{path}: it was made from an array or a DataFrame; give that as `source`")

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
        raise Invalid("the source has changed since the certificate was made")
    if not source.is_described_by(saved.scope):
        raise Invalid(f"its scope is {saved.scope!r}, but its source is {source.scope!r}")
    if saved.undecided:
        left = counted(len(saved.undecided), "hypothesis", "hypotheses")
        raise Invalid(f"it leaves {left} undecided")
    listed = len(set(map(str, saved.examples)))
    if not saved.size == listed == len(saved.examples):
        raise Invalid(f"its size is {saved.size}, but it lists {counted(listed, 'example')}")
    if saved.mistakes < 0:
        raise Invalid("its tolerance is negative")
    if saved.times < 1:
        raise Invalid("its `times` is less than 1")
    if saved.epsilon is not None:
        epsilon = probability(saved.epsilon, "epsilon")
        if saved.mistakes != mistakes_allowed(epsilon, source.require_population()):
            raise Invalid(f"an epsilon of {epsilon} does not allow {saved.mistakes} mistakes")


def _question_of(saved: SavedCertificate, source: Source) -> Posed:
    """A source that builds its examples has to be told of the certificate's."""
    question = Question(saved.mistakes, saved.times, saved.distinguish, saved.contested)
    try:
        source = able_to_answer(source, question, has_costs=saved.costs is not None)
        return posed(source.including(saved.examples), question, saved.keep, saved.costs)
    except InputError as error:
        raise Invalid(str(error)) from None


def _sample_of(saved: SavedCertificate, known: Listing) -> frozenset[int]:
    found = positions(known.examples, saved.examples)
    if strangers := [name for name in saved.examples if name not in found]:
        raise Invalid(f"the source has no example {strangers[0]!r}")
    return frozenset(found.values())


def _bound_of(saved: SavedCertificate, sample: frozenset[int], asked: Posed) -> int:
    """The bound in whole units of cost, once it agrees with the other figures."""
    costs, bound = asked.question.costs, saved.lower_bound
    if costs is not None:
        if not sample <= costs.keys():
            raise Invalid("it has an example that catches nothing, and has no cost")
        bound = exact_number(saved.exact_cost_bound or "0", "its bound on the cost") // asked.unit
    total = cost(sample, asked.question)
    are_in_order = 0 <= bound <= total and 0 <= saved.lower_bound <= saved.size
    if not are_in_order or saved.optimal != (bound == total):
        figure = "size" if costs is None else "cost"
        raise Invalid(f"its {figure}, its lower bound and `optimal` contradict one another")
    for field, value in cost_fields(asked, total, bound).items():
        if getattr(saved, field) != value:
            raise Invalid(f"its `{field}` is {getattr(saved, field)}, but its costs say {value}")
    return bound


def _check_method(saved: SavedCertificate) -> None:
    method = method_of(has_witness=saved.witness is not None, is_optimal=saved.optimal)
    if saved.method != method:
        raise Invalid(f"its method is {saved.method!r}, but its other fields say {method!r}")


def _reason(saved: SavedCertificate, argument: str | None) -> str:
    if saved.optimal and argument is None:
        return "minimality was not re-checked: it rests on the solver"
    if saved.optimal:
        return f"minimality was re-checked: {argument}"
    bound = f"it is not known to be minimum, and its {bound_in_words(saved)}"
    if argument is None:
        return f"{bound} was not re-checked"
    return f"{bound} was re-checked: {argument}"
