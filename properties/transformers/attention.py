"""The function that a Transformer computes, and how many such functions there are."""

from collections.abc import Callable
from itertools import product

import numpy as np

from exactcert.impl.runtime.backends import NUMPY
from exactcert.impl.transformers.attention import Forward
from exactcert.properties.declaration import exhaustive
from exactcert.properties.strategies import token_rows
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.classes.enumeration import as_table
from exactcert.spec.classes.halving import halve, halving_bound
from exactcert.spec.transformers import attention as spec
from exactcert.spec.transformers.precision import values
from exactcert.spec.types.attention import Affine, Transformer
from exactcert.spec.types.functions import Trigger, TruthTable
from exactcert.spec.types.precision import FloatFormat


def labels(model: Transformer) -> list[int]:
    """By the fast pass, on every input."""
    return list(map(int, Forward(model, NUMPY).logits(np.array(token_rows(model))) >= 0))


def table_of(model: Transformer, near: Trigger) -> TruthTable:
    """The fast pass on every input. The spec is slow, so it confirms two: one in the trigger's
    block, and one that misses the block by a single token."""
    table = dict(zip(token_rows(model), labels(model), strict=True))
    inside = [0 if token is None else token for token in near]
    last_fixed = max(place for place, token in enumerate(near) if token is not None)
    outside = inside.copy()
    outside[last_fixed] = (inside[last_fixed] + 1) % model.alphabet
    for tokens in (inside, outside):
        assert spec.classify(model, tokens) == table[tuple(tokens)]
    return table


@exhaustive(
    "attention-count",
    "Proposition C.2",
    lambda: (1, 2),
    broken={
        "the embedding is not counted": {"slots": lambda model: len(model.readout.weight[0]) + 1}
    },
)
def few_parameters_give_few_functions(
    n: int, slots: Callable[[Transformer], int] = spec.parameter_count
) -> None:
    """P slots of D_p give at most |D_p|^P functions, so halving certifies one with P·log₂|D_p|
    examples (every model with no layer, in a format of three values, n ≤ 2)."""
    fmt = FloatFormat(1, 1)
    models = []
    for weight, bias, *entries in product(map(float, values(fmt)), repeat=2 * n + 2):
        vectors = tuple((entry,) for entry in entries)
        embedding = vectors[:n], vectors[n:]
        models.append(Transformer(fmt, embedding, layers=(), readout=Affine(((weight,),), (bias,))))
    members = {tuple(labels(model)) for model in models}
    assert len(models) == len(values(fmt)) ** slots(models[0])
    _, sample = halve(list(map(as_table, members)), cube(n), (0, 1))
    assert len(sample) <= halving_bound(len(members)) <= halving_bound(len(models))
