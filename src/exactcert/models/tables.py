"""A model of a few bits as its truth table."""

from exactcert.domains.grid import bits
from exactcert.impl.audit.decisions import Decision, are_bits
from exactcert.models.loading import FunctionLike, as_model
from exactcert.models.running import side_of


def truth_table_of(function: FunctionLike, inputs: int) -> tuple[int, ...] | None:
    """The labels by rising input, if the function gives one definite bit on so many bits."""
    model, cube = as_model(function), bits(inputs)
    signature = model.signature
    if signature.shape.width not in (None, inputs) or signature.rows not in (None, cube.size):
        return None
    side, batch = side_of(model, "the target"), cube.batch(0, cube.size)
    has_dont_cares = side.runner(batch.take([0, 0])).ignored is not None
    labels = side.labels(batch, Decision())
    if has_dont_cares or labels.size != cube.size or not are_bits(labels):
        return None
    return tuple(labels.ravel().astype(int).tolist())
