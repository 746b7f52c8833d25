"""A survivor curve, against SciPy on a population small enough for SciPy to be nearly right."""

import numpy as np
from scipy.stats import hypergeom

import exactcert as ec
from benchmarks.timing import against_the_best, race

POPULATION = 3_145_728


def rows():
    errors = np.random.default_rng(0).choice(20_000, 1000, replace=False) + 1
    sizes = np.geomspace(1, POPULATION // 2, 1000).astype(int)
    times, curves = race(
        {
            "ours": lambda: ec.expected_survivors(POPULATION, errors, sizes),
            # Its logpmf is far faster than its pmf.
            "SciPy": lambda: np.exp(hypergeom.logpmf(0, POPULATION, errors[:, None], sizes)).sum(
                axis=0
            ),
        }
    )
    assert np.allclose(curves["ours"], curves["SciPy"], rtol=1e-6, atol=0)
    yield against_the_best("Survivor curve, 1,000 models × 1,000 sizes", times, 2)
