"""Hypothesis strategies for the objects of the theory. Each builds valid values; none filters."""

from exactcert.properties.strategies._attention import token_rows, transformers
from exactcert.properties.strategies._blocks import triggered_tables, triggers, truth_tables
from exactcert.properties.strategies._certificates import (
    LABELS,
    Problem,
    hypergraphs,
    problems,
    sampled_problems,
    tolerances,
)
from exactcert.properties.strategies._circuits import circuits, gates, triggered_circuits, weights
from exactcert.properties.strategies._precision import (
    awkward_floats,
    format_values,
    formats,
    roundings,
)
from exactcert.properties.strategies._recogniser import recognisers
from exactcert.properties.strategies._survival import urns

__all__ = [
    "LABELS",
    "Problem",
    "awkward_floats",
    "circuits",
    "format_values",
    "formats",
    "gates",
    "hypergraphs",
    "problems",
    "recognisers",
    "roundings",
    "sampled_problems",
    "token_rows",
    "tolerances",
    "transformers",
    "triggered_circuits",
    "triggered_tables",
    "triggers",
    "truth_tables",
    "urns",
    "weights",
]
