"""The recogniser of appendix D.2 on arrays, its data and its audit, against the plain one."""

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from exactcert.impl.audit.digests import labels_digest
from exactcert.impl.audit.grids import Grid
from exactcert.impl.recogniser import adder as impl
from exactcert.impl.recogniser import pairs
from exactcert.impl.recogniser.held_out import HeldOut
from exactcert.impl.runtime.backends import NUMPY, Backend, to_numpy
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.strategies import recognisers
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.recogniser import encoder as spec
from exactcert.spec.recogniser.addition import is_sum, number
from exactcert.spec.types.recogniser import Recogniser


def _for_the_spec(model: Recogniser) -> Recogniser:
    return Recogniser(model.bits, {name: array.tolist() for name, array in model.weights.items()})


@sampled(
    "fast-recogniser",
    "Appendix D.2.2",
    recognisers(),
    broken={"the operands are swapped": {"encode": lambda w, bits: impl.encode(w, bits[:, ::-1])}},
    effort=0.3,
)
def the_array_encoder_is_the_plain_one(
    model: Recogniser, encode: Callable[..., Any] = impl.encode, backend: Backend = NUMPY
) -> None:
    """The encoder on arrays, with its short cuts, predicts what the plain one does, to 1e-9 in float64."""
    n, rows = model.bits, cube(2 * model.bits)[1::3]
    with backend.full_precision(float64=True):
        weights = {
            name: backend.array(array.astype(float)) for name, array in model.weights.items()
        }
        found = to_numpy(encode(weights, backend.array(np.array(rows) == 1)))
    expected = [spec.encode(_for_the_spec(model), x[:n], x[n:]) for x in rows]
    assert np.allclose(found, expected, rtol=1e-9, atol=1e-9)


def _true_sums_only(*given: Any) -> Any:
    return ((findings, wrong[::2]) for findings, wrong in pairs.batches(*given))


@sampled(
    "one-pass-a-pair",
    "Appendix D.2.5",
    recognisers(),
    broken={"a wrong pair is one error": {"by_pairs": _true_sums_only}},
    effort=0.2,
)
def one_pass_settles_every_proposed_sum(
    model: Recogniser, by_pairs: Callable[..., Any] = pairs.batches, backend: Backend = NUMPY
) -> None:
    """One encoder pass for each pair of operands finds the errors and the least margin that trying
    every (a, b, z) finds, on the whole domain, the held-out set and Q_tgt."""
    n, adder = model.bits, impl.Adder(model, backend)
    columns = {x: spec.encode(_for_the_spec(model), x[:n], x[n:]) for x in cube(2 * n)}
    subsets = {"held-out": HeldOut(n), "targeted": HeldOut(n, targeted=True)}
    domains: dict[str, Grid | HeldOut] = {"whole": Grid((2,) * (3 * n + 1)), **subsets}
    counts: dict[str, int] = {}
    for name, domain in domains.items():
        rows = domain.rows_at(np.arange(domain.size))
        inputs = list(map(tuple, rows.tolist()))
        verdicts = [spec.accepts(columns[x[: 2 * n]], x[2 * n :]) for x in inputs]
        expected = [at for at, x in enumerate(inputs) if verdicts[at] != is_sum(x)]
        [(findings, wrong)] = by_pairs(adder, domain, {} if counts else subsets, 0, domain.size)
        counts = counts or findings.counts
        assert wrong.tolist() == expected
        assert findings.counts["false_accepts"] == sum(verdicts[at] for at in expected)
        assert counts.get(name, counts["errors"]) == len(expected)
        sums = np.array(list(map(is_sum, inputs)))
        assert findings.counts["digest"] == labels_digest(np.arange(domain.size), sums)
        answers = pairs.verdicts(adder, rows)
        assert answers.values.tolist() == verdicts
        assert answers.margins is not None
        margin, where = findings.least_margin
        assert np.allclose(
            [answers.margins.min(), answers.margins[inputs.index(tuple(map(int, where)))]],
            margin,
            atol=1e-3,
        )


class _TargetsTheLowest(HeldOut):
    @cached_property
    def flips(self) -> Any:
        return HeldOut(self.bits).flips[: 4 if self.targeted else None]


@exhaustive(
    "held-out-set",
    "Appendix D.2.1",
    lambda: range(2, 6),
    broken={"the lowest bits are targeted": {"test_set": _TargetsTheLowest}},
)
def the_split_and_its_hard_negatives(n: int, test_set: type[HeldOut] = HeldOut) -> None:
    """The pairs split three ways with a quarter held out. Each held-out pair gives its true sum and
    every one-bit flip, and Q_tgt keeps the three highest (n from 2 to 5)."""
    training, validation, held_out = impl.split_pairs(n)
    assert sorted([*training, *validation, *held_out]) == list(range(4**n))
    assert (4 * len(held_out), len(validation)) == (4**n, round(4**n / 20))
    for domain, flips in (
        (test_set(n), [0, *(2**k for k in range(n + 1))]),
        (test_set(n, True), [0, 2 ** (n - 2), 2 ** (n - 1), 2**n]),
    ):
        rows = map(tuple, domain.rows_at(np.arange(domain.size)).tolist())
        found = [
            (number(x[: 2 * n]), number(x[2 * n :]) ^ (number(x[:n]) + number(x[n : 2 * n])))
            for x in rows
        ]
        assert found == list(product(sorted(held_out), flips))
