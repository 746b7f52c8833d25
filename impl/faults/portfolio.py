"""Share work among methods, when which of them is best depends on the circuit and on the moment."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

Method = TypeVar("Method")

MEMORY = 0.97
"""How much of a method's record is kept from one of its turns to the next."""

LEAST_SHARE = 0.2
"""Of the best method's work. Even one that has gained nothing may yet do what no other can."""


@dataclass
class _Record:
    debt: float = 0.0
    work: float = 1.0
    gain: float = 0.0


class Portfolio(Generic[Method]):
    """Each method gets work in proportion to what it has lately gained for its work."""

    def __init__(self, methods: Iterable[Method]) -> None:
        self._records = {method: _Record() for method in methods}

    def next_up(self) -> Method:
        """The method whose turn it is."""
        return min(self._records, key=lambda method: self._records[method].debt)

    def record(self, method: Method, work: int, gain: float) -> None:
        """Take note of a turn."""
        record = self._records[method]
        record.work = MEMORY * record.work + work
        record.gain = MEMORY * record.gain + gain
        best = max(other.gain / other.work for other in self._records.values())
        share = record.gain / record.work / best if best else 1.0
        record.debt += work / max(share, LEAST_SHARE)

    def remove(self, method: Method) -> None:
        """Give it no more turns."""
        del self._records[method]
