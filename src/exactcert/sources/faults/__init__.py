"""The single faults of a circuit as a source: listed on few inputs, and else with built vectors.

That loads the circuit readers and a solver, which a table does not need, so they are imported late.
"""

from pathlib import Path

from exactcert.sources.source import Location, Reader, Source, SourceOptions

_ONLY_FOR_CIRCUITS = (".aag", ".aig", ".bench", ".blif", ".eblif", ".pla", ".v")


def _is_circuit(location: Location) -> bool:
    return isinstance(location, str) and Path(location).suffix.lower() in _ONLY_FOR_CIRCUITS


def _read(location: Location, options: SourceOptions) -> Source:
    from exactcert.sources.faults.reading import read_faults

    return read_faults(location, options)


FAULTS = Reader("a circuit", _is_circuit, _read, {"faults"}, asked_for_by="faults")
