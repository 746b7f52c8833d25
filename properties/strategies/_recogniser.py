"""Addition recognisers."""

import numpy as np
from hypothesis import strategies as st

from exactcert.spec.types.recogniser import Recogniser, weight_shapes


@st.composite
def recognisers(draw: st.DrawFn, max_bits: int = 2) -> Recogniser:
    """Untrained addition recognisers, narrow enough for the spec to run."""
    bits = draw(st.integers(1, max_bits))
    generator = np.random.default_rng(draw(st.integers(0, 999)))
    shapes = weight_shapes(bits, layers=draw(st.integers(1, 2)), width=4, hidden=6)
    return Recogniser(
        bits,
        {name: generator.normal(size=shape).astype(np.float32) for name, shape in shapes.items()},
    )
