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
    write_tensors(path, KIND, {**notes, "bits": model.bits}, model.weights)


def recogniser_from(tensors: Tensors) -> Recogniser:
    bits, arrays = tensors.field("bits", int), tensors.arrays
    sizes = np.shape(arrays.get("layers.0.up.weight", ()))
    if not 1 <= bits <= MOST_BITS or len(sizes) != 2 or not all(sizes) or sizes[0] % HEADS:
        raise InputError("its sizes are not those of a recogniser")
    for name, shape in weight_shapes(bits, layer_count(arrays), *sizes).items():
        array = arrays.get(name)
        if array is None or array.shape != shape or array.dtype != np.float32:
            raise InputError(f"it needs {name!r} as float32 of shape {shape}")
        if not np.isfinite(array).all():
            raise InputError(f"{name!r} holds NaN or infinity")
    return Recogniser(bits, arrays)
