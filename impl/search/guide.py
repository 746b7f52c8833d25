"""What to try next: unusual inputs, and mutations of those on which the model was least sure.

A descent keeps the input of least margin that it has seen, and mutates it. A large round is shared
among many descents, so that it gets as far for each evaluation as a small one.
"""

import numpy as np

from exactcert.impl.audit.decisions import Flags
from exactcert.impl.audit.grids import Rows
from exactcert.impl.runtime.arrays import Floats, Indices
from exactcert.impl.search.spaces import Space

INPUTS_A_DESCENT = 12
"""In each round."""

MUTATED_SHARE, UNIFORM_SHARE = 3 / 4, 1 / 12
"""Of a round; the rest is unusual. Uniform draws find the errors to which nothing else leads."""

PATIENCE = 8
"""After so many rounds with no progress, a descent restarts."""

PROGRESS = 0.95
"""A round makes progress if it brings the margin below this share of what it was."""

RARE_SHARE, RARE_ADVANTAGE = 1 / 10, 4
"""A verifier errs at or beside the few inputs that it must accept. So where the target's verdict is
this rare, a margin counts as so many times smaller."""


class Guide:
    """Proposes each input once, and learns from the margins."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._corners = space.corners()
        self._parents = space.uniform(0)
        self._margins: Floats = np.empty(0)
        """Of each descent's parent, or infinity if it has none."""
        self._idle_rounds: Indices = np.empty(0, dtype=np.int64)
        self._descent_of: Indices = np.empty(0, dtype=np.int64)
        """For each row of the last proposal."""
        self._mutated = 0
        """How many of its first rows are mutations."""
        self._verdicts = np.ones(2, dtype=np.int64)
        """How many other rows the target has rejected and accepted, after one of each."""
        self._has_a_slope = False
        """Margins that are all alike lead nowhere."""

    def propose(self, count: int) -> Rows:
        """Up to so many untried rows. There are none only when the whole space has been tried."""
        space, tried = self.space, self.space.tried
        self._grow_to(max(1, count // INPUTS_A_DESCENT))
        mutations, descents = self._mutations(int(count * MUTATED_SHARE))
        corners, self._corners = self._corners[:count], self._corners[count:]
        draws = space.uniform(int(count * UNIFORM_SHARE))
        rows = np.vstack([mutations, corners, draws, space.unusual(count - len(mutations))])
        if len(tried.new_places(rows)) < count:
            rows = np.vstack([rows, space.unusual(count), space.uniform(count)])
        rows = rows[tried.new_places(rows)[:count]]
        if not len(rows):
            rows = tried.first_new(count)
        tried.add(rows)
        dealt_out = np.arange(len(rows) - len(mutations)) % len(self._parents)
        self._descent_of = np.concatenate([descents, dealt_out])
        self._mutated = len(mutations)
        return rows

    def learn(self, rows: Rows, margins: Floats, accepted: Flags) -> None:
        """Move each descent to its best row of the last proposal, unless that is a step up."""
        self._has_a_slope |= bool(margins.min() < margins.max())
        is_rare = self._are_rare(accepted)
        margins = np.where(is_rare, margins / RARE_ADVANTAGE, margins)
        kept = np.flatnonzero(is_rare[: self._mutated])
        self.space.note_links(self._parents[self._descent_of[kept]], rows[kept])
        by_margin = np.argsort(margins, kind="stable")
        descents, firsts = np.unique(self._descent_of[by_margin], return_index=True)
        best, before = by_margin[firsts], self._margins[descents]
        self._idle_rounds += 1
        self._idle_rounds[descents[margins[best] < PROGRESS * before]] = 0
        moves = margins[best] <= before
        self._parents[descents[moves]] = rows[best[moves]]
        self._margins[descents[moves]] = margins[best[moves]]
        self._margins[self._idle_rounds >= PATIENCE] = np.inf

    def _are_rare(self, accepted: Flags) -> Flags:
        """For each row, whether its verdict is rare outside the descents."""
        self._verdicts += np.bincount(accepted[self._mutated :], minlength=2)
        return np.asarray(self._verdicts[accepted.astype(int)] < RARE_SHARE * self._verdicts.sum())

    def _grow_to(self, descents: int) -> None:
        if (more := descents - len(self._parents)) > 0:
            self._parents = np.vstack([self._parents, self.space.uniform(more)])
            self._margins = np.append(self._margins, [np.inf] * more)
            self._idle_rounds = np.append(self._idle_rounds, [0] * more)

    def _mutations(self, count: int) -> tuple[Rows, Indices]:
        """Up to so many, each with its descent. Twice as many are made, as some will have been tried."""
        under_way = np.flatnonzero(np.isfinite(self._margins) & self._has_a_slope)
        count = count * len(under_way) // len(self._parents)
        if not count:
            return self._parents[:0], under_way[:0]
        descents = np.resize(under_way, 2 * count)
        children = self.space.near(self._parents[descents])
        kept = self.space.tried.new_places(children)[:count]
        return children[kept], descents[kept]
