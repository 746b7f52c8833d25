"""A circuit's gates as arrays, so that a million of them need no million objects."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, starmap
from operator import attrgetter, eq
from typing import get_args, overload

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.runtime.arrays import Indices, indices, offsets_of, owners_of, runs
from exactcert.spec.types.circuits import Circuit, Gate, Kind, PackedGates, Wire

KINDS: tuple[Kind, ...] = get_args(Kind)
CODES = {kind: code for code, kind in enumerate(KINDS)}

FEWEST_PACKED = 5_000
"""A smaller circuit keeps a tuple of gates, which the spec reads faster."""

_ROWS_AT_ONCE = 4096

Row = tuple[Kind, tuple[Wire, ...], tuple[int, ...], int]
"""The fields of a gate."""


@dataclass(frozen=True, eq=False, repr=False)
class GateTable(PackedGates):
    """It can be indexed, sliced, added, compared, hashed and printed like the tuple of its gates."""

    kinds: NDArray[np.uint8]
    """Positions in `KINDS`."""
    starts: Indices
    """Gate g reads `wires[starts[g] : starts[g + 1]]`."""
    wires: Indices
    weights: NDArray[np.object_]
    """A tuple for each gate, since weights may have any size."""
    thresholds: NDArray[np.object_]

    @classmethod
    def of(cls, gates: Sequence[Gate]) -> "GateTable":
        """The gates as a table, which they may be already."""
        if isinstance(gates, GateTable):
            return gates
        return cls(
            kinds=np.fromiter((CODES[gate.kind] for gate in gates), np.uint8),
            starts=offsets_of(indices(len(gate.wires) for gate in gates)),
            wires=indices(chain.from_iterable(gate.wires for gate in gates)),
            weights=np.fromiter((gate.weights for gate in gates), object),
            thresholds=np.fromiter((gate.threshold for gate in gates), object),
        )

    @classmethod
    def unweighted(cls, kinds: Indices, fan_ins: Indices, wires: Indices) -> "GateTable":
        """A table that has no threshold gate."""
        weights = np.empty(len(kinds), dtype=object)
        weights.fill(())
        thresholds = np.zeros(len(kinds), dtype=object)
        return cls(kinds.astype(np.uint8), offsets_of(fan_ins), wires, weights, thresholds)

    @classmethod
    def joined(cls, *tables: "GateTable") -> "GateTable":
        """One table after another, with their wires as they are."""
        return cls(
            kinds=np.concatenate([table.kinds for table in tables]),
            starts=offsets_of(np.concatenate([table.fan_ins for table in tables])),
            wires=np.concatenate([table.wires for table in tables]),
            weights=np.concatenate([table.weights for table in tables]),
            thresholds=np.concatenate([table.thresholds for table in tables]),
        )

    @property
    def fan_ins(self) -> Indices:
        """How many wires each gate reads."""
        return np.diff(self.starts)

    def take(self, chosen: Indices) -> "GateTable":
        """The gates at these positions, with their wires as they are."""
        starts, places = runs(self.starts, chosen)
        weights, thresholds = self.weights[chosen], self.thresholds[chosen]
        return GateTable(self.kinds[chosen], starts, self.wires[places], weights, thresholds)

    def are_well_formed(self, inputs: int) -> bool:
        """Each gate reads only earlier signals, and has the wires and weights of its kind."""
        fan_ins = self.fan_ins
        weight_counts = np.where(self.kinds == CODES["threshold"], fan_ins, 0)
        return (
            reads_only_earlier(inputs, self.starts, self.wires)
            and bool(np.all(fan_ins[self.kinds == CODES["not"]] == 1))
            and list(map(len, self.weights.tolist())) == weight_counts.tolist()
        )

    def rows(self, first: int = 0) -> Iterator[Row]:
        """The fields of each gate, which is several times quicker than making the gates."""
        return chain.from_iterable(map(self._rows_from, range(first, len(self), _ROWS_AT_ONCE)))

    def _rows_from(self, first: int) -> Iterator[Row]:
        end = first + _ROWS_AT_ONCE
        starts = self.starts[first : end + 1]
        wires = tuple(self.wires[starts[0] : starts[-1]].tolist())
        bounds = (starts - starts[0]).tolist()
        return zip(
            [KINDS[code] for code in self.kinds[first:end].tolist()],
            [wires[start:stop] for start, stop in pairwise(bounds)],
            self.weights[first:end].tolist(),
            self.thresholds[first:end].tolist(),
            strict=True,
        )

    def __len__(self) -> int:
        return len(self.kinds)

    def __iter__(self) -> Iterator[Gate]:
        return starmap(Gate, self.rows())

    @overload
    def __getitem__(self, index: int) -> Gate: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Gate, ...]: ...
    def __getitem__(self, index: int | slice) -> Gate | tuple[Gate, ...]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return tuple(self.take(indices(at)))
        wires = tuple(self.wires[self.starts[at] : self.starts[at + 1]].tolist())
        return Gate(KINDS[self.kinds[at]], wires, self.weights[at], self.thresholds[at])

    def __add__(self, later: Iterable[Gate]) -> tuple[Gate, ...]:
        return (*self, *later)

    def __radd__(self, earlier: Iterable[Gate]) -> tuple[Gate, ...]:
        return (*earlier, *self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GateTable | tuple):
            return False
        return len(self) == len(other) and all(map(eq, self, other))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))


def rows_of(circuit: Circuit, first: int = 0) -> Iterator[Row]:
    """The fields of each gate from the `first` on, in whichever form the circuit holds them."""
    if isinstance(circuit.gates, GateTable):
        return circuit.gates.rows(first)
    return map(attrgetter("kind", "wires", "weights", "threshold"), circuit.gates[first:])


def as_gates(table: GateTable) -> Sequence[Gate]:
    """The form in which a circuit of this size holds its gates."""
    return table if len(table) >= FEWEST_PACKED else tuple(table)


def in_place_of(original: Circuit, table: GateTable, ports: Indices) -> Circuit:
    """The original's ports on these gates. `ports` are the outputs, then any don't-cares."""
    count = len(original.outputs)
    outputs, dont_cares = tuple(ports[:count].tolist()), tuple(ports[count:].tolist())
    return replace(original, gates=as_gates(table), outputs=outputs, dont_cares=dont_cares or None)


def signals_of(wires: Indices) -> Indices:
    """The signal that each wire reads."""
    return np.maximum(wires, ~wires)


def renamed(wires: Indices, wire_of_signal: Indices) -> Indices:
    """The wires with another in place of each signal. Those that were negated are negated again."""
    # A wire is its own index into this, since ~s counts from the end.
    return np.concatenate((wire_of_signal, ~wire_of_signal[::-1]))[wires]


def reads_only_earlier(inputs: int, starts: Indices, wires: Indices) -> bool:
    """Whether gates that read these runs of wires are in topological order."""
    return bool(np.all(signals_of(wires) < inputs + owners_of(starts)))
