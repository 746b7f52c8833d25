"""What to try next: unusual inputs, and mutations of those on which the model was least sure."""

import numpy as np

from exactcert.impl.audit.grids import Rows
from exactcert.impl.runtime.arrays import Floats
from exactcert.impl.search.spaces import Space

ELITE = 8
"""So many inputs of least margin are kept as parents."""

MUTATED_SHARE = 0.625
UNIFORM_SHARE = 0.125
"""Of each round. The uniform draws keep a search within a constant factor of plain sampling."""

PATIENCE = 8
"""After so many rounds with no real progress, the parents are dropped: a restart."""

PROGRESS = 0.95
"""A round makes progress if it brings the least margin below this share of what it was."""


class Guide:
    """Proposes each input once, and learns from the margins."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._corners = space.corners()
        self._restart()

    def _restart(self) -> None:
        self._parents, self._margins = self.space.uniform(0), np.empty(0)
        self._record, self._idle_rounds = np.inf, 0
        self._has_a_slope = False

    def propose(self, count: int) -> Rows:
        """Up to so many untried rows. There are none only when the whole space has been tried."""
        space, tried = self.space, self.space.tried
        wanted = [self._corners, space.uniform(int(count * UNIFORM_SHARE))]
        rows = tried.new_among(np.vstack(wanted))
        self._corners = self._corners[count:]
        if self._has_a_slope:
            # The best parent has the most children.
            ranks = (len(self._parents) * space.generator.random(2 * count) ** 2).astype(int)
            mutations = tried.new_among(space.near(self._parents[ranks]))
            rows = np.vstack([rows, mutations[: int(count * MUTATED_SHARE)]])
        rows = tried.new_among(np.vstack([rows, space.unusual(count), space.uniform(count)]))[
            :count
        ]
        if not len(rows):
            rows = tried.first_new(count)
        tried.add(rows)
        return rows

    def learn(self, rows: Rows, margins: Floats) -> None:
        """Keep the best rows so far as parents, or start afresh if they lead nowhere."""
        margins = np.concatenate([margins, self._margins])
        best = np.argsort(margins, kind="stable")[:ELITE]
        self._has_a_slope |= bool(margins.min() < margins.max())
        self._parents, self._margins = np.vstack([rows, self._parents])[best], margins[best]
        self._idle_rounds += 1
        if self._margins[0] < PROGRESS * self._record:
            self._record, self._idle_rounds = self._margins[0], 0
        if self._idle_rounds >= PATIENCE:
            self._restart()
