"""What the solvers of one covering problem share."""

import threading
from collections.abc import Callable

Report = Callable[[int, int], None]
"""Told the lower and the upper bound from time to time."""


class Bounds:
    """The best cover and the best lower bound so far. Every solver's thread writes here."""

    def __init__(self, cover: list[int], lower: int) -> None:
        self.cover, self.lower = cover, 0
        self.finished = threading.Event()
        self._lock = threading.Lock()
        self.improve(lower=lower)

    @property
    def gap(self) -> int:
        """How many points of the cover are not known to be needed."""
        return len(self.cover) - self.lower

    def improve(self, cover: list[int] | None = None, lower: int = 0) -> None:
        """Take a smaller cover or a higher bound. Once the two meet, nothing changes."""
        with self._lock:
            if self.finished.is_set():
                return
            if cover is not None and len(cover) < len(self.cover):
                self.cover = cover
            self.lower = max(self.lower, lower)
            if self.lower >= len(self.cover):
                self.finished.set()
