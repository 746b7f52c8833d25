"""`certify` and `verify` from end to end, against brute force by the spec."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from exactcert.certificates import proofs
from exactcert.certificates.certification import certify
from exactcert.certificates.verification import verify
from exactcert.impl.certificates import search
from exactcert.impl.certificates.lower_bounds import prove_lower_bound
from exactcert.impl.certificates.reductions import greedy_packing
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates import error_sets, lower_bounds, questions
from exactcert.spec.certificates.definitions import fewest

WIDTH = 6


@dataclass(frozen=True)
class Results:
    """Each hypothesis's errors, and how many are tolerated."""

    sets: list[frozenset[int]]
    mistakes: int

    def as_array(self) -> NDArray[np.bool_]:
        """What a user would pass."""
        return np.array([[x in errors for x in range(WIDTH)] for errors in self.sets])

    def minimum(self) -> int:
        """The size of a smallest certificate, by trying every sample."""
        return fewest(range(WIDTH), self.is_certified_by)

    def is_certified_by(self, examples: tuple[Any, ...]) -> bool:
        """Whether no hypothesis slips past the examples."""
        return error_sets.certifies(frozenset(examples), self.sets, self.mistakes)


@st.composite
def results(draw: st.DrawFn) -> Results:
    """All pairs of some points, of which more than two have no witness, and a few other sets."""
    clique = combinations(range(draw(st.integers(2, WIDTH - 1))), 2)
    others = draw(st.lists(st.frozensets(st.integers(0, WIDTH - 1)), max_size=3))
    return Results([*map(frozenset, clique), *others], mistakes=draw(st.integers(0, 1)))


@sampled(
    "certify",
    "Section 3",
    results(),
    broken={
        "overlapping sets count as disjoint": {"pack": list},
        "the proof is for one example less": {
            "prove": lambda problem, bound, *rest: prove_lower_bound(problem, bound - 1, *rest)
        },
    },
    effort=0.25,
)
def a_saved_certificate_is_minimum_and_proves_it(
    case: Results,
    pack: Callable[..., list[int]] = greedy_packing,
    prove: Callable[..., object] = prove_lower_bound,
) -> None:
    """`certify` gives a smallest certificate, and saves a witness or a proof that `verify` accepts."""
    with (
        TemporaryDirectory() as folder,
        patch.object(search, "greedy_packing", pack),
        patch.object(proofs, "prove_lower_bound", prove),
    ):
        path = Path(folder, "certificate.json")
        found = certify(case.as_array(), mistakes=case.mistakes, output=path)
        verdict = verify(path, case.as_array())
        saved = json.loads(path.read_bytes())
    assert case.is_certified_by(tuple(found.examples))
    assert found.size == found.lower_bound == case.minimum()
    assert saved["witness"] is not None or saved["proof"] is not None
    assert verdict and verdict.minimum_checked and not verdict.trusts


@sampled(
    "verify",
    "Section 3",
    results(),
    broken={
        "nobody slips past": {"is_caught": lambda *_: True},
        "any packing will do": {"outweighs": lambda *_: True},
        "no smaller sample is tried": {"has_certificate_within": lambda *_: False},
    },
    effort=0.15,
)
def an_edited_certificate_is_valid_only_if_true(
    case: Results,
    is_caught: Callable[..., bool] = questions.is_caught,
    outweighs: Callable[..., bool] = lower_bounds.outweighs,
    has_certificate_within: Callable[..., bool] = error_sets.has_certificate_within,
) -> None:
    """`verify` rejects too few examples, and a bound above the minimum with or without its proof."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "certificate.json")
        found = certify(case.as_array(), mistakes=case.mistakes, output=path)
        saved = json.loads(path.read_bytes())

        def is_valid(examples: list[Any], bound: int, proof: object) -> bool:
            is_optimal = bound == len(examples)
            figures = {"size": len(examples), "lower_bound": bound, "optimal": is_optimal}
            method = "solver" if is_optimal else "stopped early"
            evidence = {"examples": examples, "witness": None, "proof": proof, "method": method}
            path.write_text(json.dumps(saved | figures | evidence))
            with (
                patch.object(questions, "is_caught", is_caught),
                patch.object(lower_bounds, "outweighs", outweighs),
                patch.object(error_sets, "has_certificate_within", has_certificate_within),
            ):
                return verify(path, case.as_array()).valid

        everything = list(range(WIDTH))
        assert is_valid(everything, found.size, saved["proof"])
        assert not is_valid(found.examples[1:], 0, None)
        if found.size < WIDTH:
            assert not is_valid(everything, found.size + 1, saved["proof"])
            assert not is_valid(everything, found.size + 1, None)
