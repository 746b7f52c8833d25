"""The survival formula, for every population (section 5)."""

import operator
from typing import Any
from unittest.mock import patch

import sympy

from exactcert.proofs.engine.declaration import proved
from exactcert.proofs.engine.edits import Edit
from exactcert.proofs.engine.paths import Path
from exactcert.spec.certificates import survival
from exactcert.spec.certificates.survival import survival_probability

SYMPY = "SymPy's simplification of binomial coefficients"

N, K, M = sympy.symbols("N k m", integer=True, nonnegative=True)


def _probability(errors: Any, samples: Any) -> Any:
    """The spec's formula, as an expression of SymPy's."""
    with patch.multiple(survival, comb=sympy.binomial, Fraction=operator.truediv):
        return survival_probability(N, errors, samples)


def _factor(path: Path, errors: Any, samples: Any) -> tuple[Any, list[Any]]:
    """p(errors, samples) / p(k, m) for Z3, with its N, k and m. No p(k, m) here is 0."""
    ratio = sympy.combsimp(_probability(errors, samples) / _probability(K, M))
    assert ratio.is_rational_function(N, K, M)
    n, k, m = path.reals("N k m")
    path.assume(k >= 0, m >= 0, k + m < n)
    return sympy.lambdify((N, K, M), ratio, "math")(n, k, m), [n, k, m]


@proved(
    "survival-is-a-product",
    "Section 5",
    about=[survival_probability],
    broken={
        "errors are added": Edit(survival_probability, "population - errors", "population + errors")
    },
    trusts=[SYMPY],
)
def the_formula_is_a_product(path: Path) -> None:
    """For any population N with k errors, p(0) = 1. While k + m < N, p(m + 1) is p(m) times the
    chance (N − k − m)/(N − m) that the next draw misses too."""
    assert _probability(K, 0) == 1
    factor, [n, k, m] = _factor(path, K, M + 1)
    assert factor == (n - k - m) / (n - m)


@proved(
    "survival-is-monotone",
    "Section 5",
    about=[survival_probability],
    broken={
        "errors are added": Edit(survival_probability, "population - errors", "population + errors")
    },
    trusts=[SYMPY],
)
def more_samples_or_errors_never_help(path: Path) -> None:
    """For any population N with k errors and m samples, where k + m < N, one more sample or one more
    error multiplies the chance of survival by a factor in (0, 1]."""
    factor, _ = _factor(path, *path.choice([(K, M + 1), (K + 1, M)]))
    assert 0 < factor <= 1
