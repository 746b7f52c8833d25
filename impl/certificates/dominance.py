"""Rules that shrink a problem with costs and demands, and leave its least cost as it is."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from pyroaring import BitMap

from exactcert.impl.certificates.multicovers import Multicover
from exactcert.impl.certificates.reductions import bitmaps, common
from exactcert.impl.runtime.deadline import Deadline

Rule = Callable[[Multicover, Deadline], Multicover]

LEAST_SHARE_DROPPED = 0.02
"""A pass that drops no more than this share of the entries is the last."""


def with_forced_columns(problem: Multicover, deadline: Deadline) -> Multicover:
    """Take each column that is free, or in a row that has none to spare."""
    is_tight = problem.rows.counts() == problem.demands
    is_forced = problem.columns.sums(is_tight.astype(np.int64)) > 0
    is_taken = is_forced | (problem.costs == 0)
    return problem.taking(is_taken) if is_taken.any() else problem


def without_dominated_rows(problem: Multicover, deadline: Deadline) -> Multicover:
    """Drop each row that contains another which demands as much."""
    columns_of, rows_of = bitmaps(problem.rows), bitmaps(problem.columns)
    demands = problem.demands.tolist()
    alive = BitMap(range(len(demands)))
    for row in deadline.during(np.argsort(problem.rows.counts(), kind="stable").tolist()):
        if row in alive:
            supersets = common(rows_of, columns_of[row], alive)
            alive -= BitMap([other for other in supersets if demands[other] <= demands[row]])
            alive.add(row)
    return problem.with_only(rows=np.isin(np.arange(len(demands)), alive.to_array()))


def without_dominated_columns(problem: Multicover, deadline: Deadline) -> Multicover:
    """Drop each column if others, no dearer and in all its rows, can meet their demands alone."""
    columns_of, rows_of = bitmaps(problem.rows), bitmaps(problem.columns)
    costs, lists = problem.costs.tolist(), problem.columns
    highest_demand = np.maximum.reduceat(problem.demands[lists.points], lists.offsets[:-1])
    alive = BitMap(range(len(costs)))
    # Backwards, so that of two equally good examples the user's earlier one stays.
    for column in deadline.during(reversed(range(len(costs)))):
        last_as_cheap = bisect_right(costs, costs[column]) - 1
        others = common(columns_of, rows_of[column], alive).rank(last_as_cheap) - 1
        if others >= highest_demand[column]:
            alive.remove(column)
    return problem.with_only(columns=np.isin(np.arange(len(costs)), alive.to_array()))


EVERY_RULE = (with_forced_columns, without_dominated_rows, without_dominated_columns)


def reduced(
    problem: Multicover, deadline: Deadline, rules: Sequence[Rule] = EVERY_RULE
) -> Multicover:
    """Apply the rules in turn, for as long as that pays."""
    while len(problem.rows) and not deadline.expired:
        entries = len(problem.rows.points)
        for rule in rules:
            problem = rule(problem, deadline)
        if entries - len(problem.rows.points) <= LEAST_SHARE_DROPPED * entries:
            break
    return problem
