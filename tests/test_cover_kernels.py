"""The parts of the certificate search. A slip in one costs only time, so no theorem would show it."""

import subprocess
import sys
import threading
from itertools import combinations, islice
from types import SimpleNamespace

import highspy
import numpy as np
import pytest

from benchmarks.steiner import shuffled, steiner_triples
from exactcert.impl.certificates import core_search as cores
from exactcert.impl.certificates import integer_programs, solvers
from exactcert.impl.certificates import russian_dolls as dolls
from exactcert.impl.certificates import search as certificates
from exactcert.impl.certificates.bounds import Bounds
from exactcert.impl.certificates.core_search import core_search, disjoint_cliques
from exactcert.impl.certificates.error_sets import (
    IndexedErrors,
    PackedErrors,
    from_lists,
    from_matrix,
    from_pairs,
    in_batches,
)
from exactcert.impl.certificates.local_search import LocalSearch, local_search
from exactcert.impl.certificates.packings import tight_packing
from exactcert.impl.certificates.peeling import dominated_points, peeled, split_off_single_errors
from exactcert.impl.certificates.reductions import ReducedProblem, greedy_packing
from exactcert.impl.certificates.search import minimum_cover
from exactcert.impl.certificates.solvers import Racer, take_turns
from exactcert.impl.runtime.arrays import first_of_each, indices
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.certificates import Cover
from tests.support import ROOT

NINE, FIFTEEN = steiner_triples(9), steiner_triples(15)
CLIQUE = list(map(list, combinations(range(6), 2)))


def errors_of(sets):
    return from_lists(sets, 1 + max(map(max, filter(None, sets))))


def close_gap(sets, bounds, deadline):
    solvers.close_gap(sets, sets[:1], bounds, deadline, lambda *_: None)


def covers(points, sets):
    return all(set(points) & set(members) for members in sets)


@pytest.mark.parametrize(
    ("width", "count", "layout"),
    [
        (64, 0, PackedErrors),
        (65, 0, IndexedErrors),
        (128, 4, PackedErrors),
        (129, 4, IndexedErrors),
    ],
)
def test_the_smaller_layout_is_taken(width, count, layout):
    wrong = np.zeros((2, width), dtype=bool)
    wrong[1, :count] = True
    errors = from_matrix(wrong)
    assert (type(errors), errors.width, errors.indexed().width) == (layout, width, width)
    assert errors.restricted_to(indices([0])).width == errors.select(indices([1])).width == width
    assert errors.indexed().transposed()[1].width == 2


def test_pairs_never_fill_a_sparse_matrix():
    errors = from_pairs(indices([1]), indices([2**40]), 2, 2**41)
    assert errors.lists() == [[], [2**40]]


@pytest.mark.parametrize(("width", "sizes"), [(1, [2, 2, 1]), (256, [2, 2, 1]), (600, [1] * 5)])
def test_packed_sets_are_unpacked_a_few_at_a_time(monkeypatch, width, sizes):
    monkeypatch.setattr("exactcert.impl.certificates.error_sets.BITS_AT_ONCE", 512)
    assert list(map(len, in_batches(from_matrix(np.ones((5, width), dtype=bool))))) == sizes


def test_the_first_of_each_distinct_row():
    assert first_of_each(np.array([[3, 1], [1, 3], [3, 1], [0, 0]], np.uint32)).tolist() == [
        0,
        1,
        3,
    ]


def test_single_errors_are_settled_first():
    found = split_off_single_errors(errors_of([[0, 1], [1], [], [1], [2, 3], [4]]), 0)
    assert [part.tolist() for part in found] == [[1, 4], [1, 5], [4]]


def test_of_points_with_the_same_sets_the_first_stays():
    sets = [[1, 3, 4, *range(10, 80)], [3, 4, 9]]
    assert ReducedProblem(errors_of(sets)).names.tolist() == [1, 3, 9]
    assert minimum_cover(errors_of([[0, 1, 2], [1, 2, 3]])).points == (1,)


@pytest.mark.parametrize(("size", "kept"), [(8, 70), (9, 126)])
def test_points_inside_a_longer_one_are_dropped_in_bulk(size, kept):
    by_point = [*combinations(range(size), 2), *combinations(range(size), 4), *zip(range(size))]
    names = ReducedProblem(errors_of(by_point).transposed()[1]).names.tolist()
    assert [len(by_point[name]) for name in names] == [4] * kept


def test_the_bulk_sieve_goes_on_while_it_pays():
    # Each pair holds two singletons, and only 64 pairs are tried in a round.
    by_point = [*zip(range(384)), *zip(range(0, 384, 2), range(1, 384, 2), strict=True)]
    assert ReducedProblem(errors_of(by_point).transposed()[1]).names.tolist() == list(
        range(384, 576)
    )


def test_the_bulk_sieve_stops_when_it_does_not():
    triples = [range(at, at + 3) for at in range(0, 192, 3)]
    by_point = [*triples, *zip(range(200, 300, 2), range(201, 300, 2), strict=True), [200], [0]]
    names = ReducedProblem(from_lists(by_point, 300).transposed()[1].select(np.arange(292))).names
    assert names.tolist() == list(range(115))


def test_a_chain_of_reductions_runs_to_its_end():
    problem = ReducedProblem(errors_of([[at, at + 1] for at in range(40)]))
    problem.reduce(Deadline())
    assert (len(problem.forced), problem.remaining()) == (20, {})


def test_minimal_sets_contain_no_other():
    sets = [[0, 1, 2], [0, 1], [3, 4], [0, 1], [2, 3, 4], [2, 5]]
    assert ReducedProblem(errors_of(sets)).minimal_sets() == [1, 2, 5]


def test_the_greedy_cover_takes_the_point_that_meets_most_of_the_rest():
    by_point = [[0], [1], [2], [3, 5], [0, 1, 2, 3], [0, 1, 2], [4], [4, 5], [2, 3, 4]]
    problem = ReducedProblem(errors_of(by_point).transposed()[1])
    assert problem.names[problem.greedy_cover(Deadline())].tolist() == [4, 7]


def test_the_greedy_cover_gives_back_a_point_that_became_needless():
    by_point = [[0, 1, 2, 3], [0, 1, 4], [2, 3, 5]]
    assert ReducedProblem(errors_of(by_point).transposed()[1]).greedy_cover(Deadline()) == [1, 2]


def test_the_greedy_packing_starts_with_the_smallest_sets():
    assert greedy_packing({0: [0, 1], 1: [1], 2: [0]}) == [1, 2]


def test_bounds_only_improve_and_stay_once_they_meet():
    bounds = Bounds([0, 1, 2], 0)
    bounds.improve([3, 4, 5])
    assert (bounds.cover, bounds.lower, bounds.finished.is_set()) == ([0, 1, 2], 0, False)
    bounds.improve([7, 8], 2)
    bounds.improve([9])
    assert (bounds.cover, bounds.lower, bounds.finished.is_set()) == ([7, 8], 2, True)


@pytest.mark.parametrize(("sets", "minimum"), [(NINE, 5), (FIFTEEN, 9), (CLIQUE, 5), ([[4, 9]], 1)])
def test_each_solver_alone_settles_a_cover(sets, minimum):
    by_cuts, by_cores = (Bounds(list(range(20)), 0) for _ in range(2))
    integer_programs.branch_and_cut(sets, by_cuts, Deadline())
    list(core_search(sets, by_cores))
    for bounds in (by_cuts, by_cores):
        assert len(bounds.cover) == bounds.lower == minimum
        assert covers(bounds.cover, sets)


def test_cliques_start_from_the_points_in_fewest_pairs():
    assert list(disjoint_cliques([*CLIQUE, [5, 6]])) == [[6, 5], [0, 1, 2, 3, 4]]


def test_pausing_the_core_search_does_not_raise_its_bound(monkeypatch):
    monkeypatch.setattr(cores, "PROPAGATIONS_A_TURN", 20)
    bounds = Bounds(list(range(15)), 0)
    lower_bounds = [bounds.lower for _ in core_search(FIFTEEN, bounds)]
    assert 0 < lower_bounds[0] < lower_bounds[-1]
    assert len(bounds.cover) == bounds.lower == 9


def test_a_solver_stops_once_the_other_has_finished():
    bounds, hard = Bounds([0], 1), steiner_triples(81)
    integer_programs.branch_and_cut(hard, bounds, Deadline())
    assert list(core_search(hard, bounds)) == []


def test_compiled_russian_dolls_settle_the_steiner_system_on_45_points():
    sets, bounds = shuffled(45, 0), Bounds(list(range(45)), 0)
    list(dolls.russian_dolls(sets, bounds))
    assert len(bounds.cover) == bounds.lower == 30 and covers(bounds.cover, sets)


def test_russian_dolls_use_the_last_bit_that_they_may():
    cycle = [[at, (at + 1) % 62] for at in range(62)]
    assert dolls.suits_russian_dolls(cycle) and not dolls.suits_russian_dolls([*cycle, [0, 62]])
    clique, bounds = list(map(list, combinations(range(62), 2))), Bounds(list(range(62)), 0)
    list(dolls.russian_dolls(clique, bounds))
    assert len(bounds.cover) == bounds.lower == 61


def test_compiled_local_search_reaches_the_minimum_on_81_points():
    sets = [[3 * point for point in points] for points in shuffled(81, 0)]
    bounds = Bounds(list(range(243)), 0)
    list(islice(local_search(sets, bounds), 3))
    assert len(bounds.cover) == 61 and covers(bounds.cover, sets)


def test_local_search_takes_the_same_steps_compiled_or_not(monkeypatch):
    generator = np.random.default_rng(0)
    errors = from_lists([generator.choice(700, 3, replace=False) for _ in range(900)], 700)
    given = errors, list(range(700)), generator.uniform(1, 3, 700), generator.integers(1, 3, 900)
    interpreted = LocalSearch(*given).run(200_000)
    monkeypatch.setattr("exactcert.impl.runtime.compiled.STEPS_WORTH_COMPILING", 0)
    assert LocalSearch(*given).run(200_000) == interpreted and len(interpreted) < 600


def test_turns_go_by_share(monkeypatch):
    def turns(name):
        while True:
            taken.append(name)
            if len(taken) == 42:
                bounds.finished.set()
            yield

    taken, bounds = [], Bounds([0], 0)
    monkeypatch.setattr(solvers, "time", SimpleNamespace(monotonic=lambda: len(taken)))
    take_turns([Racer(turns("a")), Racer(turns("b"), lambda: 4), Racer(iter(()))], bounds)
    assert (taken.count("a"), taken.count("b")) == (9, 33)


def test_a_small_job_does_not_load_numba():
    script = (
        "import sys, exactcert as ec; from benchmarks.steiner import shuffled\n"
        "assert ec.certify([[p in s for p in range(27)] for s in shuffled(27, 1)]).size == 18\n"
        "assert 'numba' not in sys.modules and 'highspy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_branch_and_cut_shares_what_it_has_when_time_runs_out():
    bounds, hard = Bounds(list(range(81)), 0), steiner_triples(81)
    waiting = threading.Thread(
        target=integer_programs.branch_and_cut, args=(hard, bounds, Deadline())
    )
    waiting.start()
    while waiting.is_alive() and (bounds.lower < 27 or len(bounds.cover) == 81):
        waiting.join(0.01)
    bounds.finished.set()
    waiting.join()
    assert 27 <= bounds.lower < 61 <= len(bounds.cover) < 81 and covers(bounds.cover, hard)


@pytest.fixture
def race(monkeypatch):
    """Only the core search, in turns so short that both threads run, and a stand-in for HiGHS."""
    monkeypatch.setattr(cores, "PROPAGATIONS_A_TURN", 1)
    monkeypatch.setattr(solvers, "TURNS_ALONE", 0)
    monkeypatch.setattr(dolls, "MOST_SETS", 0)
    monkeypatch.setattr(solvers, "local_search", lambda *_: iter(()))
    return lambda racer: monkeypatch.setattr(solvers, "branch_and_cut", racer)


def test_an_easy_cover_starts_no_race(monkeypatch):
    monkeypatch.setattr(solvers, "ThreadPoolExecutor", None)
    close_gap(NINE, bounds := Bounds(list(range(9)), 0), Deadline())
    assert len(bounds.cover) == 5
    close_gap(NINE, late := Bounds(list(range(9)), 0), Deadline(end=0))
    assert late.lower == 0


def test_the_core_search_can_win_the_race(race):
    race(lambda *_: None)
    close_gap(FIFTEEN, bounds := Bounds(list(range(15)), 0), Deadline())
    assert len(bounds.cover) == bounds.lower == 9


def test_branch_and_cut_can_win_the_race(race, monkeypatch):
    monkeypatch.setattr(solvers, "core_search", lambda *_: iter(()))
    close_gap(NINE, bounds := Bounds(list(range(9)), 0), Deadline())
    assert len(bounds.cover) == bounds.lower == 5


def test_a_solvers_fault_is_not_swallowed(race):
    race(lambda *_: 1 // 0)
    with pytest.raises(ZeroDivisionError):
        close_gap(steiner_triples(81), Bounds(list(range(81)), 0), Deadline())


@pytest.mark.parametrize("batch", [512, 100])
def test_progress_brackets_the_minimum_with_the_forced_points(race, batch):
    def report(*bracket):
        told.append(bracket)
        deadline.interrupted.set()

    race(lambda *_: None)
    forced = [*zip(range(100, 200)), *([at, at + 1] for at in range(200, 400, 2))]
    # The hard sets come first, so that they are among the smallest that a round takes.
    sets, deadline, told = [*steiner_triples(81), *forced], Deadline(), []
    found = minimum_cover(errors_of(sets), 0, deadline, report, batch // 12)
    [(lower, upper)] = told
    assert 200 < lower <= found.lower_bound < 261 <= len(found.points) <= upper <= 281
    assert covers(found.points, sets) and found.witness is None


def test_a_tight_packing_has_a_set_for_each_point_of_the_cover():
    sets = {0: [1, 2], 1: [0, 1], 2: [2, 3], 3: [0, 3]}
    assert tight_packing(sets, [0, 2]) in ([1, 2], [3, 0])
    assert tight_packing(dict(enumerate([[0, 1], [1, 2], [0, 2]])), [0, 1]) is None


def test_a_witness_is_found_where_the_greedy_packing_falls_short():
    hexagon = [[0, 1], [3, 4], [1, 2], [2, 3], [4, 5], [0, 5]]
    assert minimum_cover(errors_of(hexagon)).witness in ((0, 3, 4), (1, 2, 5))


def test_many_sets_are_covered_from_the_smallest_few(monkeypatch):
    def counting(errors, *rest):
        rounds.append(errors.counts().tolist())
        return cover(errors, *rest)

    rounds, cover = [], certificates._cover
    monkeypatch.setattr(certificates, "SECONDS_OF_ROUNDS", 60)
    monkeypatch.setattr("exactcert.impl.certificates.peeling.MOST_ERRORS_A_POINT", 0)
    monkeypatch.setattr(certificates, "_cover", counting)
    large = [[0, 2, 4, 6, at] for at in range(10, 31)]
    found = minimum_cover(errors_of([*large, [4, 5, 7], [0, 1], [2, 3]]), batch=2)
    assert (rounds, found) == ([[2, 2], [2, 2, 3]], Cover((0, 2, 4), 3, (21, 22, 23)))
    rounds.clear()
    for count in (4, 5):
        minimum_cover(from_lists([[0, 1]] * count, 32), batch=2)
    minimum_cover(from_lists([[0, 1]] * 3, 2), batch=2)
    assert list(map(len, rounds)) == [4, 2, 2]


def test_a_hard_part_gives_way_to_the_whole(monkeypatch):
    def counting(errors, *rest):
        sizes.append(len(errors))
        return cover(errors, *rest)

    sizes, cover = [], certificates._cover
    monkeypatch.setattr(certificates, "_cover", counting)
    monkeypatch.setattr(certificates, "SECONDS_OF_ROUNDS", 0)
    found = minimum_cover(errors_of(FIFTEEN), batch=4)
    assert (sizes, len(found.points), found.lower_bound) == ([4, 35], 9, 9)


def test_a_known_bound_ends_the_search():
    found = minimum_cover(errors_of([[81], *shuffled(81, 0)]), at_least=62)
    assert len(found.points) == found.lower_bound == 62


def test_no_set_needs_no_point():
    assert minimum_cover(from_lists([[]], 1)) == Cover((), 0, ())


def test_rows_whose_hashes_collide_are_still_told_apart(monkeypatch):
    salts = iter(np.array([[1, 1], [1, 9]], dtype=np.uint64))
    unlucky = SimpleNamespace(integers=lambda *_, **__: next(salts))
    monkeypatch.setattr(np.random, "default_rng", lambda _: unlucky)
    assert first_of_each(np.array([[3, 1], [1, 3], [3, 1]], np.uint32)).tolist() == [0, 1]


def test_highs_knows_every_option_that_it_is_given(monkeypatch):
    def checked(highs, *option):
        statuses.add(set_option(highs, *option))

    # It ignores an unknown option, and its default gap would stop short of the minimum.
    statuses, set_option = set(), highspy.Highs.setOptionValue
    monkeypatch.setattr(highspy.Highs, "setOptionValue", checked)
    integer_programs.branch_and_cut([[0]], Bounds([0], 0), Deadline())
    assert statuses == {highspy.HighsStatus.kOk}


def test_the_hypotheses_of_each_point_rise():
    assert from_lists([[0, 1, 2]] * 300, 3).transposed()[1].lists() == [list(range(300))] * 3


def test_a_point_is_dropped_for_one_in_more_sets_or_for_an_earlier_twin():
    sets = [[0, 1], [1, 2], [1, 2, 3], [3, 4], [4, 5], [3, 5], [7, 8]]
    assert dominated_points(errors_of(sets)).tolist() == [0, 2, 8]


def test_peeling_takes_a_tree_apart_and_leaves_a_cycle():
    tree = [[child, (child - 1) // 2] for child in range(1, 127)]
    problem = peeled(errors_of([*tree, [200, 201], [201, 202], [200, 202]]), 0, 0, Deadline())
    assert (len(problem.forced), problem.rows.tolist()) == (42, [126, 127, 128])
