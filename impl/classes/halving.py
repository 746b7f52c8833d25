"""The halving run of appendix D.3 on a class that is too large to list.

A member is an orbit's representative seen from some corner of the cube along some order of the
axes. The first 2^k inputs involve only k axes, so the order is chosen one axis at a time, and only
for the views that have survived.
"""

import numpy as np

from exactcert.impl.classes.orbits import Orbits
from exactcert.impl.runtime.arrays import indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.threads import stoppable


def halve(orbits: Orbits, deadline: Deadline) -> tuple[list[int], list[int]]:
    """The truth table of the target, and the inputs asked."""
    return stoppable(lambda: _halve(orbits), deadline)


def _halve(orbits: Orbits) -> tuple[list[int], list[int]]:
    n, tables = orbits.inputs, orbits.representatives()
    # Each member is seen equally often if every view of an orbit counts as the orbit's size.
    sizes, cells = indices(orbits.sizes()), tables.ravel()
    corners = np.arange(len(cells), step=1 if orbits.negations else 2**n, dtype=np.int32)
    axes = np.zeros((len(corners), 0), dtype=np.int16)
    target, asked = [], []
    for x in range(2**n):
        if x.bit_count() == 1:  # The first input that needs one more axis.
            directions = (1 << np.arange(n)).astype(np.int16)
            taken = axes.sum(axis=1, dtype=np.int16)[:, None]
            view, axis = np.nonzero((taken & directions) == 0)
            corners = corners[view]
            axes = np.column_stack([axes[view], directions[axis]])
        moves = [place for place in range(n) if (x >> place) & 1]
        labels = cells[corners ^ axes[:, moves].sum(axis=1, dtype=np.int16)]
        label = int(labels[0])
        if labels.any() and not labels.all():
            weights = sizes[corners >> n]
            label = int(weights[labels].sum() < weights[~labels].sum())
            corners, axes = corners[labels == label], axes[labels == label]
            asked.append(x)
        target.append(label)
    return target, asked
