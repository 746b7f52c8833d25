"""Keep Python's and C's allocators from dominating large jobs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes millions of gates and no cycle, which the collector would keep scanning."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def keep_freed_blocks() -> None:
    """Once it has freed a block this large, glibc reuses smaller ones instead of mapping each anew."""
    np.empty(30 << 20, dtype=np.uint8)
