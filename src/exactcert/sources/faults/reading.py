"""From a circuit's file to the source of its faults."""

from pathlib import Path
from typing import get_args

from exactcert.formats.circuits import read_netlist
from exactcert.sources.faults.built import BuiltFaults
from exactcert.sources.faults.circuit import FaultyCircuit
from exactcert.sources.source import Location, Source, SourceOptions
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.faults import FaultModel

MOST_INPUTS_ALWAYS_LISTED = 10
"""Up to here the solvers for tables are quick, and their proofs can be checked without a solver."""


def read_faults(location: Location, options: SourceOptions) -> Source:
    """The faults of the model that the options name."""
    model = options.get("faults")
    if not isinstance(location, str):
        raise InputError("`faults` takes one circuit")
    if model is None or model not in get_args(FaultModel):
        raise InputError(f"{location}: a circuit's hypotheses are its `faults`: stuck-at or gate")
    circuit = FaultyCircuit(read_netlist(location), model)
    source = BuiltFaults(
        circuit=circuit,
        examples=[],
        population=2**circuit.inputs,
        title=circuit.title,
        files=[Path(location)],
    )
    if circuit.inputs <= MOST_INPUTS_ALWAYS_LISTED:
        return source.listed_in_full()
    return source
