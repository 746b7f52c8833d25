"""Trained recognisers on disk."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from exactcert.formats.files import PathLike
from exactcert.formats.tensors import Tensors, write_tensors
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import HEADS, MOST_BITS, Recogniser, layer_count, weight_shapes

KIND = "recogniser"


def write_recogniser(model: Recogniser, path: PathLike, notes: Mapping[str, Any]) -> None:
    """Write the weights, with notes on how they were trained."""
    write_tensors(path, KIND, {**notes, "bits": model.bits}, model.weights)


def recogniser_from(tensors: Tensors) -> Recogniser:
    """The recogniser in a file, once each of its weights is seen to fit."""
    bits, arrays = tensors.field("bits", int), tensors.arrays
    sizes = np.shape(arrays.get("layers.0.up.weight", ()))
    width, hidden = sizes if len(sizes) == 2 else (0, 0)
    fits_the_heads = width > 0 and width % HEADS == 0
    if not (1 <= bits <= MOST_BITS and fits_the_heads and hidden > 0):
        raise InputError("its sizes are not those of a recogniser")
    for name, shape in weight_shapes(bits, layer_count(arrays), width, hidden).items():
        array = arrays.get(name)
        if array is None or array.shape != shape or array.dtype != np.float32:
            raise InputError(f"it needs {name!r} as float32 of shape {shape}")
        if not np.isfinite(array).all():
            raise InputError(f"{name!r} holds NaN or infinity")
    return Recogniser(bits, arrays)
