"""Populations with their errors and samples."""

from hypothesis import strategies as st


@st.composite
def urns(draw: st.DrawFn) -> tuple[int, int, int]:
    """(population, errors, samples), with populations to 2^200 and one of the others small."""
    bits = draw(st.integers(1, 200))
    population = draw(st.integers(2 ** (bits - 1), 2**bits))
    few = draw(st.integers(0, min(population, 150)))
    # Near the top the probability underflows, and past it the sample cannot miss.
    near_the_top = st.integers(max(0, population - few - 3), population)
    shares = st.integers(0, 1000).map(lambda thousandths: population * thousandths // 1000)
    many = draw(st.integers(0, population) | shares | near_the_top)
    return draw(st.sampled_from([(population, few, many), (population, many, few)]))
