"""The nodes of an XOR-AND graph, as columns of machine integers in which each stands once."""

from array import array
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.circuits.gate_table import CODES, GateTable
from exactcert.impl.runtime.arrays import Indices

AND, XOR = 0, 1

Node = tuple[int, int, int]
"""The operation and its two literals."""

Numbers = TypeVar("Numbers", int, Indices)

_MOST_LITERALS = 1 << 31
"""More than memory could hold. A node is looked up by one number, with its literals as digits."""


class Nodes:
    """The constant and the inputs, whose rows are all 0, and then the gates."""

    def __init__(self, inputs: int) -> None:
        self._inputs = inputs
        self.operations, self.firsts, self.seconds = array("q"), array("q"), array("q")
        self.extend(np.zeros((1 + inputs, 3), dtype=np.int64))

    def __len__(self) -> int:
        return len(self.operations)

    def __getitem__(self, node: int) -> Node:
        return self.operations[node], self.firsts[node], self.seconds[node]

    def rows(self) -> Indices:
        """A copy, with a row for each node."""
        return np.column_stack((self.operations, self.firsts, self.seconds))

    def extend(self, rows: Indices) -> None:
        """Append nodes that are known to be new."""
        columns = self.operations, self.firsts, self.seconds
        for column, entries in zip(columns, rows.T, strict=True):
            column.frombytes(entries.tobytes())
        vars(self).pop("_literals", None)

    def literal_of(self, operation: int, a: int, b: int) -> int:
        """The literal of this node, which is appended unless it is there already."""
        new = 2 * len(self.operations)
        literal = self._literals.setdefault(_key(operation, a, b), new)
        if literal == new:
            self.operations.append(operation)
            self.firsts.append(a)
            self.seconds.append(b)
        return literal

    @cached_property
    def _literals(self) -> dict[int, int]:
        """Each gate's literal, by its key. A graph that is only read never needs this."""
        first_gate = 1 + self._inputs
        keys = _key(*self.rows()[first_gate:].T)
        return dict(zip(keys.tolist(), range(2 * first_gate, 2 * len(self), 2), strict=True))


def leading_nodes(inputs: int, table: GateTable) -> Indices:
    """The table's first gates as nodes, for as long as each is an AND that makes a new one."""
    count = _length_of_run((table.kinds == CODES["and"]) & (table.fan_ins == 2))
    literal_of_wire = by_wire(2 * np.arange(1, inputs + count + 1))
    first, second = literal_of_wire[table.wires[: 2 * count]].reshape(count, 2).T
    a, b = np.minimum(first, second), np.maximum(first, second)
    nodes = np.column_stack((np.full(count, AND), a, b))
    _, first_uses = np.unique(_key(*nodes.T), return_index=True)
    is_new = np.zeros(count, dtype=bool)
    is_new[first_uses] = True
    reads_two_nodes = (a >> 1) != (b >> 1)
    return nodes[: _length_of_run(is_new & reads_two_nodes)]


def by_wire(literals: Indices) -> Indices:
    """From a literal for each signal, one for each wire. ~s is an index that counts from the end."""
    return np.concatenate((literals, literals[::-1] ^ 1))


def as_wires(literals: Indices) -> Indices:
    """Each literal as a wire that reads its node's number."""
    return np.where(literals & 1, ~(literals >> 1), literals >> 1)


def _key(operation: Numbers, a: Numbers, b: Numbers) -> Numbers:
    return 2 * (a * _MOST_LITERALS + b) + operation


def _length_of_run(holds: NDArray[np.bool_]) -> int:
    """How many are true before the first that is false."""
    return int(np.append(holds, False).argmin())
