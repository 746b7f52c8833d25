"""The part of `verify` that asks whether any certificate costs less than the saved bound."""

from math import comb

from exactcert.certificates.proof_checking import errors_by_name, is_proof
from exactcert.certificates.sample_checking import Facts, Invalid
from exactcert.formats.certificates import SavedCertificate
from exactcert.impl.certificates.error_sets import as_frozensets
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.certificates import error_sets
from exactcert.spec.certificates import questions as spec
from exactcert.spec.types.certificates import Question

MOST_SMALLER_SAMPLES = 1_000_000
MOST_ERRORS_TO_SEARCH = 100_000
MOST_TRIALS = 300_000
"""For any other question than the plain one: every sample, times every hypothesis."""

SECONDS_TO_REFUTE = 0.2
"""How long to look for a certificate that is smaller than a bound which came without proof."""


def check_bound(saved: SavedCertificate, bound: int, facts: Facts) -> str | None:
    """Why no certificate costs less than so many units, or None if that could not be checked."""
    known, question = facts.known, facts.question
    if saved.lower_bound > max(spec.least_size_of_cost(bound, question), facts.fewest_points):
        raise Invalid("its lower bound on the size does not follow from that on the cost")
    argument = None
    if saved.proof is not None:
        if known.unlisted is not None:
            raise Invalid("its proof would need every example, and they are not listed")
        if not is_proof(saved.proof, bound, known, question, facts.unusable):
            raise Invalid(f"its proof does not show its {bound_in_words(saved)}")
        argument = "its proof, by fractional packings of deceivers, holds in exact arithmetic"
    if saved.witness is not None:
        _check_witness(saved, facts)
        argument = "each disjoint deceiver needs an example of its own"
    if bound <= spec.cost(question.keep, question):
        if question.keep:
            return "every certificate has the examples that are kept"
        return (
            "nothing is smaller than the empty set" if saved.cost is None else "no cost is below 0"
        )
    if bound <= spec.least_cost_of_size(facts.fewest_points, question):
        return "fewer examples have too few outcomes to tell the hypotheses apart"
    return argument or _search_below(saved, bound, facts)


def bound_in_words(saved: SavedCertificate) -> str:
    """The bound that `optimal` is about."""
    if saved.exact_cost_bound is None:
        return f"lower bound of {saved.lower_bound:,}"
    return f"lower bound of {saved.exact_cost_bound} on the cost"


def _check_witness(saved: SavedCertificate, facts: Facts) -> None:
    question, names = facts.question, saved.witness or []
    if question != Question(question.mistakes, keep=question.keep):
        raise Invalid("a witness proves nothing for its question")
    errors = errors_by_name(facts.known, names)
    if strangers := [name for name in names if name not in errors]:
        raise Invalid(f"its witness {strangers[0]!r} is no hypothesis of the source")
    family, needed = [errors[name] for name in names], saved.lower_bound - len(question.keep)
    are_disjoint = error_sets.are_disjoint_deceivers(family, question.mistakes)
    if len(family) != needed or not are_disjoint or not all(map(question.keep.isdisjoint, family)):
        raise Invalid(f"its witness is not a family of {needed} disjoint deceivers")


def _search_below(saved: SavedCertificate, bound: int, facts: Facts) -> str | None:
    """Try to refute a bound that has no proof. Only a search by the spec can also confirm it."""
    known, question = facts.known, facts.question
    if not known.is_whole or facts.errors_in_all > MOST_ERRORS_TO_SEARCH:
        return None
    distinct = sorted(set(as_frozensets(known.errors)), key=len)
    better = "fewer" if question.costs is None else "cheaper"
    refutation = Invalid(f"it has a {bound_in_words(saved)}, but {better} examples suffice")
    is_refuted = _is_refuted_by_trying_all(bound, distinct, question)
    if is_refuted:
        raise refutation
    if is_refuted is not None:
        return f"every {'smaller ' if question.is_plain else ''}set of examples was tried"
    from exactcert.impl.certificates.questions import cheapest_cover  # Loads the solvers.

    limit = Deadline().share(1.0, at_most=SECONDS_TO_REFUTE)
    sample = frozenset(cheapest_cover(known.errors, question, limit).points)
    if spec.cost(sample, question) < bound and spec.answers(sample, distinct, question):
        raise refutation
    return None


def _is_refuted_by_trying_all(
    bound: int, distinct: list[frozenset[int]], question: Question
) -> bool | None:
    """None if there are too many samples to try."""
    if question.is_plain:
        deceivers = [errors for errors in distinct if len(errors) > question.mistakes]
        if comb(len(frozenset().union(*deceivers)), bound - 1) > MOST_SMALLER_SAMPLES:
            return None
        return error_sets.has_certificate_within(bound - 1, deceivers, question.mistakes)
    choices = frozenset().union(*distinct) - question.keep
    if 2 ** len(choices) * len(distinct) > MOST_TRIALS:
        return None
    return spec.least_cost(distinct, question) < bound
