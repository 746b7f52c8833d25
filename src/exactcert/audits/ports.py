"""Pair the ports of two circuits."""

from collections.abc import Sequence
from dataclasses import replace

from exactcert.impl.circuits.structure import with_inputs_at
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError


def paired(target: Circuit, model: Circuit, by_name: bool) -> Circuit:
    """The target with its ports in the order of the model's."""
    if len(model.outputs) != len(target.outputs):
        raise InputError(
            f"the model has {len(model.outputs)} outputs and the target has {len(target.outputs)}"
        )
    if not by_name:
        return target
    inputs = _places("input", target.input_names, model.input_names)
    outputs = _places("output", model.output_names, target.output_names)
    if inputs is not None:
        target = with_inputs_at(target, inputs)
    if outputs is not None:
        dont_cares = target.dont_cares and tuple(target.dont_cares[at] for at in outputs)
        target = replace(
            target, outputs=tuple(target.outputs[at] for at in outputs), dont_cares=dont_cares
        )
    return target


def _places(
    side: str, names: Sequence[str] | None, among: Sequence[str] | None
) -> list[int] | None:
    """Where each name stands among the others, or None if positions already match."""
    if names is None or among is None or names == among:
        return None
    places = {name: at for at, name in enumerate(among)}
    if len(places) < len(among) or set(names) != set(places):
        strays = sorted(set(names) ^ set(places))
        cause = f"only one has an {side} {strays[0]!r}" if strays else f"an {side} name repeats"
        raise InputError(f'the ports cannot be matched by name, as {cause}; try `match="position"`')
    return [places[name] for name in names]
