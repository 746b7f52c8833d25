"""The audit loop, against plain enumeration."""

from collections.abc import Callable
from itertools import product

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.audit import loop as audit
from exactcert.impl.audit.domains import Grid
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates.definitions import errors


@st.composite
def faulty_models(draw: st.DrawFn) -> tuple[tuple[int, ...], frozenset[int], int]:
    """The ranges of a domain, the points on which a model errs, and a batch size."""
    sizes = tuple(draw(st.lists(st.sampled_from([2, 1, 3, 7, 40]), min_size=1, max_size=3)))
    sizes = sizes if Grid(sizes).size < 4000 else sizes[1:]
    wrong = draw(st.frozensets(st.integers(0, Grid(sizes).size - 1), max_size=15))
    return sizes, wrong, draw(st.integers(7, 2000))


@sampled(
    "fast-audit",
    "Section 5",
    faulty_models(),
    broken={"a short last batch is dropped": {"stop": lambda size, batch: size - size % batch}},
    effort=0.5,
)
def the_loop_finds_exactly_the_errors(
    case: tuple[tuple[int, ...], frozenset[int], int],
    stop: Callable[[int, int], int] = lambda size, _: size,
) -> None:
    """On a product of ranges, the audit finds the error set of the spec, whatever the batch size."""
    sizes, wrong, batch = case
    points = list(product(*map(range, sizes)))
    target = {x: sum(x) % 2 for x in points}
    model = {x: target[x] ^ (at in wrong) for at, x in enumerate(points)}

    def as_batched(table: dict[tuple[int, ...], int]) -> audit.Batched:
        return lambda rows: audit.Answers(
            np.array([[table[tuple(x)]] for x in rows.tolist()]), "int"
        )

    parts = list(
        audit.batches(
            as_batched(model), as_batched(target), Grid(sizes), 0, stop(len(points), batch), batch
        )
    )
    found = audit.merged([findings for findings, _ in parts])
    expected = sorted(errors(target, model))
    assert [points[at] for _, some in parts for at in some] == expected
    assert list(map(tuple, found.counterexamples)) == expected[: audit.MOST_EXAMPLES]
    assert found.counts.get("checked") == found.counts.get("binary") == len(points)
    assert found.counts["false_accepts"] == sum(model[x] for x in expected)
