"""Audit a recogniser with one encoder pass for each pair of operands, rather than for each input.

The verifier accepts only the predicted sum. A pair predicted wrongly therefore makes two errors,
the true sum and the predicted one, and a pair predicted rightly makes none.
"""

from collections.abc import Iterator

import numpy as np

from exactcert.impl.audit.batches import Outputs
from exactcert.impl.audit.digests import labels_digest
from exactcert.impl.audit.grids import Grid, Rows
from exactcert.impl.audit.loop import Findings
from exactcert.impl.recogniser.adder import NEAR_ZERO, Adder, bits_of, sums_of, true_sums
from exactcert.impl.recogniser.held_out import HeldOut, whole_points
from exactcert.impl.runtime.arrays import Floats, Indices

BATCHES_AT_ONCE = 256

Sums = Grid | HeldOut
"""The whole domain of addition, or a test set. Either has the same number of inputs for each pair."""


def verdicts(adder: Adder, rows: Rows) -> Outputs:
    """The recogniser on any inputs (a, b, z)."""
    operands, proposed = np.split(rows, [2 * adder.n], axis=1)
    place_values = 1 << np.arange(2 * adder.n)[::-1]
    pairs, pair_of = np.unique(operands.astype(np.int64) @ place_values, return_inverse=True)
    logits = adder.logits(pairs)[pair_of]
    accepted = ((logits >= 0) == proposed).all(axis=1)
    return Outputs(accepted, "float32", str(adder.backend.device), _margins(logits, proposed))


def points_a_pair(domain: Sums) -> int:
    """How many sums the domain proposes for each pair of operands."""
    if isinstance(domain, HeldOut):
        return len(domain.flips)
    sum_bits = domain.width // 3 + 1
    return 1 << sum_bits


def batches(
    adder: Adder, domain: Sums, subsets: dict[str, HeldOut], start: int, stop: int
) -> Iterator[tuple[Findings, Indices]]:
    """As the audit loop against true addition. Errors in each of the subsets are counted too."""
    each = points_a_pair(domain)
    step = BATCHES_AT_ONCE * adder.batch
    for first in range(start // each, stop // each, step):
        places = np.arange(first, min(first + step, stop // each))
        pairs = domain.pairs[places] if isinstance(domain, HeldOut) else places
        suspects, logits = adder.suspects(pairs)
        flips = true_sums(suspects, adder.n) ^ sums_of(logits)
        missed, flips = suspects[flips > 0], flips[flips > 0]
        rejected, accepted = _errors(domain, missed, flips, adder.n)
        wrong = np.sort(np.concatenate([rejected, accepted]))
        counts = dict.fromkeys(["checked", "binary", "digested"], len(pairs) * each)
        counts["errors"] = len(wrong)
        counts["false_accepts"] = len(accepted)
        counts["digest"] = labels_digest(_true_points(domain, pairs, adder.n), np.ones_like(pairs))
        for name, subset in subsets.items():
            inside = np.isin(missed, subset.pairs, kind="table")
            counts[name] = sum(map(len, _errors(subset, missed[inside], flips[inside], adder.n)))
        least_margin = _least_margin(adder, domain, suspects, logits)
        yield Findings(counts, [], least_margin, "float32", str(adder.backend.device)), wrong


def _least_margin(adder: Adder, domain: Sums, pairs: Indices, logits: Floats) -> tuple[float, str]:
    def margins_and_sums(pairs: Indices, logits: Floats) -> tuple[Floats, Indices]:
        # In the whole domain, no sum of a pair has a smaller margin than the predicted one.
        sums = sums_of(logits)[:, None]
        if isinstance(domain, HeldOut):
            sums = true_sums(pairs, adder.n)[:, None] ^ domain.flips
        return _margins(logits[:, None, :], bits_of(sums, adder.n + 1)), sums

    rough = margins_and_sums(pairs, logits)[0].min(axis=1)
    pairs = pairs[rough <= rough.min() + NEAR_ZERO]
    precise, sums = margins_and_sums(pairs, adder.precise_logits(pairs))
    pair, candidate = np.unravel_index(precise.argmin(), precise.shape)
    point = int(whole_points(pairs[pair], sums[pair, candidate], adder.n))
    return float(precise.min()), f"{point:0{domain.width}b}"


def _margins(logits: Floats, proposed: Rows) -> Floats:
    """The size of the verifier's logit: that of the bit which agrees least."""
    agreement = np.where(proposed, logits, -logits)
    return np.asarray(np.abs(agreement.min(axis=-1)))


def _true_points(domain: Sums, pairs: Indices, n: int) -> Indices:
    """Where each pair stands in the domain with its true sum."""
    if isinstance(domain, HeldOut):
        return np.searchsorted(domain.pairs, pairs) * len(domain.flips)
    return whole_points(pairs, true_sums(pairs, n), n)


def _errors(domain: Sums, pairs: Indices, flips: Indices, n: int) -> tuple[Indices, Indices]:
    """The false rejects and the false accepts that the wrongly predicted pairs make in the domain."""
    rejected = _true_points(domain, pairs, n)
    if not isinstance(domain, HeldOut):
        return rejected, rejected ^ flips
    accepted = rejected + np.searchsorted(domain.flips, flips)
    return rejected, accepted[np.isin(flips, domain.flips)]
