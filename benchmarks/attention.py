"""Rounding and the hard-attention pass, against APyTypes and the spec."""

import numpy as np
from apytypes import APyFloatArray

import exactcert as ec
from benchmarks.timing import against_the_best, race
from exactcert.spec.transformers import attention

TOKENS, WIDTH, LAYERS, HEADS, BATCH = 16, 64, 2, 2, 256


def rows():
    fmt, generator = ec.parse_format("e4m3"), np.random.default_rng(0)
    values = generator.normal(size=10**7) * 20
    times, rounded = race(
        {
            "ours": lambda: ec.truncate(values, fmt),
            "APyTypes": lambda: APyFloatArray.from_array(values, 4, 3).to_numpy(),
            "APyTypes, kept in its own type,": lambda: APyFloatArray.from_array(values, 4, 3),
        },
        rounds=8,  # The first ones pay for fresh memory, which can take longer than the work.
    )
    assert np.array_equal(rounded["ours"], rounded["APyTypes"])
    ours = {"ours": times.pop("ours") / len(values)}
    for peer, time in times.items():
        yield against_the_best("τ_p, a value, on 10⁷ values", ours | {peer: time / len(values)}, 8)

    model = ec.random_transformer(TOKENS, fmt, layers=LAYERS, heads=HEADS, width=WIDTH)
    tokens = generator.integers(2, size=(BATCH, TOKENS))
    square = APyFloatArray.from_array(generator.normal(size=(128, 128)), 4, 3)
    times, found = race(
        {"ours": lambda: ec.trace(model, tokens), "APyTypes": lambda: square @ square}
    )
    spec_times, expected = race(
        {"the spec": lambda: attention.hidden_states(model, tokens[0].tolist())}, rounds=1
    )
    assert found["ours"].states[:, 0].tolist() == expected["the spec"]
    weights = sum(
        a.size
        for name, a in ec.arrays_of(model).items()
        if name.startswith("layers") and a.ndim == 2
    )
    multiply_adds = BATCH * TOKENS * (weights + LAYERS * HEADS * TOKENS * WIDTH)
    each = {"ours": times["ours"] / multiply_adds, "APyTypes": times["APyTypes"] / 128**3}
    yield against_the_best("Hard-attention pass in e4m3, a multiply-add", each, 50)
    yield against_the_best(
        "Hard-attention pass in e4m3, an input", {"ours": times["ours"] / BATCH, **spec_times}, 1000
    )
