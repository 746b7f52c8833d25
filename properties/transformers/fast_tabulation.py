"""Looking inside a Transformer, against its forward pass on every input."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any
from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st

from exactcert.impl.circuits.graph import TRUE, XorAndGraph
from exactcert.impl.circuits.questions import in_block
from exactcert.impl.circuits.simulation import Program
from exactcert.impl.transformers import heads, tabulation
from exactcert.impl.transformers.heads import TooManyCases
from exactcert.impl.transformers.tabulation import Tabulation
from exactcert.impl.transformers.terms import Term, Terms
from exactcert.properties.declaration import exhaustive, sampled
from exactcert.properties.runtime.fast_stopping import outcome_of
from exactcert.properties.strategies import transformers, triggers
from exactcert.properties.transformers.attention import labels
from exactcert.spec.ceiling.ladder import majority_weights
from exactcert.spec.certificates.blocks import cube
from exactcert.spec.transformers.attention import classify
from exactcert.spec.transformers.overrides import (
    head_override,
    missing_constants,
    positional_override,
)
from exactcert.spec.transformers.precision import truncate
from exactcert.spec.types.attention import Affine, Transformer
from exactcert.spec.types.functions import Trigger
from exactcert.spec.types.precision import FloatFormat

Accepts = Callable[[Tabulation, Term], int]
MayDiffer = Callable[[Tabulation, Term, Term], int]
Outcomes = Callable[..., dict[tuple[float, ...], int]]


def _values(graph: XorAndGraph, literal: int) -> list[int]:
    rows = np.array(cube(graph.inputs), dtype=bool)
    return list(map(int, Program(graph, [literal]).evaluate(rows)[:, 0]))


def _with_a_trigger(models: st.SearchStrategy[Transformer]) -> st.SearchStrategy[Any]:
    return models.flatmap(lambda model: st.tuples(st.just(model), triggers(model.inputs)))


def _never_averages(*arguments: Any) -> dict[tuple[float, ...], int]:
    graph, bits, head, _, fmt = arguments
    return heads.outcomes(graph, bits, head, "unique", fmt)


@sampled(
    "fast-tabulation",
    "Proposition C.1",
    _with_a_trigger(transformers(max_inputs=6, max_layers=1, max_alphabet=2)),
    broken={"every input is accepted": {"accepts": lambda *_: TRUE}},
    effort=0.4,
)
def a_tabulated_transformer_gives_its_labels(
    case: tuple[Transformer, Trigger], accepts: Accepts = Tabulation.accepts
) -> None:
    """The gates made from a one-layer Transformer's cases give its label on every input, in any
    format, and likewise on a block."""
    model, trigger = case
    table = dict(zip(cube(model.inputs), labels(model), strict=True))
    for block in ((None,) * model.inputs, trigger):
        graph, terms = XorAndGraph(block.count(None)), Terms(model.format)
        gates = Tabulation(terms, graph, in_block(block, graph.input_literals()))
        given = _values(graph, accepts(gates, terms.logit(model)))
        inputs = [in_block(block, x) for x in cube(graph.inputs)]
        assert given == [table[x] for x in inputs]
    assert given[-1] == classify(model, inputs[-1])


def _variants(model: Transformer, trigger: Trigger) -> Iterator[tuple[Transformer, bool]]:
    """Models like this one, and whether they may differ from it only on the trigger's block."""
    yield model, True
    if not missing_constants(model.format):
        yield head_override(model, trigger, 0), True
        yield positional_override(model, trigger, 1), True
    opposite = tuple(tuple(-w for w in row) for row in model.readout.weight)
    yield replace(model, readout=Affine(opposite, model.readout.bias)), False
    yield replace(model, embedding=model.embedding[::-1]), False
    yield replace(model, causal=not model.causal), False
    yield replace(model, attention="unique"), False


@sampled(
    "fast-shared-structure",
    "Theorem C.2",
    _with_a_trigger(transformers(max_inputs=4, max_alphabet=2)),
    broken={"what two Transformers do not share never matters": {"may_differ": lambda *_: 0}},
    effort=0.15,
)
def two_transformers_differ_only_where_they_may(
    case: tuple[Transformer, Trigger], may_differ: MayDiffer = Tabulation.may_differ
) -> None:
    """Two Transformers give the same label wherever their shared structure says that they must.
    For a deceiver of any depth, that is everywhere outside its trigger's block."""
    model, trigger = case
    block = {in_block(trigger, x) for x in cube(trigger.count(None))}
    for other, is_confined in _variants(model, trigger):
        graph, terms = XorAndGraph(model.inputs), Terms(model.format)
        gates = Tabulation(terms, graph, graph.input_literals())
        try:
            suspects = _values(graph, may_differ(gates, terms.logit(model), terms.logit(other)))
        except TooManyCases:
            assert not is_confined
            continue
        rows = zip(cube(model.inputs), suspects, labels(model), labels(other), strict=True)
        for x, is_suspect, ours, theirs in rows:
            assert is_suspect or ours == theirs
            assert not (is_suspect and is_confined) or x in block


@exhaustive(
    "fast-tabulation-limits",
    "Proposition C.1",
    lambda: [FloatFormat(4, 3), FloatFormat(8, 23, "toward-zero")],
    broken={"a tie goes to the leftmost position": {"outcomes": _never_averages}},
)
def a_long_average_is_tabulated_or_refused(
    fmt: FloatFormat, outcomes: Outcomes = heads.outcomes
) -> None:
    """A head that averages 40 votes has one outcome for each rounded mean, and a table past its
    limit is refused (two formats)."""
    n, largest = 40, Fraction(fmt.largest)
    graph = XorAndGraph(n)
    votes = np.repeat([[[-fmt.largest]], [[fmt.largest]]], n, axis=1)
    head = heads.Projections(queries=0 * votes, keys=0 * votes, values=votes)
    found = outcomes(graph, graph.input_literals(), head, "average", fmt)
    cases = Program(graph, list(found.values())).evaluate(np.tri(n + 1, n, -1, dtype=bool))
    for ones, row in enumerate(cases):
        mean = float(truncate(largest * (2 * ones - n) / n, fmt))
        assert [result for result, is_it in zip(found, row, strict=True) if is_it] == [(mean,)]
    terms = Terms(fmt)
    logit = terms.logit(majority_weights(n, fmt))
    gates = Tabulation(terms, graph, graph.input_literals())
    for module, limit in ((heads, "MOST_TOTALS"), (tabulation, "MOST_CASES")):
        with patch.object(module, limit, math.isqrt(n)):
            assert outcome_of(lambda: gates.accepts(logit)) is TooManyCases
