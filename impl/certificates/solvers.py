"""Close the gap on a reduced covering problem, by a race of methods that share their bounds.

Each beats the others a hundredfold on some problems. Branch and cut cannot be paused, so it has one
thread to itself. The rest take turns on a second, so that the race never needs more than two cores.
"""

import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from exactcert.impl.certificates.bounds import Bounds, Report
from exactcert.impl.certificates.core_search import core_search
from exactcert.impl.certificates.integer_programs import branch_and_cut
from exactcert.impl.certificates.local_search import local_search
from exactcert.impl.certificates.packings import tight_cover
from exactcert.impl.certificates.russian_dolls import (
    russian_dolls,
    suits_russian_dolls,
)
from exactcert.impl.runtime.deadline import Deadline

POLL_SECONDS = 0.05

TURNS_ALONE = 7
"""About what it costs to load HiGHS, and too few for Russian doll search to be compiled."""

FEW_POINTS = 32
"""Russian doll search usually settles so few before it is even compiled."""

LOCAL_SEARCH_DEBT = 0.2
"""It needs Numba, which takes longer to load, so it waits until the core search has had so long."""

LAST_SECONDS, SHARE_A_POINT_OF_GAP = 10.0, 0.25
"""So near the limit, the wider the gap, the less hope of a proof and the more of a smaller cover."""

SMALL_SHARE, SPECIALIST_SHARE, PROGRESS_SHARE = 0.15, 3.0, 8.0
"""Of the second thread, where the core search has a share of 1."""


@dataclass
class Racer:
    """A method that works in short turns."""

    turns: Iterator[None]
    share: Callable[[], float] = lambda: 1.0
    debt: float = 0.0
    """The seconds that it has spent, each over its share. The least in debt goes next."""
    has_started: bool = False


def close_gap(
    sets: Collection[list[int]],
    packing: Collection[list[int]],
    bounds: Bounds,
    deadline: Deadline,
    report: Report,
) -> None:
    """Improve `bounds` until they meet or time runs out. `packing` has some disjoint sets."""
    if bounds.finished.is_set() or deadline.expired:
        return
    # A few turns alone settle most problems, with no thread started.
    cores = core_search(sets, bounds)
    next(cores, None)
    if bounds.finished.is_set():
        return
    has_dolls = suits_russian_dolls(sets)
    dolls = russian_dolls(sets, bounds) if has_dolls else iter(())
    favourite = dolls if suits_russian_dolls(sets, FEW_POINTS) else cores
    for _ in islice(favourite, TURNS_ALONE):
        if bounds.finished.is_set() or deadline.expired:
            break
    if bounds.finished.is_set() or deadline.expired:
        return

    def share_of_local_search() -> float:
        if has_dolls or deadline.seconds_left > LAST_SECONDS:
            return SMALL_SHARE
        return min(max(SMALL_SHARE, SHARE_A_POINT_OF_GAP * bounds.gap), SPECIALIST_SHARE)

    racers = [
        Racer(cores),
        Racer(tight_cover(sets, packing, bounds), lambda: SPECIALIST_SHARE),
        Racer(dolls, lambda: SPECIALIST_SHARE),
        Racer(local_search(sets, bounds), share_of_local_search, debt=LOCAL_SEARCH_DEBT),
    ]
    _race(racers, sets, bounds, deadline, report)


def _race(
    racers: list[Racer],
    sets: Collection[list[int]],
    bounds: Bounds,
    deadline: Deadline,
    report: Report,
) -> None:
    pool = ThreadPoolExecutor(max_workers=2)
    threads = [
        pool.submit(take_turns, racers, bounds),
        pool.submit(branch_and_cut, sets, bounds, deadline),
    ]
    try:
        while not (bounds.finished.wait(POLL_SECONDS) or deadline.expired):
            for thread in threads:
                if thread.done():
                    thread.result()
            report(bounds.lower, len(bounds.cover))
    finally:
        bounds.finished.set()
        pool.shutdown(wait=False)


def take_turns(racers: list[Racer], bounds: Bounds) -> None:
    """Share this thread until the bounds meet. Setting up is free, and narrowing the gap is cheap."""
    while racers and not bounds.finished.is_set():
        racer = min(racers, key=lambda racer: racer.debt)
        start, gap = time.monotonic(), bounds.gap
        try:
            next(racer.turns)
        except StopIteration:
            racers.remove(racer)
        if racer.has_started:
            share = PROGRESS_SHARE if bounds.gap < gap else racer.share()
            racer.debt += (time.monotonic() - start) / share
        racer.has_started = True
