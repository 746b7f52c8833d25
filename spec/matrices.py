"""Vectors and matrices, as tuples."""

from exactcert.spec.types.attention import Matrix, Vector


def zeros(length: int) -> Vector:
    return (0.0,) * length


def unit(index: int, length: int) -> Vector:
    return tuple(float(i == index) for i in range(length))


def outer(column: Vector, row: Vector) -> Matrix:
    return tuple(tuple(a * b + 0.0 for b in row) for a in column)
