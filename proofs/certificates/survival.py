"""The survival formula, for every population (section 5)."""

import operator
from typing import Any
from unittest.mock import patch

import sympy

from exactcert.proofs.engine.declaration import Function, proved
from exactcert.proofs.engine.symbols import Path
from exactcert.spec.certificates import survival as spec


def _miss(population: Any, errors: Any, drawn: Any) -> Any:
    """The chance that the next draw misses too."""
    return (population - errors - drawn) / (population - drawn)


@proved("survival-formula", {"draws are replaced": {"miss": lambda n, k, m: (n - k) / n}})
def the_formula_is_a_product(path: Path, miss: Function = _miss) -> None:
    """p(0) = 1, and p(m + 1) = p(m)·(N − k − m)/(N − m), by SymPy."""
    n, k, m = sympy.symbols("N k m", integer=True, nonnegative=True)
    with patch.multiple(spec, comb=sympy.binomial, Fraction=operator.truediv):
        first, this, following = (
            spec.survival_probability(n, k, samples) for samples in (0, m, m + 1)
        )
    assert first == 1
    assert sympy.simplify(sympy.combsimp(following / this) - miss(n, k, m)) == 0


@proved("survival-is-monotone", {"more errors help": {"sign": -1}}, "Section 5")
def more_samples_or_errors_never_help(path: Path, sign: int = 1) -> None:
    """Survival never rises with the samples or with the errors: each factor of its product form lies
    in [0, 1] and falls as the errors grow."""
    population, errors, more, drawn = path.reals("N k more m")
    path.assume(
        errors >= 0, more >= 0, drawn >= 0, drawn < population, errors + drawn <= population
    )
    assert 0 <= _miss(population, errors, drawn) <= 1
    assert _miss(population, errors + sign * more, drawn) <= _miss(population, errors, drawn)
