"""Vectors and matrices, as tuples."""

from collections.abc import Iterable, Sequence
from math import fsum
from typing import TypeVar

from exactcert.spec.types.attention import Matrix, Vector

Entry = TypeVar("Entry")


def zeros(length: int) -> Vector:
    return (0.0,) * length


def unit(index: int, length: int) -> Vector:
    return tuple(float(i == index) for i in range(length))


def outer(column: Vector, row: Vector) -> Matrix:
    return tuple(tuple(a * b + 0.0 for b in row) for a in column)


def transposed(rows: Iterable[Iterable[Entry]]) -> list[tuple[Entry, ...]]:
    return list(zip(*rows, strict=True))


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return fsum(x * y for x, y in zip(a, b, strict=True))
