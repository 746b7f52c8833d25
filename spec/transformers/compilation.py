"""Proposition C.1, executable: a Transformer as a threshold circuit, simulated layer by layer."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from exactcert.spec.circuits.semantics import pruned
from exactcert.spec.transformers.gate_arithmetic import ONE, GateArithmetic, Number, combination
from exactcert.spec.transformers.matrices import transposed
from exactcert.spec.transformers.precision import truncated_sqrt
from exactcert.spec.types.attention import Affine, Head, Layer, Matrix, Transformer, Vector, linear
from exactcert.spec.types.circuits import Circuit, Draft

State = list[Number]

ROUNDING_DEPTH = 2
"""A row of thresholds, and a row of binary digits."""


def depth_bound(model: Transformer) -> int:
    """A depth that the circuit never exceeds. It depends on the layers and stages, and not on n."""
    view = 5 * ROUNDING_DEPTH + 1
    attention = view + 5 * ROUNDING_DEPTH + 5
    feedforward = view + 3 * ROUNDING_DEPTH
    readout = len(model.readout.bias) * ROUNDING_DEPTH + 1
    return len(model.layers) * (attention + feedforward) + readout


def wire_bound(model: Transformer) -> int:
    """At least as many wires as are made. It is cubic in n, from comparing all pairs of scores."""
    n, levels = model.inputs, 2 * model.format.top_code + 1
    digits = int(2 * model.format.largest / model.format.magnitude(1)).bit_length()

    def rounding(fan_in: int) -> int:
        return levels * (fan_in + digits) + 2 * fan_in

    def affine(weight: Matrix) -> int:
        return sum(rounding(digits * (1 + sum(map(bool, row)))) for row in weight)

    def view(projection: Matrix) -> int:
        r = len(projection)
        return affine(projection) + 2 * r * rounding(2 * digits) + 2 * rounding(r * digits**2)

    total = affine(model.readout.weight) + digits
    for index, layer in enumerate(model.layers):
        queries = 1 if index == len(model.layers) - 1 else n
        # In the first layer each position depends on one input, which takes no gates at all.
        positions, wires = (n, digits) if index else (0, 0)
        each_query = affine(layer.output.weight) + model.width * rounding(2 * digits)
        for head in layer.heads:
            maps = affine(head.query.weight + head.key.weight + head.value.weight)
            total += positions * (view(head.projection) + maps)
            each_query += n * rounding(len(head.key.bias) * (wires + 2) ** 2)
            each_query += n * n * (2 * digits + 1)
            each_query += len(head.value.bias) * rounding(n * (wires + 3))
        if block := layer.feedforward:
            each_query += view(block.projection) + affine(block.up.weight + block.down.weight)
            each_query += model.width * rounding(2 * digits)
        total += queries * each_query
    return total


def threshold_circuit(model: Transformer) -> Circuit:
    """The circuit for a Transformer on bits. Only the final token is followed through the last layer."""
    draft = Draft(model.inputs)
    gates = GateArithmetic(draft, model.format)
    states = [_embedded(i, *vectors) for i, vectors in enumerate(transposed(model.embedding))]
    for index, layer in enumerate(model.layers, 1):
        first = model.inputs - 1 if index == len(model.layers) else 0
        states = _layer(gates, layer, states, range(first, model.inputs), model)
    logit = Number()
    for a, b in zip(model.readout.weight, model.readout.bias, strict=True):
        logit = gates.rounded(combination([(1, logit), (b, ONE), *zip(a, states[-1], strict=True)]))
    verdict = gates.at_least(logit)
    if not verdict.terms:
        return pruned(draft.circuit(draft.threshold([], [], 1 - int(verdict.constant))))
    return pruned(draft.circuit(*verdict.terms))


def _embedded(position: int, off: Vector, on: Vector) -> State:
    """Each coordinate is affine in the position's bit."""
    bit = Number(terms={position: Fraction(1)})
    return [combination([(a, ONE), (-a, bit), (b, bit)]) for a, b in zip(off, on, strict=True)]


def _affine(gates: GateArithmetic, layer: Affine, x: State, relu: bool = False) -> State:
    rows = zip(layer.weight, layer.bias, strict=True)
    sums = [combination([(b, ONE), *zip(w, x, strict=True)]) for w, b in rows]
    return [gates.rounded(total, partial(max, Fraction(0)) if relu else Fraction) for total in sums]


def _dot(gates: GateArithmetic, x: State, y: Sequence[Number]) -> Number:
    return combination((1, gates.times(a, b)) for a, b in zip(x, y, strict=True))


def _view(gates: GateArithmetic, projection: Matrix, h: State) -> State:
    fmt, x = gates.format, _affine(gates, linear(projection), h)
    centre = gates.rounded(combination((Fraction(1, len(x)), x_i) for x_i in x))
    centred = [gates.rounded(combination([(1, x_i), (-1, centre)])) for x_i in x]
    # A zero norm becomes one so large that every quotient rounds to 0.
    huge = 4 * Fraction(fmt.largest) / Fraction(fmt.magnitude(1))
    norm = gates.rounded(
        _dot(gates, centred, centred), lambda square: truncated_sqrt(square, fmt) or huge
    )
    return [gates.quotient(c, norm) for c in centred]


def _attend(
    gates: GateArithmetic, head: Head, states: list[State], queries: range, model: Transformer
) -> list[State]:
    views = [_view(gates, head.projection, h) for h in states]
    keys, values = ([_affine(gates, part, v) for v in views] for part in (head.key, head.value))
    results = []
    for i in queries:
        query = _affine(gates, head.query, views[i])
        visible = keys[: i + 1] if model.causal else keys
        scores = [gates.rounded(_dot(gates, query, key)) for key in visible]
        chosen = [_is_chosen(gates, scores, j, model) for j in range(len(scores))]
        count = combination((1, bit) for bit in chosen)
        columns = transposed(values[: len(scores)])
        results.append([gates.quotient(_dot(gates, chosen, column), count) for column in columns])
    return results


def _is_chosen(gates: GateArithmetic, scores: list[Number], j: int, model: Transformer) -> Number:
    """Score j is at least every other, and under unique attention beats each earlier one."""
    wins = []
    for k, other in enumerate(scores):
        may_tie = model.attention == "average" or k >= j
        wins += gates.above(combination([(1, scores[j]), (-1, other)]), [(Fraction(0), may_tie)])
    return gates.at_least(combination((1, win) for win in wins), len(wins))


def _layer(
    gates: GateArithmetic, layer: Layer, states: list[State], queries: range, model: Transformer
) -> list[State]:
    def residual(h: State, update: State) -> State:
        return [
            gates.rounded(combination([(1, a), (1, b)])) for a, b in zip(h, update, strict=True)
        ]

    heads = [_attend(gates, head, states, queries, model) for head in layer.heads]
    results = []
    for at, i in enumerate(queries):
        mixed = [y for head in heads for y in head[at]]
        h = residual(states[i], _affine(gates, layer.output, mixed))
        if block := layer.feedforward:
            hidden = _affine(gates, block.up, _view(gates, block.projection, h), relu=True)
            h = residual(h, _affine(gates, block.down, hidden))
        results.append(h)
    return results
