"""Named signals, defined in any order: what the text formats have in common."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.circuits.cell_types import CellType
from exactcert.impl.circuits.cells import CellTable, flattened
from exactcert.impl.circuits.gate_table import reads_only_earlier
from exactcert.impl.runtime.arrays import Indices, indices, offsets_of, runs
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.netlists import Cell, Netlist

_UNDEFINED = -1


@dataclass(frozen=True, eq=False)
class WiredDesign:
    """A file whose gates have names, with those gates in order."""

    cells: CellTable
    types: list[CellType]
    """One for each of the table's functions."""
    signal_names: list[str]
    output_names: tuple[str, ...]

    def circuit(self) -> Circuit:
        """The cells' gates, with the ports' names."""
        inputs = tuple(self.signal_names[: self.cells.inputs])
        return replace(flattened(self.cells), input_names=inputs, output_names=self.output_names)

    def netlist(self) -> Netlist:
        """An object for each cell."""
        table, pins = self.cells, tuple(self.cells.pins.tolist())
        inputs, names = self.signal_names[: table.inputs], self.signal_names[table.inputs :]
        types = [self.types[at] for at in table.types.tolist()]
        bounds = pairwise(table.starts.tolist())
        cells = (
            Cell(name, type_.kind, pins[start:end], type_.function)
            for name, type_, (start, end) in zip(names, types, bounds, strict=True)
        )
        outputs = tuple(table.outputs.tolist())
        return Netlist(tuple(inputs), tuple(cells), outputs, self.output_names)


class Wiring:
    """Ports and cells, each with the line that declares it. Nothing is checked until all are in."""

    def __init__(self) -> None:
        self.inputs: list[tuple[str, int]] = []
        self.outputs: list[tuple[str, int]] = []
        self._nets: dict[str, int] = defaultdict(count().__next__)
        """A number for each name, given when it is first seen."""
        self._net_of = self._nets.__getitem__
        self._types: list[CellType] = []
        self._lines = array("q")
        self._terminals = array("q")
        """For each cell, the nets that it reads and then the one that it drives."""

    def __len__(self) -> int:
        return len(self._types)

    def add_cell(self, line: int, cell_type: CellType, terminals: Iterable[str]) -> None:
        """Add a cell, given the names that it reads and then the one that it defines."""
        self._lines.append(line)
        self._types.append(cell_type)
        self._terminals.extend(map(self._net_of, terminals))

    def cells(self) -> Iterator[tuple[int, CellType, list[str]]]:
        """What `add_cell` was given."""
        names, start = list(self._nets), 0
        for line, cell_type in zip(self._lines, self._types, strict=True):
            end = start + cell_type.function.inputs + 1
            yield line, cell_type, [names[net] for net in self._terminals[start:end]]
            start = end

    def add_output(self, name: str, line: int) -> None:
        """Declare an output."""
        self.outputs.append((name, line))
        self.mention(name)

    def mention(self, name: str) -> None:
        """Note a name that something other than a cell uses."""
        self._net_of(name)

    def imply(self, constants: Mapping[str, CellType]) -> None:
        """Define each of these names that is used, but that no line defines."""
        if used := [name for name in constants if name in self._nets]:
            _, defined, _ = self._arrays()
            for name in used:
                if self._nets[name] not in defined:
                    self.add_cell(1, constants[name], [name])

    def require_single_drivers(self) -> None:
        """Refuse a name that is defined twice."""
        _, defined, _ = self._arrays()
        self._signals_of_nets(defined)

    def design(self) -> WiredDesign:
        """The cells in order. A signal that is undefined, defined twice or in a cycle is refused."""
        starts, defined, read = self._arrays()
        signal_of_net = self._signals_of_nets(defined)
        pins = signal_of_net[read]
        outputs = signal_of_net[indices(self._nets[name] for name, _ in self.outputs)]
        names = np.array(list(self._nets), dtype=object)
        if _UNDEFINED in pins:
            pin = int(pins.argmin())
            cell = int(np.searchsorted(starts, pin, side="right")) - 1
            raise _undefined(names[read[pin]], self._lines[cell])
        if _UNDEFINED in outputs:
            raise _undefined(*self.outputs[int(outputs.argmin())])

        inputs = len(self.inputs)
        order = self._order(starts, pins, names[defined])
        old_signals = np.concatenate((np.arange(inputs), inputs + order))
        new_signals = np.argsort(old_signals, kind="stable")
        new_starts, places = runs(starts, order)
        types = {cell_type: at for at, cell_type in enumerate(dict.fromkeys(self._types))}
        table = CellTable(
            inputs,
            functions=[cell_type.function for cell_type in types],
            types=indices(map(types.__getitem__, self._types))[order],
            starts=new_starts,
            pins=new_signals[pins[places]],
            outputs=new_signals[outputs],
        )
        output_names = tuple(name for name, _ in self.outputs)
        return WiredDesign(table, list(types), names[defined[old_signals]].tolist(), output_names)

    def _arrays(self) -> tuple[Indices, Indices, Indices]:
        """Where each cell's pins start, the net that each signal defines, and that of each pin."""
        fan_ins = indices([cell_type.function.inputs for cell_type in self._types])
        terminals = np.array(self._terminals, dtype=np.int64)
        driven = offsets_of(fan_ins + 1)[1:] - 1
        inputs = indices(self._nets[name] for name, _ in self.inputs)
        defined = np.concatenate((inputs, terminals[driven]))
        return offsets_of(fan_ins), defined, np.delete(terminals, driven)

    def _signals_of_nets(self, defined: Indices) -> Indices:
        """Each net's position among the inputs and then the cells."""
        signals = np.full(len(self._nets), _UNDEFINED)
        signals[defined] = np.arange(len(defined))
        repeated = defined[signals[defined] != np.arange(len(defined))]
        if len(repeated):
            name = list(self._nets)[repeated[0]]
            lines = indices([*(line for _, line in self.inputs), *self._lines])
            first, second = np.sort(lines[defined == repeated[0]])[:2]
            raise InputError(f"line {second}: signal {name!r} is already defined on line {first}")
        return signals

    def _order(self, starts: Indices, pins: Indices, signal_names: NDArray[np.object_]) -> Indices:
        """Each cell after those that it reads. The walk keeps its own stack."""
        inputs = len(self.inputs)
        if reads_only_earlier(inputs, starts, pins):
            return np.arange(len(self))
        bounds, sources = starts.data, (pins - inputs).data
        is_open, is_placed = bytearray(len(self)), bytearray(len(self))
        order, stack = array("q"), list(reversed(range(len(self))))
        while stack:
            cell = stack[-1]
            if is_placed[cell]:
                stack.pop()
                continue
            reads = sources[bounds[cell] : bounds[cell + 1]]
            waiting = [source for source in reads if source >= 0 and not is_placed[source]]
            if not waiting:
                is_placed[cell] = True
                order.append(cell)
            elif is_open[cell]:
                name = signal_names[inputs + cell]
                raise InputError(f"line {self._lines[cell]}: signal {name!r} is part of a cycle")
            else:
                is_open[cell] = True
                stack += waiting
        return np.array(order, dtype=np.int64)


def _undefined(name: str, line: int) -> InputError:
    return InputError(f"line {line}: signal {name!r} is never defined; is the file whole?")
