"""The projected-pre-norm hard-attention classifier of appendix C.4.1. Every number is in D_p."""

from dataclasses import dataclass
from typing import Literal

from exactcert.spec.types.precision import FloatFormat

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]
"""A row for each output."""

Attention = Literal["average", "unique"]


@dataclass(frozen=True)
class Affine:
    """x ↦ weight · x + bias."""

    weight: Matrix
    bias: Vector


@dataclass(frozen=True)
class Head:
    """Queries, keys and values all read one view: layer_norm(projection · h)."""

    projection: Matrix
    query: Affine
    key: Affine
    value: Affine


@dataclass(frozen=True)
class Feedforward:
    """down(ReLU(up(layer_norm(projection · h))))."""

    projection: Matrix
    up: Affine
    down: Affine


@dataclass(frozen=True)
class Layer:
    """Heads that run side by side, and then perhaps a feedforward block."""

    heads: tuple[Head, ...]
    output: Affine
    """W_o, which reads the heads' results end to end."""
    feedforward: Feedforward | None = None


@dataclass(frozen=True)
class Transformer:
    """A classifier of sequences of one length, which reads its logit at the final token."""

    format: FloatFormat
    embedding: tuple[Matrix, ...]
    """e(token, position), indexed in that order."""
    layers: tuple[Layer, ...]
    readout: Affine
    """A row for each stage. A stage adds its term to the logit so far, and rounds."""
    attention: Attention = "average"
    """Average over the positions of highest score, or take the leftmost."""
    causal: bool = False

    @property
    def alphabet(self) -> int:
        """The number of different tokens."""
        return len(self.embedding)

    @property
    def inputs(self) -> int:
        """The length of a sequence."""
        return len(self.embedding[0])

    @property
    def width(self) -> int:
        """The number of coordinates in the residual stream."""
        return len(self.embedding[0][0])


def linear(weight: Matrix) -> Affine:
    """The map with no bias."""
    return Affine(weight, (0.0,) * len(weight))
