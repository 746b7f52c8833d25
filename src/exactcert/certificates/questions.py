"""Put a user's question into the spec's terms. `certify` and `verify` both do so here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from exactcert.certificates.costs import Costs, costs_of
from exactcert.certificates.examples import lists_only_errors
from exactcert.formats.costs import as_exact_text
from exactcert.impl.certificates.error_sets import IndexedErrors
from exactcert.names import positions
from exactcert.sources.listed import ListedSource
from exactcert.sources.oracles import OracleSource
from exactcert.sources.source import Source
from exactcert.spec.certificates.questions import in_whole_units
from exactcert.spec.types.certificates import Name, Question
from exactcert.spec.types.errors import InputError

FINEST_UNIT = Fraction(1, 10**100)
"""Fractions with ever new denominators would take the whole numbers past what a float holds."""


@dataclass(frozen=True)
class Posed:
    """A question, with the source to whose examples its positions refer."""

    source: Source
    question: Question
    unit: Fraction = Fraction(1)
    """The cost that one of the question's whole units stands for."""

    def costs_by_name(self) -> dict[str, str] | None:
        """The costs as a certificate saves them."""
        if self.question.costs is None:
            return None
        names, costs = self.source.examples, self.question.costs
        return {str(names[at]): as_exact_text(cost * self.unit) for at, cost in costs.items()}


def able_to_answer(source: Source, question: Question, has_costs: bool) -> Source:
    """The source in a form that can answer the question, or a refusal that names the cause."""
    needs_every_hypothesis = {
        "`times`": question.times > 1,
        "`distinguish`": question.distinguish,
        "`contested`": question.contested,
    }
    for argument, is_given in needs_every_hypothesis.items():
        if is_given and isinstance(source, OracleSource):
            raise InputError(f"{argument} needs every hypothesis, and {source.title} lists none")
    needs_every_example = needs_every_hypothesis | {
        "`costs`": has_costs,
        "`mistakes` or `epsilon`": question.mistakes > 0,
    }
    for argument, is_given in needs_every_example.items():
        if is_given:
            return source.with_every_example(argument)
    return source


def posed(source: Source, question: Question, keep: Sequence[Name], costs: Costs | None) -> Posed:
    """The question with its kept examples and its costs. The source has been `including` those."""
    source = _with_blameless_examples(source, keep)
    found = positions(source.examples, keep)
    if strangers := [name for name in keep if name not in found]:
        raise InputError(f"the source has no example {strangers[0]!r}")
    question = replace(question, keep=frozenset(found.values()))
    if costs is None:
        return Posed(source, question)
    needed = sorted(question.keep.union(useful_points(source)))
    unit, whole = in_whole_units(costs_of(source, needed, costs))
    if unit < FINEST_UNIT:
        raise InputError("the `costs` have no common denominator of up to 100 digits")
    return Posed(source, replace(question, costs=whole), unit)


def useful_points(source: Source) -> Sequence[int]:
    """The positions of the examples on which a hypothesis may err, as far as that takes no search."""
    if isinstance(source, ListedSource):
        points: list[int] = source.errors.used_points().tolist()
        return points
    return range(len(source.examples))


def _with_blameless_examples(source: Source, keep: Sequence[Name]) -> Source:
    """A list of errors lacks the examples that everyone gets right, and those may be kept too."""
    if not (keep and isinstance(source, ListedSource) and lists_only_errors(source)):
        return source
    found = positions(source.examples, keep)
    examples = [*source.examples, *(name for name in keep if name not in found)]
    errors = source.errors.indexed()
    widened = IndexedErrors(errors.offsets, errors.points, len(examples))
    listing = replace(source.listing, errors=widened, examples=examples)
    return replace(source, listing=listing, examples=examples)
