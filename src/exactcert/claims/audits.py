"""`audit` from end to end, against the error set that the spec finds by brute force."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from exactcert.audits import running
from exactcert.audits.evaluation import evaluate
from exactcert.audits.plan import audit
from exactcert.audits.result import verdict_of
from exactcert.domains.grid import ranges
from exactcert.impl.audit.decisions import Tolerance
from exactcert.impl.audit.sides import Side
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates.definitions import errors

Form = Literal["threshold", "argmax", "labels", "tolerance"]
Rows = NDArray[np.int64]

OPTIONS: dict[Form, dict[str, Any]] = {
    "threshold": {"threshold": 0},
    "argmax": {"argmax": True},
    "labels": {},
    "tolerance": {"atol": 0.25},
}
CLOSE_MARGIN = 2.0**-40
"""A score so near the threshold is turned by a drift that is far below any rounding noise."""


@dataclass(frozen=True)
class BlackBox:
    """A model of two numbers that errs on some points, and gives its labels in one of four forms."""

    sizes: tuple[int, int]
    wrong: frozenset[tuple[int, ...]]
    form: Form
    batch_size: int | None

    def points(self) -> list[tuple[int, ...]]:
        """The whole domain."""
        return list(product(*map(range, self.sizes)))

    def label(self, x: tuple[int, ...]) -> int:
        """What it means to answer."""
        return (sum(x) + (x in self.wrong)) % 2

    def labels(self, rows: Rows) -> Rows:
        """The same for a batch."""
        return np.array([self.label(tuple(row)) for row in rows.tolist()])

    def __call__(self, rows: Rows) -> NDArray[Any]:
        """Its labels, as scores if its form calls for them."""
        labels = self.labels(rows)
        if self.form == "argmax":
            return np.eye(3)[labels]
        if self.form == "threshold":
            return labels - 0.5
        return labels + 0.125 if self.form == "tolerance" else labels

    def errors(self) -> list[list[int]]:
        """By the spec, in order."""
        target = {x: sum(x) % 2 for x in self.points()}
        model = {x: self.label(x) for x in self.points()}
        return sorted(map(list, errors(target, model)))


def _parity(rows: Rows) -> Rows:
    return np.asarray(rows.sum(axis=1) % 2)


@st.composite
def black_boxes(draw: st.DrawFn) -> BlackBox:
    """Exact and faulty models, on domains that are run singly and that are run in batches."""
    sizes = draw(st.sampled_from([(11, 5), (3, 4), (7, 9)]))
    points = st.tuples(*(st.integers(0, size - 1) for size in sizes))
    return BlackBox(
        sizes=sizes,
        wrong=draw(st.frozensets(points, max_size=12)),
        form=draw(st.sampled_from(get_args(Form))),
        batch_size=draw(st.sampled_from([None, 7, 1])),
    )


@sampled(
    "audit",
    "Section 3",
    black_boxes(),
    broken={
        "a sample counts as the whole domain": {
            "verdict": lambda found_an_error, _: verdict_of(found_an_error, is_whole=True)
        },
        "every number is within the tolerance": {"excess": lambda _, given, wanted: 0.0 * given},
    },
    effort=0.3,
)
def an_audit_finds_exactly_the_errors(
    box: BlackBox,
    verdict: Callable[..., str] = verdict_of,
    excess: Callable[..., Any] = Tolerance.excess,
) -> None:
    """`audit` counts, shows and saves the errors of the spec, the same again when it resumes, and is
    true only if there are none. A sample is never exact."""
    expected = box.errors()
    options = {"domain": ranges(*box.sizes), "batch_size": box.batch_size, **OPTIONS[box.form]}
    with (
        TemporaryDirectory() as folder,
        patch.object(running, "verdict_of", verdict),
        patch.object(Tolerance, "excess", excess),
    ):
        errors_file = Path(folder, "errors.npy")
        kept: dict[str, Any] = {"output": Path(folder, "audit"), "save_errors": errors_file}
        found = audit(box, _parity, **options, **kept)
        saved = np.load(errors_file).tolist()
        resumed = audit(box, _parity, **options, **kept, resume=True)
        drawn = audit(box, _parity, **options, samples=40)
    assert bool(found) == (not expected)
    assert saved == expected
    assert (found.reused, resumed.reused) == (0, len(box.points()))
    for result in (found, resumed):
        assert (result.errors, result.checked) == (len(expected), len(box.points()))
        assert result.counterexamples == expected[:10]
        assert [m.expected for m in result.mismatches] == [sum(x) % 2 for x in expected[:10]]
    assert not drawn and drawn.errors is None
    assert all(example in expected for example in drawn.counterexamples)


@sampled(
    "labels-alone",
    "Section 3",
    st.tuples(black_boxes(), st.booleans()),
    broken={"no input is run again alone": {"rerun": lambda *_: False}},
    effort=0.2,
)
def a_batch_hides_no_error(
    case: tuple[BlackBox, bool], rerun: Callable[..., bool] = Side._rerun
) -> None:
    """A model that is right in every batch is still judged by what it gives for each input alone,
    whether a batch moves all its scores or only turns its close calls."""
    box, only_close_calls = case

    def model(rows: Rows) -> NDArray[Any]:
        is_alone = len(rows) == 1
        labels = box.labels(rows)
        signs = 2 * (labels if is_alone else _parity(rows)) - 1.0
        if only_close_calls:
            return np.where(labels == _parity(rows), signs, signs * CLOSE_MARGIN)
        return signs if is_alone else signs * 2

    with patch.object(Side, "_rerun", rerun):
        found = audit(model, _parity, domain=ranges(*box.sizes), threshold=0)
        labels = evaluate(model, np.array(box.points()), threshold=0).outputs
    assert found.errors == len(box.errors())
    assert list(map(int, labels)) == list(map(box.label, box.points()))
