"""Audit a recogniser with one encoder pass for each pair of operands, rather than for each input.

The verifier accepts only the predicted sum. A pair predicted wrongly therefore makes two errors,
the true sum and the predicted one, and a pair predicted rightly makes none.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.audit.domains import Grid, HeldOut, Rows
from exactcert.impl.audit.loop import MOST_EXAMPLES, Answers, Findings, Row
from exactcert.impl.recogniser.adder import NEAR_ZERO, Adder, bits_of, sums_of, true_sums
from exactcert.impl.runtime.arrays import Indices

BATCHES_AT_ONCE = 256


def verdicts(adder: Adder, rows: Rows) -> Answers:
    """The recogniser on any inputs (a, b, z), as a batched function."""
    n = adder.n
    pairs, pair_of = np.unique(
        rows[:, : 2 * n] @ (1 << np.arange(2 * n)[::-1]), return_inverse=True
    )
    logits, proposed = adder.logits(pairs)[pair_of], rows[:, 2 * n :]
    accepted = ((logits >= 0) == proposed).all(axis=1, keepdims=True)
    margins = _margins(logits, proposed)
    return Answers(accepted, "float32", str(adder.backend.device), margins)


def points_a_pair(domain: Grid | HeldOut) -> int:
    return len(domain.flips) if isinstance(domain, HeldOut) else 2 << domain.width // 3


def batches(
    adder: Adder, domain: Grid | HeldOut, subsets: dict[str, HeldOut], start: int, stop: int
) -> Iterator[tuple[Findings, Indices]]:
    """As `audit.batches` against true addition. Errors in each of the subsets are counted too."""
    each, step = points_a_pair(domain), BATCHES_AT_ONCE * adder.batch
    for first in range(start // each, stop // each, step):
        places = np.arange(first, min(first + step, stop // each))
        pairs, logits = adder.suspects(
            domain.pairs[places] if isinstance(domain, HeldOut) else places
        )
        true = true_sums(pairs, adder.n)
        flips = true ^ sums_of(logits)
        rejected, accepted = _errors(domain, pairs[flips > 0], flips[flips > 0], adder.n)
        wrong = np.sort(np.concatenate([rejected, accepted]))
        checked = len(places) * each
        counts = {
            "checked": checked,
            "binary": checked,
            "errors": len(wrong),
            "false_accepts": len(accepted),
        }
        for name, subset in subsets.items():
            inside = (flips > 0) & np.isin(pairs, subset.pairs, kind="table")
            counts[name] = sum(map(len, _errors(subset, pairs[inside], flips[inside], adder.n)))
        least = _least_margin(adder, domain, pairs, logits)
        examples = domain.at(wrong[:MOST_EXAMPLES]).tolist()
        yield Findings(counts, examples, [], least, "float32", str(adder.backend.device)), wrong


def _least_margin(
    adder: Adder, domain: Grid | HeldOut, pairs: Indices, logits: NDArray[np.float64]
) -> tuple[float, Row]:
    def margins(pairs: Indices, logits: NDArray[np.float64]) -> tuple[NDArray[np.float64], Indices]:
        # In the whole domain, no sum of a pair has a smaller margin than the predicted one.
        sums = sums_of(logits)[:, None]
        if isinstance(domain, HeldOut):
            sums = true_sums(pairs, adder.n)[:, None] ^ domain.flips
        return _margins(logits[:, None, :], bits_of(sums, adder.n + 1)), sums

    rough = margins(pairs, logits)[0].min(axis=1)
    pairs = pairs[rough <= rough.min() + NEAR_ZERO]
    precise, sums = margins(pairs, adder.precise_logits(pairs))
    pair, candidate = np.unravel_index(precise.argmin(), precise.shape)
    point = pairs[pair] << adder.n + 1 | sums[pair, candidate]
    return float(precise.min()), Grid((2,) * domain.width).at(np.array([point]))[0].tolist()


def _margins(logits: NDArray[np.float64], proposed: Rows) -> NDArray[np.float64]:
    """The size of the verifier's logit: that of the bit which agrees least."""
    return np.asarray(np.abs(np.where(proposed, logits, -logits).min(axis=-1)))


def _errors(
    domain: Grid | HeldOut, pairs: Indices, flips: Indices, n: int
) -> tuple[Indices, Indices]:
    """The false rejects and the false accepts that the wrongly predicted pairs make in the domain."""
    if isinstance(domain, Grid):
        true = pairs << n + 1 | true_sums(pairs, n)
        return true, true ^ flips
    true = np.searchsorted(domain.pairs, pairs) * len(domain.flips)
    return true, (true + np.searchsorted(domain.flips, flips))[np.isin(flips, domain.flips)]
