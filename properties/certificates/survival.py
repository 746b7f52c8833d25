"""Survival under uniform samples (section 5)."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from exactcert.properties.declaration import exhaustive
from exactcert.spec.certificates import survival as spec


def _small_urns() -> Iterator[tuple[int, int, int]]:
    return ((n, k, m) for n in range(1, 9) for k in range(1, n + 1) for m in range(n + 1))


@exhaustive(
    "survival-formula",
    "Section 5",
    _small_urns,
    broken={
        "samples are drawn with replacement": {"survival": lambda n, k, m: Fraction(n - k, n) ** m}
    },
)
def the_formula_counts_the_samples_that_miss(
    urn: tuple[int, int, int], survival: Callable[..., Fraction] = spec.survival_probability
) -> None:
    """p(m) is the share of samples that miss every error, and is symmetric in errors and samples
    (populations to 8)."""
    population, errors, samples = urn
    caught = spec.catch_probability(
        [frozenset(range(errors))], frozenset(range(population)), samples
    )
    assert survival(population, errors, samples) == 1 - caught
    assert survival(population, errors, samples) == survival(population, samples, errors)
