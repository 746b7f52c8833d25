"""A deadline that passes at a chosen step of the work, however fast the machine is."""

import threading
from itertools import count

from exactcert.impl.runtime.deadline import Deadline


class _Countdown(threading.Event):
    def __init__(self, looks: int) -> None:
        super().__init__()
        self._left = count(looks, -1)

    def is_set(self) -> bool:
        return next(self._left) <= 0


def after_looks(looks: int) -> Deadline:
    """It is as if Ctrl-C came once the work has looked at the deadline so many times."""
    return Deadline(interrupted=_Countdown(looks))
