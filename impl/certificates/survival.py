"""Survival probabilities in float64, to a relative error of 1e-12 on any population.

With N points, k errors and m samples, p = (N−k)! (N−m)! / ((N−k−m)! N!). Differences of log-gamma
lose every digit on a large N. So Stirling's formula is applied to the four factorials and the large
terms are cancelled on paper. With d = km/N and c = N−k−m, what is left has no cancellation:

    −log p = d + k·x(−m/N) + m·x(−k/N) + c·x(d/c) − ½·log(1 + d/c) − (Stirling's remainders),

where x(u) = u − log(1 + u) ≥ 0.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Floats

Tally = Mapping[int, int]
"""How many hypotheses have each number of errors."""

LARGEST_POPULATION = 1 << 1000
"""Every count must fit in a float64."""

CELLS_AT_ONCE = 1 << 15
SERIES_FROM = 32
_REMAINDERS = np.array(
    [0.0]
    + [
        math.log(math.factorial(n) / n**n * math.exp(n) / math.sqrt(math.tau * n))
        for n in range(1, SERIES_FROM)
    ]
)


def log_survival(population: int, errors: Sequence[int], samples: Sequence[int]) -> Floats:
    """log p, with a row for each error count and a column for each sample size."""
    # Differences and quotients of counts must be exact before they are rounded.
    kind = np.float64 if population < 1 << 53 else object
    k = np.array(errors, dtype=kind)[:, None]
    m = np.array(samples, dtype=kind)[None, :]
    logs = np.empty((len(errors), len(samples)))
    step = max(1, CELLS_AT_ONCE // max(len(samples), 1))
    with np.errstate(all="ignore"):
        for start in range(0, len(errors), step):
            logs[start : start + step] = _log_survival(population, k[start : start + step], m)
    return logs


def survivors(population: int, tally: Tally, samples: Sequence[int]) -> tuple[Floats, Floats]:
    """The expected survivors at each sample size, and the logarithm, which does not underflow."""
    errors = list(tally)
    copies = np.array(list(tally.values()), dtype=float)
    expected = np.empty(len(samples))
    logarithm = np.empty(len(samples))
    step = max(1, 32 * CELLS_AT_ONCE // max(len(errors), 1))
    for start in range(0, len(samples), step):
        part = slice(start, start + step)
        logs = log_survival(population, errors, samples[part])
        peak = logs.max(axis=0, initial=-np.finfo(float).max)
        scaled = copies @ np.exp(logs - peak)
        # Two halves, since e^peak may underflow where its product with many copies does not.
        half = np.exp(peak / 2)
        expected[part] = scaled * half * half
        with np.errstate(divide="ignore"):
            logarithm[part] = peak + np.log(scaled)
    return expected, logarithm


def _log_survival(population: int, errors: NDArray[Any], samples: NDArray[Any]) -> Floats:
    k, m = errors.astype(float), samples.astype(float)
    c = ((population - errors) - samples).astype(float)
    d = k * (samples / population).astype(float)
    ratio = d / c
    log_ratio = np.log1p(ratio)
    last = np.where(c > 0, c * (ratio - log_ratio) - log_ratio / 2, d - np.log(math.tau * d) / 2)
    remainders = (
        _remainder((population - errors).astype(float)) - _remainder(np.array([float(population)]))
    ) + (_remainder((population - samples).astype(float)) - _remainder(c))
    excess = k * _excess(samples, population) + m * _excess(errors, population)
    logs: Floats = remainders - (excess + last) - d
    logs[c < 0] = -np.inf
    logs[(k == 0) | (m == 0)] = 0.0
    return logs


def _excess(part: NDArray[Any], whole: int) -> Floats:
    """x(−part/whole). Near the whole, 1 − share is taken from the exact difference."""
    share = (part / whole).astype(float)
    rest = ((whole - part) / whole).astype(float)
    excess: Floats = -share - np.where(share < 0.5, np.log1p(-share), np.log(rest))
    return excess


def _remainder(n: Floats) -> Floats:
    """log n! − (n log n − n + ½ log 2πn)."""
    inverse = 1 / n
    square = inverse * inverse
    series: Floats = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    small = n < SERIES_FROM
    series[small] = _REMAINDERS[np.maximum(n[small], 0).astype(int)]
    return series
