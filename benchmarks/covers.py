"""Covers that no solver finishes: ours after 5 s, against HiGHS's and CP-SAT's after 20 s."""

import math

import numpy as np

import exactcert as ec
from benchmarks.certificates import cp_sat, highs, source_of
from benchmarks.steiner import shuffled
from benchmarks.timing import Row

OUR_SECONDS, PEER_SECONDS = 5, 20
STEINER_MINIMA = {135: 103, 243: 198}


def compare(job, sets, width, best_known=math.inf):
    examples = set(ec.certify(source_of(sets, width), time_limit=OUR_SECONDS).examples)
    assert all(examples.intersection(points) for points in sets)
    peers = {"HiGHS": highs(sets, PEER_SECONDS).size, "CP-SAT": cp_sat(sets, PEER_SECONDS).size}
    target = min(best_known, *peers.values())
    return Row(
        f"{job}: examples after {OUR_SECONDS} s",
        str(len(examples)),
        ", ".join(f"{name} {size}" for name, size in peers.items()) + f" after {PEER_SECONDS} s",
        "",
        f"at most {target}",
        len(examples) <= target,
    )


def rows():
    # The first search ever compiles its loop, which is no part of the job.
    ec.certify(source_of(shuffled(81, 0), 81), time_limit=OUR_SECONDS)
    for points, minimum in STEINER_MINIMA.items():
        job = f"Steiner system on {points} points, shuffled"
        yield compare(job, shuffled(points, seed=14), points, minimum)
    generator = np.random.default_rng(0)
    sets = [generator.choice(1_000, 20, replace=False).tolist() for _ in range(2_000)]
    yield compare("2,000 random sets of 20 among 1,000 points", sets, 1_000)
