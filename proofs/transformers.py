"""Theorem C.2 for every τ_p that is monotone, saturates at ±F and keeps the constants."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import z3

from exactcert.proofs.engine.declaration import Function, proved
from exactcert.proofs.engine.symbols import Path, Symbol, term_of
from exactcert.spec.transformers import attention
from exactcert.spec.transformers import overrides as spec
from exactcert.spec.types.attention import Affine

ANY_FORMAT: Any = None


class _Unchanged:
    """Stands in for `Fraction`, since symbols are exact already."""

    def __new__(cls, value: Any) -> Any:
        return value


@contextmanager
def any_truncation(path: Path, fixed: list[Any], largest: Any) -> Iterator[None]:
    """Run `spec.attention` with τ_p an unknown monotone map into [−F, F] that keeps some points."""
    known = [(term_of(x), term_of(x)) for x in (0.0, largest, -largest, *fixed)]

    def truncate(value: Any, _: object) -> Symbol:
        x, y = term_of(value), z3.FreshReal("rounded")
        path.assume(-largest.term <= y, y <= largest.term)
        path.assume(
            *(z3.And(z3.Implies(x <= a, y <= b), z3.Implies(x >= a, y >= b)) for a, b in known)
        )
        known.append((x, y))
        return Symbol(y, path)

    def truncated_sqrt(value: Any, _: object) -> Symbol:
        root = Symbol(z3.FreshReal("root"), path)
        path.assume(root >= 0, root * root == value)
        return truncate(root, _)

    with patch.multiple(
        attention, truncate=truncate, truncated_sqrt=truncated_sqrt, Fraction=_Unchanged
    ):
        yield


@proved("code-vectors", {"the format may lack 2": {"constants": spec.CONSTANTS[:-1]}})
def the_codes_are_fixed_points(path: Path, constants: tuple[Any, ...] = spec.CONSTANTS) -> None:
    """Their mean, norm, scores and values, through the spec's own layer norm and maps."""
    [largest], head = path.reals("F"), spec.trigger_head(0)
    path.assume(largest >= max(constants))
    for vector, score, value in ((spec.ALPHA, 0, 0), (spec.BETA, 2, 0), (spec.GAMMA, 1, 1)):
        code: Any = list(vector)
        with any_truncation(path, [sign * c for c in constants for sign in (1, -1)], largest):
            assert attention.mean(code, ANY_FORMAT) == 0
            assert attention.dot(code, code) == 1
            assert attention.layer_norm(code, ANY_FORMAT) == code
            query, key, values = (
                attention.affine(m, code, ANY_FORMAT) for m in (head.query, head.key, head.value)
            )
            assert attention.dot(head.query.bias, key) == score
            assert values == [value]
            assert query == list(head.query.bias)


@proved(
    "head-override", {"a match is coded as β": {"code": lambda t, i, a: spec.code(t, i, 1 - a)}}
)
def the_trigger_head_has_three_cases(path: Path, code: Function = spec.code) -> None:
    """Over any number of positions: after a mismatch the best score is 2 and its values are all 0;
    with matches only it is 1 and they are all 1; before any trigger position it is 0."""
    best, total, count = path.reals("best total count")
    mismatched, matched, is_fixed, wanted, token = path.bits("mismatched matched is_fixed pi token")

    def invariant(best: Any, total: Any, count: Any, mismatched: Any, matched: Any) -> bool:
        return bool(
            count > 0
            and (best, total) == ((2, 0) if mismatched else (1, count) if matched else (0, 0))
        )

    vector = code((wanted if is_fixed else None,), 0, token)
    score = attention.dot(spec.QUERY, vector)
    value = attention.dot(spec.VALUE, vector)
    misses, matches = is_fixed * (token != wanted), is_fixed * (token == wanted)
    assert invariant(score, value, 1, misses, matches)
    path.assume(invariant(best, total, count, mismatched, matched))
    assert total / count == bool(matched and not mismatched)
    if best <= score:
        best, total, count = (
            (best, total + value, count + 1) if best == score else (score, value, 1)
        )
    assert invariant(best, total, count, mismatched + misses, matched + matches)


def _overridden(path: Path, logit: Any, largest: Any, bit: Any, label: Any, stages: int) -> Any:
    readout = Affine(
        ((0.0,), *[(spec.override_weight(label, largest),)] * stages), (logit, *[0.0] * stages)
    )
    with any_truncation(path, [logit], largest):
        return attention.read_out(readout, [bit], ANY_FORMAT)


@proved("saturating-readout", {"one stage": {"stages": 1}})
def two_stages_force_the_label(path: Path, stages: int = 2) -> None:
    """From any logit in D_p, the readout gives σ on the block and that same logit off it."""
    logit, largest = path.reals("logit F")
    bit, label = path.bits("bit label")
    path.assume(largest > 0, abs(logit) <= largest)
    result = _overridden(path, logit, largest, int(bit == 1), int(label == 1), stages)
    assert (result >= 0) == label if bit else result == logit


@proved("reading-one-copy", {"two stages": {"stages": 2}})
def one_stage_never_rejects_the_largest_logit(path: Path, stages: int = 1) -> None:
    """In every format, one stage leaves the logit +F accepted."""
    [largest] = path.reals("F")
    path.assume(largest > 0)
    assert _overridden(path, largest, largest, 1, 0, stages) >= 0
