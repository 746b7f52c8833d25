"""Find the proof that a saved certificate carries."""

from exactcert.certificates.proof_checking import is_proof
from exactcert.impl.certificates.lower_bounds import prove_lower_bound
from exactcert.impl.runtime.arrays import indices
from exactcert.impl.runtime.deadline import Deadline, OutOfTime
from exactcert.impl.runtime.threads import stoppable
from exactcert.sources.source import Listing
from exactcert.spec.types.certificates import Cover, Proof

MOST_SECONDS = 10.0


def find_proof(known: Listing, cover: Cover, mistakes: int, deadline: Deadline) -> Proof | None:
    """A proof of the cover's lower bound that the spec accepts, if one is found within the limits."""
    limit = deadline.share(1.0, at_most=MOST_SECONDS)

    def search() -> Proof | None:
        errors = known.errors.select(indices(cover.core)).indexed()
        names = [known.hypotheses[row] for row in cover.core]
        proof = prove_lower_bound(errors, cover.lower_bound, names, known.examples, limit)
        if proof is None or not is_proof(proof, cover.lower_bound, known, mistakes):
            return None
        return proof

    try:
        return stoppable(search, deadline)
    except OutOfTime:
        return None
