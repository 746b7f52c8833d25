"""Triggers and truth tables."""

from hypothesis import strategies as st

from exactcert.spec.certificates.blocks import cube
from exactcert.spec.types.functions import Trigger, TruthTable


def triggers(n: int) -> st.SearchStrategy[Trigger]:
    """Triggers on n inputs with t ≥ 1, and often t = n."""
    bits = st.sampled_from([0, 1])
    slots = st.sampled_from([None, 0, 1])
    some = st.tuples(bits, *[slots] * (n - 1)).flatmap(st.permutations).map(tuple)
    return some | st.tuples(*[bits] * n)


def truth_tables(n: int) -> st.SearchStrategy[TruthTable]:
    """Any function of n bits."""
    return st.fixed_dictionaries(dict.fromkeys(cube(n), st.integers(0, 1)))


def triggered_tables(max_inputs: int = 3) -> st.SearchStrategy[tuple[TruthTable, Trigger]]:
    """A function, and a trigger on its inputs."""
    return st.integers(1, max_inputs).flatmap(lambda n: st.tuples(truth_tables(n), triggers(n)))
