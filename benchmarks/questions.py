"""Costs, repeats and telling apart, against HiGHS and CP-SAT given the plain model."""

from functools import partial
from itertools import chain, combinations

import highspy
import numpy as np
from ortools.sat.python import cp_model

import exactcert as ec
from benchmarks.timing import Row, against_the_best, race

PEER_LIMIT_SECONDS = 5
OPEN_SECONDS = 3


def plain_model(wrong, costs=None, times=1, distinguish=False):
    """A row for each hypothesis, and for each pair that is to be told apart."""
    wrong = np.unique(wrong, axis=0)
    rows = [np.flatnonzero(errors) for errors in wrong if errors.any()]
    demands = [min(times, len(row)) for row in rows]
    if distinguish:
        rows += [np.flatnonzero(one ^ other) for one, other in combinations(wrong, 2)]
    demands += [1] * (len(rows) - len(demands))
    return rows, demands, [1] * wrong.shape[1] if costs is None else costs


def highs(rows, demands, costs, limit):
    """The cost found, and whether it is known to be the least."""
    solver, width, entries = highspy.Highs(), len(costs), np.concatenate(rows)
    solver.silent()
    solver.setOptionValue("time_limit", float(limit))
    solver.setOptionValue("mip_rel_gap", 0.0)
    solver.addVars(width, np.zeros(width), np.ones(width))
    solver.changeColsCost(width, np.arange(width), costs)
    solver.changeColsIntegrality(width, np.arange(width), np.ones(width, dtype=np.uint8))
    starts = np.cumsum([0, *map(len, rows)])[:-1]
    limits = demands, np.full(len(rows), np.inf)
    solver.addRows(len(rows), *limits, len(entries), starts, entries, np.ones(len(entries)))
    solver.run()
    is_solved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return np.round(solver.getInfo().objective_function_value), is_solved


def cp_sat(rows, demands, costs, limit):
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    chosen = {point: model.new_bool_var("") for point in dict.fromkeys(chain(*rows))}
    for row, demand in zip(rows, demands, strict=True):
        model.add(cp_model.LinearExpr.sum([chosen[point] for point in row]) >= demand)
    model.minimize(sum(costs[point] * variable for point, variable in chosen.items()))
    solver.parameters.max_time_in_seconds = limit
    status = solver.solve(model)
    has_a_cover = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return round(solver.objective_value) if has_a_cover else np.inf, status == cp_model.OPTIMAL


def contenders(wrong, question, limit):
    def ours():
        found = ec.certify(wrong, **question, time_limit=limit)
        return found.size if found.cost is None else found.cost, found.optimal

    def peer(solve):
        return solve(*plain_model(wrong, **question), limit)

    return {"ours": ours, "HiGHS": partial(peer, highs), "CP-SAT": partial(peer, cp_sat)}


def to_the_minimum(job, wrong, target, **question):
    """A peer that does not finish counts with the time that it was given."""
    times, answers = race(contenders(wrong, question, PEER_LIMIT_SECONDS), rounds=1)
    least, is_solved = answers["ours"]
    assert all(cost == least for cost, is_least in answers.values() if is_least and is_solved)
    row = against_the_best(job, times, target)
    return row if is_solved else Row(job, "not proved", row.peer, "", row.target, False)


def in_the_same_time(job, wrong, **question):
    _, answers = race(contenders(wrong, question, OPEN_SECONDS), rounds=1)
    costs = {name: cost for name, (cost, _) in answers.items()}
    ours, peer = costs.pop("ours"), min(costs, key=costs.get)
    job = f"{job}, best in {OPEN_SECONDS} s"
    return Row(job, f"{ours:,}", f"{peer} {costs[peer]:,.0f}", "", "no worse", ours <= costs[peer])


def uniform(hypotheses, examples, density, seed):
    return np.random.default_rng(seed).random((hypotheses, examples)) < density


def suite_like(lines, tests, seed):
    """Each test runs a few functions, of which some are popular, and most of their lines."""
    generator = np.random.default_rng(seed)
    functions = lines // 10
    popularity = np.minimum(0.5, 2 / np.arange(1, functions + 1) ** 0.8)
    calls = generator.random((functions, tests)) < popularity[:, None]
    reach = generator.beta(1.5, 1, size=(lines, 1))
    return np.repeat(calls, 10, axis=0) & (generator.random((lines, tests)) < reach)


def models_like(models, examples, seed):
    """A model errs more often the harder the example is than the model is able."""
    generator = np.random.default_rng(seed)
    margin = generator.normal(0, 1.5, examples) - generator.normal(1, 0.7, (models, 1))
    return generator.logistic(size=(models, examples)) < margin


def milliseconds(examples, seed):
    return np.ceil(np.random.default_rng(seed).lognormal(3, 1.5, examples)).astype(int).tolist()


def up_to_100(examples, seed):
    return np.random.default_rng(seed).integers(1, 101, examples).tolist()


def rows():
    # Imports and compiling are no part of any row.
    ec.certify(uniform(300, 600, 0.03, 0), times=2, time_limit=5)
    small, large = suite_like(2_000, 300, 11), suite_like(20_000, 3_000, 12)
    yield to_the_minimum("Costs, 2,000 lines × 300 tests", small, 2, costs=milliseconds(300, 11))
    yield to_the_minimum("Costs, 20,000 × 3,000", large, 2, costs=milliseconds(3_000, 12))
    costs = up_to_100(4_000, 13)
    yield to_the_minimum(
        "Costs, uniform 400 × 4,000", uniform(400, 4_000, 0.02, 13), 2, costs=costs
    )
    yield to_the_minimum("Twice, 2,000 lines × 300 tests", small, 2, times=2)
    costs = milliseconds(3_000, 14)
    yield to_the_minimum("Costs and twice, 20,000 × 3,000", large, 2, costs=costs, times=2)
    yield to_the_minimum("Thrice, 40 models × 10,000", models_like(40, 10_000, 15), 2, times=3)
    for models, examples in ((12, 1_000), (30, 5_000)):
        job = f"Telling apart {models} models × {examples:,}"
        yield to_the_minimum(job, models_like(models, examples, 16), 2, distinguish=True)
    mutants = suite_like(500, 100, 17)
    yield to_the_minimum("Telling apart 500 mutants × 100 tests", mutants, 2, distinguish=True)
    wrong, costs = uniform(1_000, 10_000, 0.02, 18), up_to_100(10_000, 18)
    yield in_the_same_time("Costs, uniform 1,000 × 10,000", wrong, costs=costs)
    yield in_the_same_time("Twice, uniform 500 × 1,000", uniform(500, 1_000, 0.02, 19), times=2)
    wrong = models_like(100, 500, 20)
    yield in_the_same_time("Telling apart 100 models × 500", wrong, distinguish=True)
