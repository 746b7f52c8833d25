"""Evaluate a construction both ways, so that a theorem about it holds for what users run too."""

from exactcert.impl.circuits.simulation import truth_tables
from exactcert.spec.circuits.semantics import truth_table
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.functions import TruthTable


def table_of(circuit: Circuit) -> TruthTable:
    """The first output's truth table, on which the spec's evaluator and the fast one must agree."""
    table = truth_table(circuit)
    assert truth_tables(circuit)[0].tolist() == list(table.values())
    return table
