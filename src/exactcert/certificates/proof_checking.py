"""Hand a proof, which is in the user's names, to the spec's checker."""

from collections.abc import Collection, Iterator

from exactcert.impl.certificates.error_sets import as_frozensets
from exactcert.impl.runtime.arrays import indices
from exactcert.names import positions
from exactcert.sources.source import Listing
from exactcert.spec.certificates import questions as spec
from exactcert.spec.certificates.lower_bounds import proves
from exactcert.spec.types.certificates import Name, Need, Packing, Proof, Question, Subject


def is_proof(
    proof: Proof, bound: int, known: Listing, question: Question, unusable: frozenset[int]
) -> bool:
    """Whether it names only hypotheses that exist, and shows that a certificate costs `bound`."""
    named = set(hypotheses_in(proof))
    errors = errors_by_name(known, named)
    if len(errors) < len(named):
        return False
    needs = {}
    for subject in set(_subjects_in(proof)):
        if isinstance(subject, tuple):
            need = spec.need_to_tell_apart(errors[subject[0]], errors[subject[1]], question)
        else:
            need = spec.need_to_catch(errors[subject], unusable, question)
        examples = frozenset(known.examples[int(point)] for point in need.examples)
        needs[subject] = Need(examples, need.times)
    rest = bound - spec.cost(question.keep, question)
    if question.costs is None:
        return proves(proof, rest, needs)
    costs = {known.examples[point]: cost for point, cost in question.costs.items()}
    return proves(proof, rest, needs, lambda example: costs.get(example, 0))


def hypotheses_in(proof: Proof) -> Iterator[Name]:
    """Each hypothesis, as often as the proof names it."""
    for subject in _subjects_in(proof):
        yield from subject if isinstance(subject, tuple) else [subject]


def _subjects_in(proof: Proof) -> Iterator[Subject]:
    waiting = [proof]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Packing):
            yield from (subject for subject, _ in part.weights)
        else:
            waiting += [part.some, part.none]


def errors_by_name(known: Listing, names: Collection[Name]) -> dict[Name, frozenset[int]]:
    """The errors of those of the hypotheses that exist."""
    rows = positions(known.hypotheses, names)
    error_sets = as_frozensets(known.errors.select(indices(rows.values())))
    return dict(zip(rows, error_sets, strict=True))
