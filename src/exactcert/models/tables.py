"""A model of a few bits as its truth table."""

import numpy as np

from exactcert.impl.audit.domains import Grid
from exactcert.impl.runtime.backends import NUMPY
from exactcert.models.batched import batched
from exactcert.models.black_boxes import Decision
from exactcert.models.loading import FunctionLike, load_function, shape_of


def truth_table_of(function: FunctionLike, inputs: int) -> tuple[int, ...] | None:
    """The labels by rising input, if the function gives one definite bit on so many bits."""
    model = load_function(function)
    if shape_of(model)[0] not in (None, inputs):
        return None
    answers = batched(model, "the target", NUMPY, Decision())(
        Grid((2,) * inputs).rows(0, 2**inputs)
    )
    if answers.ignored is not None or answers.labels.size != 2**inputs:
        return None
    if not np.isin(answers.labels, (0, 1)).all():
        return None
    return tuple(answers.labels[:, 0].astype(int).tolist())
