"""Run a model: as one side of a comparison, or just for its labels."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from exactcert.domains.protocols import Domain
from exactcert.impl.audit.batches import Batch
from exactcert.impl.audit.decisions import Decision
from exactcert.impl.audit.sides import Side
from exactcert.impl.runtime.backends import NUMPY, Backend
from exactcert.models.guard import Guard
from exactcert.models.loading import FunctionLike, as_model
from exactcert.models.protocols import Model
from exactcert.spec.types.errors import InputError


def side_of(model: Model, role: str, backend: Backend = NUMPY) -> Side:
    """The model, ready to be run. `role` is what messages call it."""
    runner = model.runner(backend)
    signature = model.signature
    return Side(
        role,
        Guard(runner, role) if model.is_black_box else runner,
        is_black_box=model.is_black_box,
        may_give_scores=not signature.gives_labels,
        fixed_batch=signature.fixed_batch,
    )


def labeller(
    function: FunctionLike, *, threshold: float | None = None, argmax: bool = False
) -> Callable[[Any], NDArray[Any]]:
    """A function from some inputs to a row of labels for each: those that it gets on its own."""
    side = side_of(as_model(function), "the model")
    decision = Decision(threshold, argmax)
    return lambda inputs: side.labels(Batch(inputs), decision).reshape(len(Batch(inputs)), -1)


def require_fit(model: Model, role: str, domain: Domain) -> None:
    """Refuse a domain that the model says it cannot take."""
    signature = model.signature
    wanted, found = signature.shape, domain.shape
    if signature.rows not in (None, domain.size):
        raise InputError(
            f"{role} has {signature.rows:,} labels, and the domain {domain.size:,} inputs"
        )
    if None not in (wanted.width, found.width) and wanted.width != found.width:
        raise InputError(f"{role} has {wanted.width} inputs and the domain has {found.width}")
    if wanted.alphabet is None:
        return
    if found.width is None:
        raise InputError(f"{role} takes rows of {wanted.width} numbers, all the same in length")
    if found.alphabet is None or found.alphabet > wanted.alphabet:
        raise InputError(
            f"{role} takes only the values 0 to {wanted.alphabet - 1}; the domain has others"
        )
