"""Hard-attention Transformers as named arrays, in memory and as safetensors."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactcert.formats.files import PathLike
from exactcert.formats.precision import FormatLike, parse_format
from exactcert.formats.tensors import Tensors, write_tensors
from exactcert.impl.runtime.backends import to_numpy
from exactcert.impl.transformers.precision import truncate
from exactcert.spec.types.attention import (
    Affine,
    Attention,
    Feedforward,
    Head,
    Layer,
    Matrix,
    Transformer,
)
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.precision import FloatFormat

KIND = "transformer"


class _Reader:
    """Takes arrays by name, checking that each has its shape and holds only values of the format."""

    def __init__(self, arrays: Mapping[str, ArrayLike], fmt: FloatFormat) -> None:
        self.unread = dict(arrays)
        self.format = fmt

    def take(self, name: str, *shape: int | None) -> NDArray[np.float64]:
        if name not in self.unread:
            raise InputError(f"the array {name!r} is missing")
        try:
            given = np.array(to_numpy(self.unread.pop(name)), ndmin=len(shape))
            array = given.astype(float)
        except (TypeError, ValueError):
            raise InputError(f"{name!r} is not an array of numbers") from None
        fits = all(want in (None, got) for want, got in zip(shape, array.shape, strict=False))
        if array.ndim != len(shape) or not array.size or not fits:
            wanted = ", ".join(str(size or "any") for size in shape)
            raise InputError(f"{name!r} has shape {array.shape}, but needs ({wanted})")
        is_stray = truncate(np.nan_to_num(array), self.format) != array
        if given.dtype.kind != "f":
            # As Python's numbers they compare exactly, so a long integer cannot pass for its float.
            is_stray |= given.astype(object) != array.astype(object)
        if is_stray.any():
            stray = given[is_stray][0]
            raise InputError(
                f"{name!r} holds {stray}, which {self.format} lacks; `truncate` rounds it"
            )
        # There is one zero.
        return np.where(array == 0, 0.0, array)

    def matrix(self, name: str, rows: int | None, columns: int) -> Matrix:
        return tuple(map(tuple, self.take(name, rows, columns).tolist()))

    def affine(self, name: str, rows: int | None, columns: int) -> Affine:
        weight = self.matrix(f"{name}.weight", rows, columns)
        self.unread.setdefault(f"{name}.bias", np.zeros(len(weight)))
        return Affine(weight, tuple(self.take(f"{name}.bias", len(weight)).tolist()))

    def has(self, prefix: str) -> bool:
        return any(name.startswith(f"{prefix}.") for name in self.unread)

    def head(self, name: str, width: int) -> Head:
        projection = self.matrix(f"{name}.projection", None, width)
        query = self.affine(f"{name}.query", None, len(projection))
        key = self.affine(f"{name}.key", len(query.bias), len(projection))
        value = self.affine(f"{name}.value", None, len(projection))
        return Head(projection, query, key, value)

    def layer(self, name: str, width: int) -> Layer:
        heads: list[Head] = []
        while not heads or self.has(f"{name}.heads.{len(heads)}"):
            heads.append(self.head(f"{name}.heads.{len(heads)}", width))
        output = self.affine(f"{name}.output", width, sum(len(head.value.bias) for head in heads))
        return Layer(tuple(heads), output, self.feedforward(f"{name}.feedforward", width))

    def feedforward(self, name: str, width: int) -> Feedforward | None:
        if not self.has(name):
            return None
        projection = self.matrix(f"{name}.projection", None, width)
        up = self.affine(f"{name}.up", None, len(projection))
        down = self.affine(f"{name}.down", width, len(up.bias))
        return Feedforward(projection, up, down)


def build_transformer(
    arrays: Mapping[str, ArrayLike],
    fmt: FormatLike,
    *,
    attention: Attention = "average",
    causal: bool = False,
) -> Transformer:
    """From arrays named as in docs/formats.md. A bias that is left out is zero."""
    if attention not in get_args(Attention):
        raise InputError(f"`attention` is 'average' or 'unique', not {attention!r}")
    reader = _Reader(arrays, parse_format(fmt))
    layers: list[Layer] = []
    embedding = reader.take("embedding", None, None, None)
    width = embedding.shape[-1]
    while reader.has(f"layers.{len(layers)}"):
        layers.append(reader.layer(f"layers.{len(layers)}", width))
    readout = reader.affine("readout", None, width)
    if reader.unread:
        raise InputError(f"the array {min(reader.unread)!r} is no part of a Transformer")
    table = tuple(tuple(map(tuple, vectors)) for vectors in embedding.tolist())
    return Transformer(reader.format, table, tuple(layers), readout, attention, causal)


def arrays_of(model: Transformer) -> dict[str, NDArray[np.float32]]:
    """The arrays that `build_transformer` takes. Float32 holds every format exactly."""
    found = {}
    pending = [(name, getattr(model, name)) for name in ("embedding", "layers", "readout")]
    while pending:
        name, part = pending.pop()
        if is_dataclass(part):
            pending += [(f"{name}.{key}", value) for key, value in vars(part).items()]
        elif part and is_dataclass(part[0]):
            pending += [(f"{name}.{index}", value) for index, value in enumerate(part)]
        elif part:
            found[name] = np.array(part, dtype=np.float32)
    return found


def write_transformer(model: Transformer, path: PathLike) -> None:
    """Write the weights as float32, with the format and the kind of attention as notes."""
    fmt = model.format
    fields = {
        "format": str(fmt),
        "rounding": fmt.rounding,
        "attention": model.attention,
        "causal": model.causal,
    }
    write_tensors(path, KIND, fields, arrays_of(model))


def transformer_from(tensors: Tensors) -> Transformer:
    """The Transformer in a file, checked as `build_transformer` checks any arrays."""
    fmt = parse_format(tensors.field("format", str), tensors.field("rounding", str))
    attention = tensors.field("attention", str)
    causal = tensors.field("causal", bool)
    return build_transformer(tensors.arrays, fmt, attention=attention, causal=causal)
