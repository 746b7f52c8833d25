"""Hand a proof, which is in the user's names, to the spec's checker."""

from collections.abc import Collection, Iterator

from exactcert.impl.certificates.error_sets import as_frozensets
from exactcert.impl.runtime.arrays import indices
from exactcert.names import positions
from exactcert.sources.source import Listing
from exactcert.spec.certificates.lower_bounds import proves
from exactcert.spec.types.certificates import Name, Packing, Proof


def is_proof(proof: Proof, bound: int, known: Listing, mistakes: int) -> bool:
    """Whether it names only deceivers, and shows that they need `bound` examples."""
    named = set(hypotheses_in(proof))
    error_sets = errors_by_name(known, named)
    deceivers = {
        name: frozenset(known.examples[point] for point in errors)
        for name, errors in error_sets.items()
        if len(errors) > mistakes
    }
    return len(deceivers) == len(named) and proves(proof, bound, deceivers)


def hypotheses_in(proof: Proof) -> Iterator[Name]:
    """Each hypothesis, as often as the proof names it."""
    waiting = [proof]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Packing):
            yield from (name for name, _ in part.weights)
        else:
            waiting += [part.some, part.none]


def errors_by_name(known: Listing, names: Collection[Name]) -> dict[Name, frozenset[int]]:
    """The errors of those of the hypotheses that exist."""
    rows = positions(known.hypotheses, names)
    error_sets = as_frozensets(known.errors.select(indices(rows.values())))
    return dict(zip(rows, error_sets, strict=True))
