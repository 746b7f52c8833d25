"""Minimum certificates, against HiGHS, CP-SAT and PySAT's Hitman on the same sets."""

import math
import threading
from functools import partial
from itertools import chain
from typing import NamedTuple

import highspy
import numpy as np
from ortools.sat.python import cp_model
from pysat.examples.hitman import Hitman

import exactcert as ec
from benchmarks.steiner import shuffled
from benchmarks.timing import PUBLIC_DATA, against_the_best, not_run, race
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.sources.listed import listed_source

PEER_LIMIT_SECONDS = 30


class Found(NamedTuple):
    size: float
    optimal: bool


NOTHING = Found(math.inf, False)


def highs(sets, limit):
    points, columns = np.unique(list(chain(*sets)), return_inverse=True)
    width, starts = len(points), np.cumsum([0, *map(len, sets)])[:-1]
    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("time_limit", float(limit))
    solver.addVars(width, np.zeros(width), np.ones(width))
    solver.changeColsCost(width, np.arange(width), np.ones(width))
    solver.changeColsIntegrality(width, np.arange(width), np.ones(width, dtype=np.uint8))
    solver.addRows(
        len(sets),
        np.ones(len(sets)),
        np.full(len(sets), np.inf),
        len(columns),
        starts,
        columns,
        np.ones(len(columns)),
    )
    solver.run()
    is_solved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return (
        Found(round(solver.getObjectiveValue()), is_solved)
        if solver.getSolution().value_valid
        else NOTHING
    )


def hitman(sets, limit):
    with Hitman(bootstrap_with=sets, htype="sorted") as solver:
        timer = threading.Timer(limit, solver.oracle.interrupt)
        timer.start()
        model = solver.oracle.compute(expect_interrupt=True)
        timer.cancel()
        return NOTHING if model is None else Found(solver.oracle.cost, True)


def cp_sat(sets, limit):
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    chosen = {point: model.new_bool_var("") for point in dict.fromkeys(chain(*sets))}
    for points in sets:
        model.add_bool_or([chosen[point] for point in points])
    model.minimize(sum(chosen.values()))
    solver.parameters.max_time_in_seconds = limit
    status = solver.solve(model)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return NOTHING
    return Found(round(solver.objective_value), status == cp_model.OPTIMAL)


def compare(job, source, target, rounds=3, limit=PEER_LIMIT_SECONDS):
    sets = source.errors.indexed().lists()
    contenders = {"ours": lambda: ec.certify(source)}
    for name, peer in {"HiGHS": highs, "Hitman": hitman, "CP-SAT": cp_sat}.items():
        contenders[name] = partial(peer, sets, limit)
    times, found = race(contenders, rounds)
    finished = {name: times[name] for name in times if found[name].optimal}
    assert {found[name].size for name in finished} == {found["ours"].size}
    return against_the_best(job, finished, target)


def source_of(sets, width):
    return listed_source(from_lists(sets, width), range(len(sets)), range(width), width)


def trained_like_errors(seed):
    """As trained models err: sets of 2 to 2,000 points, drawn mostly from a shared pool of hard ones."""
    generator = np.random.default_rng(seed)
    pool = generator.choice(3_145_728, 40_000, replace=False)
    odds = 1 / np.arange(20, 40_020) ** 0.8
    sizes = np.geomspace(2, 2000, 63).astype(int)
    return source_of(
        [generator.choice(pool, size, p=odds / odds.sum()) for size in sizes], 3_145_728
    )


def rows():
    yield compare(
        "Certificate of majority among 94,572 threshold functions",
        ec.read_source("ltf:5", target="majority:5"),
        100,
    )
    for seed in (1, 2):
        yield compare(
            f"Certificate, 63 sparse sets over 3.1M examples, seed {seed}",
            trained_like_errors(seed),
            4,
            limit=1,
        )
    for points, seed in ((27, 11), (27, 12), (45, 13)):
        job = f"Steiner system on {points} points, shuffle {seed}"
        yield compare(job, source_of(shuffled(points, seed), points), 1 / 1.5, rounds=1)
    for name in ("bremen_subgraph_50", "bremen_subgraph_300"):
        path, job = PUBLIC_DATA / f"hitting-set/{name}.hgr", f"PACE `{name}`"
        yield (
            compare(job, ec.read_source(path), 1 / 1.5, limit=2)
            if path.exists()
            else not_run(job, "no file")
        )
