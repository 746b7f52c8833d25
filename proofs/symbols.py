"""Symbolic values on which the spec's own functions can run."""

from dataclasses import dataclass

import z3


@dataclass(frozen=True)
class Real:
    """A real term that `math.floor` accepts."""

    term: z3.ArithRef

    def __mul__(self, factor: z3.ArithRef) -> "Real":
        return Real(self.term * factor)

    def __floor__(self) -> z3.ArithRef:
        return z3.ToInt(self.term)
