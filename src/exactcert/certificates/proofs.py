"""Find the proof that a saved certificate carries."""

import numpy as np

from exactcert.certificates.proof_checking import is_proof
from exactcert.impl.certificates.error_sets import barred_points
from exactcert.impl.certificates.lower_bounds import prove_lower_bound
from exactcert.impl.certificates.needs import Needs, pairs_of
from exactcert.impl.runtime.arrays import indices
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.threads import stoppable
from exactcert.sources.source import Listing
from exactcert.spec.certificates.questions import least_cost_of_size
from exactcert.spec.types.certificates import Cover, Proof, Question, Subject

MOST_SECONDS = 10.0


def find_proof(
    known: Listing, cover: Cover, question: Question, deadline: Deadline
) -> Proof | None:
    """A proof of the cover's lower bound that the spec accepts, if one is found within the limits."""
    if cover.lower_bound <= least_cost_of_size(cover.fewest_points, question):
        return None  # `verify` sees that by counting.
    limit = deadline.share(1.0, at_most=MOST_SECONDS)

    def search() -> Proof | None:
        names, barred = known.hypotheses, barred_points(known.errors, question)
        subjects: list[Subject] = [names[row] for row in cover.core]
        subjects += [(names[one], names[other]) for one, other in cover.pairs]
        # Only the hypotheses that are named are looked at, in this order.
        rows = indices([*cover.core, *(row for pair in cover.pairs for row in pair)])
        caught, firsts = np.arange(len(cover.core)), np.arange(len(cover.core), len(rows), 2)
        pairs = np.concatenate([pairs_of(caught), pairs_of(firsts, firsts + 1)])
        problem = Needs(known.errors.select(rows), question, barred).problem(pairs, question.keep)
        proof = prove_lower_bound(problem, cover.lower_bound, subjects, known.examples, limit)
        unusable = frozenset(barred.tolist())
        if proof is None or not is_proof(proof, cover.lower_bound, known, question, unusable):
            return None
        return proof

    try:
        return stoppable(search, deadline)
    except OutOfTime:
        return None
