"""Circuits lowered to two-input AND and XOR: what is simulated, given to solvers and written out.

A literal is twice a node's number, plus 1 if negated. Node 0 is false, and the inputs follow it.
Equal nodes are made once, so whatever two circuits share is computed once.
"""

from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from exactcert.spec.types.circuits import Circuit, Draft, Gate, Wire, ports

FALSE, TRUE = 0, 1
AND, XOR = 0, 1
MOST_FACTORS = 32
"""Factoring takes quadratic time, so it is kept to products and sums of about a look-up table's size."""

Node = tuple[int, int, int]
"""The operation and its two literals."""


class XorAndGraph:
    """Nodes in topological order. Without `with_xor` it is an and-inverter graph."""

    def __init__(self, inputs: int, with_xor: bool = True) -> None:
        self.inputs = inputs
        self.nodes: list[Node] = [(AND, FALSE, FALSE)] * (inputs + 1)
        self._with_xor = with_xor
        self._known: dict[Node, int] = {}
        self._sums: dict[tuple[tuple[int, int], ...], list[int]] = {}

    def to_bytes(self) -> bytes:
        """The nodes as machine integers, for another process on this machine."""
        return array("q", chain([self.inputs], chain.from_iterable(self.nodes))).tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> "XorAndGraph":
        """The graph that `to_bytes` gave, with the same literals."""
        numbers = iter(array("q", content))
        graph = cls(inputs=next(numbers))
        graph.nodes = list(zip(numbers, numbers, numbers, strict=True))
        return graph

    def input_literals(self) -> range:
        """The literals of x1 … xn."""
        return range(2, 2 * self.inputs + 2, 2)

    def _node(self, node: Node) -> int:
        literal = self._known.setdefault(node, 2 * len(self.nodes))
        if literal == 2 * len(self.nodes):
            self.nodes.append(node)
        return literal

    def both(self, a: int, b: int) -> int:
        """The literal of a ∧ b."""
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        return b if a in (TRUE, b) else self._node((AND, a, b))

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
            return self._node((XOR, a, b)) ^ flip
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
        values = list(self.input_literals() if inputs is None else inputs)

        def read(wires: Iterable[Wire]) -> list[int]:
            return [values[wire] if wire >= 0 else values[~wire] ^ 1 for wire in wires]

        sums = Counter((gate.wires, gate.weights) for gate in circuit.gates if gate.weights)
        products: dict[Wire, list[int]] = {}
        for signal, gate in enumerate(circuit.gates, circuit.inputs):
            literals = read(gate.wires)
            if gate.kind == "and" and len(literals) == 2:  # Most gates of a large circuit.
                values.append(self.both(*literals))
            elif gate.kind == "or" and len(literals) > 2:
                terms = (products.get(wire) or read([wire]) for wire in gate.wires)
                values.append(self._factored(list(map(frozenset, terms))))
            elif sums and sums[gate.wires, gate.weights] > 2:
                values.append(self.at_least(literals, gate.weights, gate.threshold, in_row=True))
            else:
                values.append(self._gate(gate, literals))
            if gate.kind == "and" and len(literals) <= MOST_FACTORS:
                products[signal] = literals
        return read(ports(circuit))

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

    def _gate(self, gate: Gate, literals: list[int]) -> int:
        match gate.kind:
            case "and":
                return self.all(literals)
            case "or":
                return self.any(literals)
            case "not":
                return literals[0] ^ 1
            case "xor":
                return _balanced(self.differ, literals, FALSE)
            case "threshold":
                return self.at_least(literals, gate.weights, gate.threshold)

    def cone(self, roots: Iterable[int]) -> list[int]:
        """The gates that the roots depend on, in order."""
        needed = bytearray(len(self.nodes))
        for root in roots:
            needed[root >> 1] = 1
        found = []
        for node in range(len(self.nodes) - 1, self.inputs, -1):
            if needed[node]:
                _, a, b = self.nodes[node]
                needed[a >> 1] = needed[b >> 1] = 1
                found.append(node)
        return found[::-1]


def lowered(circuit: Circuit, with_xor: bool) -> Circuit:
    """The same function in two-input ANDs, XORs if allowed, and perhaps the constant 0."""
    graph = XorAndGraph(circuit.inputs, with_xor)
    draft = Draft(circuit.inputs)
    roots = graph.add(circuit)
    wires = dict(enumerate(range(circuit.inputs), 1))

    def wire_of(literal: int) -> Wire:
        return ~wires[literal >> 1] if literal & 1 else wires[literal >> 1]

    for node in graph.cone(roots):
        operation, a, b = graph.nodes[node]
        wires[node] = draft.add("xor" if operation == XOR else "and", (wire_of(a), wire_of(b)))
    if FALSE in roots or TRUE in roots:
        wires[0] = draft.add("or", ())
    return draft.in_place_of(circuit, list(map(wire_of, roots)))


def _balanced(combine: Callable[[int, int], int], literals: Iterable[int], empty: int) -> int:
    level = list(literals)
    while len(level) > 2:
        unpaired = level[-1:] if len(level) % 2 else []
        level = [*map(combine, level[::2], level[1::2]), *unpaired]
    if len(level) == 2:
        return combine(*level)
    return level[0] if level else empty
