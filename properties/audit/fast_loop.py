"""The audit loop and its decisions, against plain enumeration."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.audit import decisions
from exactcert.impl.audit.batches import Batch, Outputs
from exactcert.impl.audit.comparison import Comparison, Reading
from exactcert.impl.audit.digests import MODULUS, labels_digest
from exactcert.impl.audit.grids import Grid
from exactcert.impl.audit.loop import Example, Loop, merged
from exactcert.impl.audit.sides import Side
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates.definitions import errors

MOST_POINTS = 4000


@dataclass(frozen=True)
class FaultyModel:
    """The ranges of a domain, the points on which a model errs, and a batch size."""

    sizes: tuple[int, ...]
    wrong: frozenset[int]
    batch_size: int


@st.composite
def faulty_models(draw: st.DrawFn) -> FaultyModel:
    """Domains shorter and longer than a grid's period, cut into batches anywhere."""
    sizes = tuple(draw(st.lists(st.sampled_from([2, 1, 3, 7, 40]), min_size=1, max_size=3)))
    if Grid(sizes).size > MOST_POINTS:
        sizes = sizes[1:]
    wrong = draw(st.frozensets(st.integers(0, Grid(sizes).size - 1), max_size=15))
    return FaultyModel(sizes, wrong, draw(st.integers(7, 2000)))


class _Points(Grid):
    def batch(self, start: int, stop: int) -> Batch:
        return Batch(self.rows(start, stop))

    def examples(self, batch: Batch) -> list[Example]:
        return list(batch.inputs.tolist())


class _DropsAShortBatch(Loop):
    def batches(self, start: int, stop: int, size: int) -> Any:
        return super().batches(start, stop - stop % size, size)


def _side(table: dict[tuple[int, ...], int]) -> Side:
    def look_up(batch: Batch) -> Outputs:
        return Outputs(np.array([table[tuple(x)] for x in batch.inputs.tolist()]), "int64")

    return Side("a table", look_up)


@sampled(
    "fast-audit",
    "Section 5",
    faulty_models(),
    broken={"a short last batch is dropped": {"loop": _DropsAShortBatch}},
    effort=0.3,
)
def the_loop_finds_exactly_the_errors(case: FaultyModel, loop: type[Loop] = Loop) -> None:
    """On a product of ranges, the audit finds the error set of the spec and the same digest of the
    target's labels, whatever the batch size."""
    points = list(product(*map(range, case.sizes)))
    target = {x: sum(x) % 2 for x in points}
    model = {x: target[x] ^ (at in case.wrong) for at, x in enumerate(points)}
    comparison = Comparison(_side(model), _side(target), Reading())
    runner = loop(comparison, _Points(case.sizes), spot_checks=(0, 0), digests=True)
    parts = list(runner.batches(0, len(points), case.batch_size))
    counts = merged([findings for findings, _ in parts]).counts
    expected = sorted(errors(target, model))
    assert [points[at] for _, wrong in parts for at in wrong] == expected
    assert counts.get("checked") == counts.get("binary") == counts.get("digested") == len(points)
    assert counts["errors"] == len(expected)
    assert counts["false_accepts"] == sum(model[x] for x in expected)
    numbers = np.arange(len(points))
    assert counts["digest"] % MODULUS == labels_digest(numbers, np.array(list(target.values())))


_INTEGERS = st.integers(-2, 2) | st.integers(2**60 - 2, 2**60 + 2)
_FLOATS = st.sampled_from([0.0, 1.0, -0.5, 0.1, 2.0**60, 1e-30, 3.0])
_TABLES = st.sampled_from([_INTEGERS, _FLOATS]).flatmap(
    lambda entries: st.lists(st.tuples(entries, entries, entries), min_size=1, max_size=4)
)


def _through_float64(outputs: Outputs, *rest: Any) -> decisions.Answers:
    return decisions.decided(Outputs(outputs.values.astype(float), "float64"), *rest)


@sampled(
    "fast-decisions",
    "Section 3",
    st.tuples(_TABLES, st.sampled_from([0, 0.1, 0.5, -0.5, 2.0**60])),
    broken={"scores pass through float64": {"decided": _through_float64}},
)
def decisions_lose_no_digit(
    case: tuple[list[tuple[Any, ...]], float],
    decided: Callable[..., decisions.Answers] = decisions.decided,
) -> None:
    """A threshold and an argmax give the labels and margins that exact arithmetic gives, on integers
    past 2^53 too. A tie goes to the first class."""
    rows, threshold = case
    outputs, batch = Outputs(np.array(rows), "any"), Batch(rows)
    accepted = decided(outputs, decisions.Decision(threshold), "the model", batch)
    best = decided(outputs, decisions.Decision(argmax=True), "the model", batch)
    assert accepted.margins is not None and best.margins is not None
    for at, row in enumerate(rows):
        gaps = [Fraction(score) - Fraction(threshold) for score in row]
        *_, second, first = sorted(map(Fraction, row))
        assert accepted.labels[at].tolist() == [gap >= 0 for gap in gaps]
        assert best.labels[at] == row.index(max(row))
        resolution = float(max(map(abs, (*row, threshold)))) * 2.0**-50
        assert abs(accepted.margins[at] - float(min(map(abs, gaps)))) <= resolution
        assert abs(best.margins[at] - float(first - second)) <= resolution


_LABELS = st.sampled_from([0, 1, 2, -1, 2**63, 0.5, 2.0, "a", "b", ""])


@sampled(
    "labels-digest",
    "Section 3",
    st.lists(st.tuples(_LABELS, _LABELS), min_size=1, max_size=3),
    broken={
        "points are ignored": {"digest": lambda points, labels: labels_digest(0 * points, labels)}
    },
)
def the_digest_tells_targets_apart(
    labels: list[tuple[Any, Any]], digest: Callable[..., int] = labels_digest
) -> None:
    """Two targets have the same digest exactly when their labels are equal, in whatever type."""

    def digest_of(target: list[Any]) -> int:
        return sum(digest(np.array([at]), np.array([y])) for at, y in enumerate(target)) % MODULUS

    first = [one for one, _ in labels]
    for second in ([other for _, other in labels], first[::-1]):
        assert (digest_of(first) == digest_of(second)) == (first == second)
