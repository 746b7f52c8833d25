"""Ten-digit addition, and a model of it that loses a carry after eight nines in a row."""

import numpy as np

PLACES = 10 ** np.arange(11)
REACH = 8


def target(x):
    return x.sum(axis=1)


def short_sighted(x):
    columns = (x[:, :, None] // PLACES % 10).sum(axis=1)
    carries = np.zeros_like(columns)
    for _ in range(REACH):
        carries[:, 1:] = (columns + carries)[:, :-1] // 10
    return (columns + carries) % 10 @ PLACES
