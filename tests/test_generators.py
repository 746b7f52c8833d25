"""The strategies reach the cases in which a claim could fail."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import find, given, settings

import exactcert as ec
from exactcert.impl.certificates.error_sets import from_lists
from exactcert.impl.certificates.reductions import greedy_packing
from exactcert.impl.certificates.search import minimum_cover
from exactcert.properties import strategies
from exactcert.properties.transformers.attention import labels
from exactcert.spec.circuits.semantics import depth, truth_table

SEARCH = settings(
    max_examples=100, database=None, derandomize=True, phases=["generate"], deadline=None
)


def has_no_witness(problem):
    return minimum_cover(from_lists(problem.error_sets, len(problem.target))).witness is None


def states(model):
    return ec.trace(model, strategies.token_rows(model)).states


def has_a_tie(model):
    return not np.array_equal(*(states(replace(model, attention=a)) for a in ("average", "unique")))


def saturates(model):
    is_largest = abs(states(model)) == model.format.largest
    return (is_largest[-1] & ~is_largest[0]).any()


HARD_CASES = {
    "a tie in attention": (strategies.transformers(), has_a_tie),
    "saturation": (strategies.transformers(), saturates),
    "a Transformer with both labels": (
        strategies.transformers(),
        lambda m: len(set(labels(m))) == 2,
    ),
    "a weight past 64 bits": (
        strategies.circuits("tc0"),
        lambda c: max(c.gates[-1].weights, default=0) >= 2**64,
    ),
    "a cover that needs the solver": (strategies.problems(8, 20), has_no_witness),
    "t = n": (strategies.triggers(4), lambda trigger: None not in trigger),
    "a huge population": (strategies.urns(), lambda urn: urn[0] > 2**150 and min(urn) > 20),
    "a sample that only just can miss": (strategies.urns(), lambda u: 99 < u[0] == u[1] + u[2]),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_the_generators_reach(case):
    cases, is_hard = HARD_CASES[case]
    assert is_hard(find(cases, is_hard, settings=SEARCH))


def drawn(cases):
    found = []
    SEARCH(given(cases)(lambda case: found.append(case)))()
    return found


def share(flags):
    return np.mean(list(flags))


def inputs_that_matter(circuit):
    table = np.reshape(list(truth_table(circuit).values()), (2,) * circuit.inputs)
    return sum(np.diff(table, axis=axis).any() for axis in range(circuit.inputs))


@pytest.mark.parametrize("family", ["tc0", "ac0", "fan-in-2"])
def test_most_targets_of_the_hardness_theorems_are_real_functions(family):
    targets = [circuit for circuit, _, _ in drawn(strategies.triggered_circuits(family, 3))]
    mattering = list(map(inputs_that_matter, targets))
    assert share(count >= 1 for count in mattering) >= 0.8
    assert share(count >= 2 for count in mattering) >= 0.25
    assert share(depth(circuit) >= 2 for circuit in targets) >= 0.4


def test_many_hypergraphs_have_a_minimum_that_no_packing_shows():
    def has_a_gap(sets):
        minimum = minimum_cover(from_lists(sets, 1 + max(map(max, sets))))
        return len(greedy_packing(dict(enumerate(sets)))) < len(minimum.points)

    assert share(map(has_a_gap, drawn(strategies.hypergraphs()))) >= 0.5
