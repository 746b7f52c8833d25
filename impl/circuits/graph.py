"""Circuits lowered to two-input AND and XOR: what is simulated, given to solvers and written out.

A literal is twice a node's number, plus 1 if negated. Node 0 is false, and the inputs follow it.
Equal nodes are made once, so whatever two circuits share is computed once.
"""

from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

from exactcert.impl.circuits.gate_table import CODES, GateTable, in_place_of, renamed, rows_of
from exactcert.impl.circuits.nodes import AND as AND
from exactcert.impl.circuits.nodes import XOR as XOR
from exactcert.impl.circuits.nodes import Node as Node
from exactcert.impl.circuits.nodes import Nodes, as_wires, by_wire, leading_nodes
from exactcert.impl.runtime.arrays import Indices, indices
from exactcert.spec.types.circuits import Circuit, Kind, Wire, ports

FALSE, TRUE = 0, 1
MOST_FACTORS = 32
"""Factoring takes quadratic time, so it is kept to products and sums of about a look-up table's size."""


class XorAndGraph:
    """Nodes in topological order. Without `with_xor` it is an and-inverter graph."""

    def __init__(self, inputs: int, with_xor: bool = True) -> None:
        self.inputs = inputs
        self.nodes = Nodes(inputs)
        self._with_xor = with_xor
        self._sums: dict[tuple[tuple[int, int], ...], list[int]] = {}

    def arrays(self) -> Indices:
        """A copy of the nodes, with a row for each."""
        return self.nodes.rows()

    def to_bytes(self) -> bytes:
        """The nodes as machine integers, for another process on this machine."""
        return indices([self.inputs]).tobytes() + self.arrays().tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "XorAndGraph":
        """The graph that `to_bytes` gave, with the same literals."""
        numbers = np.frombuffer(content, dtype=np.int64)
        graph = cls(inputs=int(numbers[0]))
        graph.nodes.extend(numbers[1:].reshape(-1, 3)[len(graph.nodes) :])
        return graph

    def input_literals(self) -> range:
        """The literals of x1 … xn."""
        return range(2, 2 * self.inputs + 2, 2)

    def both(self, a: int, b: int) -> int:
        """The literal of a ∧ b."""
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        return b if a in (TRUE, b) else self.nodes.literal_of(AND, a, b)

    def either(self, a: int, b: int) -> int:
        """The literal of a ∨ b."""
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        """The literal of a ⊕ b. Negations move to the result, so that equal nodes are found."""
        flip = (a ^ b) & 1
        a, b = sorted((a & ~1, b & ~1))
        if a in (FALSE, b):
            return a ^ b ^ flip
        if self._with_xor:
            return self.nodes.literal_of(XOR, a, b) ^ flip
        return self.both(self.both(a, b) ^ 1, self.either(a, b)) ^ flip

    def all(self, literals: Iterable[int]) -> int:
        """Their AND, as a balanced tree."""
        return _balanced(self.both, literals, TRUE)

    def any(self, literals: Iterable[int]) -> int:
        """Their OR, as a balanced tree."""
        return _balanced(self.either, literals, FALSE)

    def at_least(
        self, literals: Iterable[int], weights: Iterable[int], threshold: int, in_row: bool = False
    ) -> int:
        """Σ w·z ≥ θ, by binary adders with as many columns as the weights need.

        `in_row` says that other gates compare the same sum, so that it is best kept whole.
        """
        terms = []
        for literal, weight in zip(literals, weights, strict=True):
            if weight < 0:
                literal, weight = literal ^ 1, -weight
                threshold += weight
            if literal == TRUE:
                threshold -= weight
            elif literal != FALSE and weight:
                terms.append((literal, weight))
        if threshold <= 0:
            return TRUE
        if threshold > sum(weight for _, weight in terms):
            return FALSE
        if in_row:
            return self._compared(tuple(terms), threshold)
        # A term that decides the gate alone needs no adder. This covers ANDs, ORs and overrides.
        sufficient = [literal for literal, weight in terms if weight >= threshold]
        terms = [term for term in terms if term[1] < threshold]
        slack = sum(weight for _, weight in terms) - threshold
        necessary = [literal for literal, weight in terms if weight > slack]
        if slack < 0:
            return self.any(sufficient)
        threshold -= sum(weight for _, weight in terms if weight > slack)
        rest = tuple(term for term in terms if term[1] <= slack)
        reached = self._compared(rest, threshold) if threshold > 0 else TRUE
        return self.any([*sufficient, self.all([*necessary, reached])])

    def _compared(self, terms: tuple[tuple[int, int], ...], threshold: int) -> int:
        reached = TRUE
        for place, bit in enumerate(self._sum(terms)):
            is_needed = (threshold >> place) & 1
            reached = self.both(bit, reached) if is_needed else self.either(bit, reached)
        return reached

    def _sum(self, terms: tuple[tuple[int, int], ...]) -> list[int]:
        """The bits of Σ w·z for positive weights, lowest first. A row of thresholds shares them."""
        if terms not in self._sums:
            width = sum(weight for _, weight in terms).bit_length()
            columns: list[deque[int]] = [deque() for _ in range(width + 1)]
            for literal, weight in terms:
                while weight:
                    place = weight.bit_length() - 1
                    columns[place].append(literal)
                    weight ^= 1 << place
            for place, column in enumerate(columns[:width]):
                while len(column) > 1:
                    a, b = column.popleft(), column.popleft()
                    c = column.popleft() if column else FALSE
                    half = self.differ(a, b)
                    column.append(self.differ(half, c))
                    columns[place + 1].append(self.either(self.both(a, b), self.both(half, c)))
            self._sums[terms] = [column[0] if column else FALSE for column in columns[:width]]
        return self._sums[terms]

    def add(self, circuit: Circuit, inputs: Sequence[int] | None = None) -> list[int]:
        """The literals of the circuit's outputs, then of any don't-cares."""
        given = self._start(circuit) if inputs is None else indices(inputs)
        signals = circuit.inputs + len(circuit.gates)
        values = array("q", by_wire(np.pad(given, (0, signals - len(given)))).tobytes())

        def factors(wire: Wire) -> frozenset[int]:
            gate = circuit.gates[wire - circuit.inputs] if wire >= circuit.inputs else None
            if gate and gate.kind == "and" and 0 < len(gate.wires) <= MOST_FACTORS:
                return frozenset([values[factor] for factor in gate.wires])
            return frozenset([values[wire]])

        sums = None
        rows = rows_of(circuit, first=len(given) - circuit.inputs)
        for signal, (kind, wires, weights, threshold) in enumerate(rows, len(given)):
            if kind == "and" and len(wires) == 2:  # Most gates of a large circuit.
                literal = self.both(values[wires[0]], values[wires[1]])
            elif kind == "or" and len(wires) > 2:
                literal = self._factored(list(map(factors, wires)))
            elif kind == "threshold":
                sums = sums or _uses_of_sums(circuit)
                in_row = sums[wires, weights] > 2
                literal = self.at_least([values[w] for w in wires], weights, threshold, in_row)
            else:
                literal = self._plain_gate(kind, [values[wire] for wire in wires])
            values[signal], values[~signal] = literal, literal ^ 1
        return [values[wire] for wire in ports(circuit)]

    def _start(self, circuit: Circuit) -> Indices:
        """The literals of the circuit's first signals: its inputs, and any gates taken at once.

        A large circuit is often a graph already, or starts with one. An empty graph takes that
        part whole, and has the same nodes as if it had made them one by one.
        """
        signals = circuit.inputs
        is_empty = len(self.nodes) == circuit.inputs + 1 == self.inputs + 1
        if is_empty and isinstance(circuit.gates, GateTable):
            leading = leading_nodes(circuit.inputs, circuit.gates)
            self.nodes.extend(leading)
            signals += len(leading)
        return 2 * np.arange(1, signals + 1)

    def _factored(self, products: list[frozenset[int]]) -> int:
        """An OR of ANDs, with shared literals taken out. A look-up table shrinks by half."""
        terms: list[int] = []
        while products and len(terms) < MOST_FACTORS:
            uses = Counter(chain(*products))
            if max(uses.values(), default=0) < 2:
                break
            [(common, _)] = uses.most_common(1)
            inside = self._factored([p - {common} for p in products if common in p])
            terms.append(self.both(common, inside))
            products = [p for p in products if common not in p]
        return self.any(terms + [self.all(sorted(p)) for p in products])

    def _plain_gate(self, kind: Kind, literals: list[int]) -> int:
        if kind == "not":
            return literals[0] ^ 1
        if kind == "xor":
            return _balanced(self.differ, literals, FALSE)
        return self.all(literals) if kind == "and" else self.any(literals)

    def cone(self, roots: Iterable[int]) -> list[int]:
        """The gates that the roots depend on, in order."""
        firsts, seconds = self.nodes.firsts, self.nodes.seconds
        needed = bytearray(len(self.nodes))
        for root in roots:
            needed[root >> 1] = 1
        found = []
        for node in range(len(self.nodes) - 1, self.inputs, -1):
            if needed[node]:
                needed[firsts[node] >> 1] = needed[seconds[node] >> 1] = 1
                found.append(node)
        return found[::-1]


def lowered(circuit: Circuit, with_xor: bool) -> Circuit:
    """The same function in two-input ANDs, XORs if allowed, and perhaps the constant 0."""
    graph = XorAndGraph(circuit.inputs, with_xor)
    roots = graph.add(circuit)
    cone = indices(graph.cone(roots))
    nodes = graph.arrays()[cone]
    kinds = np.where(nodes[:, 0] == XOR, CODES["xor"], CODES["and"])
    fan_ins = np.full(len(cone), 2)
    if FALSE in roots or TRUE in roots:
        kinds, fan_ins = np.append(kinds, CODES["or"]), np.append(fan_ins, 0)
    kept = np.concatenate((np.arange(1, circuit.inputs + 1), cone, [0]))
    signal_of_node = np.empty(len(graph.nodes), dtype=np.int64)
    signal_of_node[kept] = np.arange(len(kept))
    wires = renamed(as_wires(nodes[:, 1:].ravel()), signal_of_node)
    ends = renamed(as_wires(indices(roots)), signal_of_node)
    return in_place_of(circuit, GateTable.unweighted(kinds, fan_ins, wires), ends)


def _uses_of_sums(circuit: Circuit) -> Counter[tuple[tuple[Wire, ...], tuple[int, ...]]]:
    """How many threshold gates have each choice of wires and weights."""
    rows = rows_of(circuit)
    return Counter((wires, weights) for kind, wires, weights, _ in rows if kind == "threshold")


def _balanced(combine: Callable[[int, int], int], literals: Iterable[int], empty: int) -> int:
    level = list(literals)
    while len(level) > 2:
        unpaired = level[-1:] if len(level) % 2 else []
        level = [*map(combine, level[::2], level[1::2]), *unpaired]
    if len(level) == 2:
        return combine(*level)
    return level[0] if level else empty
