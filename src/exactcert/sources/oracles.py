"""Sources with too many hypotheses to list, of which one can only ask questions."""

from abc import abstractmethod
from collections.abc import Collection, Mapping

from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.runtime.deadline import Deadline
from exactcert.sources.source import Listing, Source
from exactcert.spec.types.certificates import Name

Hypotheses = Mapping[Name, Collection[int]]
"""Each hypothesis by name, with the positions of all its errors."""


class OracleSource(Source):
    """A source that says who escapes a sample, and where a named hypothesis errs."""

    @abstractmethod
    def escaping(self, sample: Collection[int], mistakes: int, deadline: Deadline) -> Hypotheses:
        """One or more with more errors than `mistakes` and none in the sample, if there are any."""

    @abstractmethod
    def errors_of(self, hypothesis: Name) -> Collection[int] | None:
        """The positions of its errors, or None if there is no such hypothesis."""

    def known(self, deadline: Deadline) -> Listing:
        """Nobody, unless a kind of source knows where to start."""
        return self.listing_of({})

    def refined(
        self, known: Listing, sample: Collection[int], mistakes: int, deadline: Deadline
    ) -> Listing | None:
        """`known`, and whoever the oracle finds."""
        if len(self.examples) - len(sample) <= mistakes:
            return None
        found = self.escaping(sample, mistakes, deadline)
        if not found:
            return None
        earlier = dict(zip(known.hypotheses, known.errors.indexed().lists(), strict=True))
        return self.listing_of({**earlier, **found})

    def rederived(self, hypotheses: Collection[Name]) -> Listing:
        """Those of the hypotheses that exist."""
        answers = {name: self.errors_of(name) for name in hypotheses}
        return self.listing_of({name: e for name, e in answers.items() if e is not None})

    def listing_of(self, hypotheses: Hypotheses) -> Listing:
        """Some of this source's hypotheses, as the solvers take them."""
        errors = from_lists(list(hypotheses.values()), len(self.examples))
        return Listing(errors, list(hypotheses), self.examples, is_whole=False)
