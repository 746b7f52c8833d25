"""Vectors and matrices, as tuples."""

from collections.abc import Iterable, Sequence
from math import fsum
from typing import TypeVar

from exactcert.spec.types.attention import Matrix, Vector

Entry = TypeVar("Entry")


def zeros(length: int) -> Vector:
    """The zero vector."""
    return (0.0,) * length


def unit(index: int, length: int) -> Vector:
    """The vector that is 1 at `index` and 0 elsewhere."""
    return tuple(float(i == index) for i in range(length))


def outer(column: Vector, row: Vector) -> Matrix:
    """column · rowᵀ. Adding 0.0 turns a product of −0.0 into 0.0."""
    return tuple(tuple(a * b + 0.0 for b in row) for a in column)


def transposed(rows: Iterable[Iterable[Entry]]) -> list[tuple[Entry, ...]]:
    """The columns. Rows of different lengths are an error."""
    return list(zip(*rows, strict=True))


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """⟨a, b⟩ in floats, with the sum rounded once."""
    return fsum(x * y for x, y in zip(a, b, strict=True))
