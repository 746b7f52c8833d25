"""Proposition C.1, executable: a Transformer as a threshold circuit, simulated layer by layer."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce

from exactcert.spec.circuits.semantics import pruned
from exactcert.spec.transformers.gate_arithmetic import ONE, GateArithmetic, Number, combination
from exactcert.spec.transformers.matrices import transposed
from exactcert.spec.transformers.precision import truncated_sqrt
from exactcert.spec.types.attention import Affine, Head, Layer, Matrix, Transformer, Vector, linear
from exactcert.spec.types.circuits import Circuit, Draft

State = list[Number]

ROUNDING_DEPTH = 2
"""A row of thresholds, and a row of binary digits."""
PRODUCT_DEPTH = 1
"""An AND for each pair of wires."""
COMPARISON_DEPTH = 1


def depth_bound(model: Transformer) -> int:
    """A depth that the circuit never exceeds. It depends on the layers and stages, and not on n."""
    affine = mean = centring = quotient = residual = stage = ROUNDING_DEPTH
    norm = score = PRODUCT_DEPTH + ROUNDING_DEPTH
    view = affine + mean + centring + norm + quotient
    choice = 2 * COMPARISON_DEPTH  # A score with each other score, and its wins with their number.
    average = PRODUCT_DEPTH + quotient
    attention = view + affine + score + choice + average + affine + residual
    feedforward = view + affine + affine + residual
    readout = len(model.readout.bias) * stage + COMPARISON_DEPTH
    return len(model.layers) * (attention + feedforward) + readout


def wire_bound(model: Transformer) -> int:
    """At least as many wires as are made. It is cubic in n, from comparing all pairs of scores."""
    n = model.inputs
    fmt = model.format
    levels = fmt.bottom_code + 1 + fmt.top_code
    digits = int((fmt.largest - fmt.lowest) / fmt.magnitude(1)).bit_length()

    def rounding(fan_in: int) -> int:
        # Each level reads the operand and is read by each digit. A product's AND has two wires.
        return levels * (fan_in + digits) + 2 * fan_in

    def affine(weight: Matrix) -> int:
        return sum(rounding(digits * (1 + sum(map(bool, row)))) for row in weight)

    binary_operation = rounding(2 * digits)
    residual = model.width * binary_operation

    def view(projection: Matrix) -> int:
        centring = quotients = len(projection) * binary_operation
        mean = norm = rounding(len(projection) * digits**2)
        return affine(projection) + mean + centring + norm + quotients

    total = affine(model.readout.weight) + digits
    for index, layer in enumerate(model.layers):
        queries = 1 if index == len(model.layers) - 1 else n
        # In the first layer each position depends on one input, which takes no gates at all.
        positions, wires = (n, digits) if index else (0, 0)
        operand = wires + 2  # A number's digits, or else one input and a constant.
        each_query = affine(layer.output.weight) + residual
        for head in layer.heads:
            maps = affine(head.query.weight + head.key.weight + head.value.weight)
            total += positions * (view(head.projection) + maps)
            scores = n * rounding(len(head.key.bias) * operand**2)
            choices = n * n * (2 * digits + 1)  # Two scores into each comparison, and one wire out.
            averages = len(head.value.bias) * rounding(n * operand + n)  # A sum, and its count.
            each_query += scores + choices + averages
        if block := layer.feedforward:
            maps = affine(block.up.weight + block.down.weight)
            each_query += view(block.projection) + maps + residual
        total += queries * each_query
    return total


def threshold_circuit(model: Transformer) -> Circuit:
    """The circuit for a Transformer on bits. Only the final token is followed through the last layer."""
    draft = Draft(model.inputs)
    gates = GateArithmetic(draft, model.format)

    def apply_layer(states: list[State], index: int) -> list[State]:
        first = model.inputs - 1 if index == len(model.layers) - 1 else 0
        return _layer(gates, model.layers[index], states, range(first, model.inputs), model)

    embedded = [_embedded(i, *vectors) for i, vectors in enumerate(transposed(model.embedding))]
    *_, final = reduce(apply_layer, range(len(model.layers)), embedded)
    stages = zip(model.readout.weight, model.readout.bias, strict=True)
    logit = reduce(partial(_add_stage, gates, final), stages, Number())
    verdict = gates.at_least(logit)
    if verdict.terms:
        [output] = verdict.terms
    else:
        output = draft.threshold([], [], 0 if verdict.constant else 1)
    return pruned(draft.circuit(output))


def _add_stage(
    gates: GateArithmetic, h: State, logit: Number, stage: tuple[Vector, float]
) -> Number:
    weight, bias = stage
    return gates.rounded(combination([(1, logit), (bias, ONE), *zip(weight, h, strict=True)]))


def _embedded(position: int, off: Vector, on: Vector) -> State:
    """Each coordinate is affine in the position's bit."""
    bit = Number(terms={position: Fraction(1)})
    return [combination([(a, ONE), (-a, bit), (b, bit)]) for a, b in zip(off, on, strict=True)]


def _affine(
    gates: GateArithmetic, layer: Affine, x: State, then: Callable[[Fraction], Fraction] = Fraction
) -> State:
    rows = zip(layer.weight, layer.bias, strict=True)
    sums = [combination([(b, ONE), *zip(w, x, strict=True)]) for w, b in rows]
    return [gates.rounded(total, then) for total in sums]


def _relu(x: Fraction) -> Fraction:
    return max(x, Fraction(0))


def _dot(gates: GateArithmetic, x: State, y: Sequence[Number]) -> Number:
    return combination((1, gates.times(a, b)) for a, b in zip(x, y, strict=True))


def _view(gates: GateArithmetic, projection: Matrix, h: State) -> State:
    fmt = gates.format
    x = _affine(gates, linear(projection), h)
    centre = gates.rounded(combination((Fraction(1, len(x)), x_i) for x_i in x))
    centred = [gates.rounded(combination([(1, x_i), (-1, centre)])) for x_i in x]
    # A zero norm becomes one so large that every quotient is at most a quarter of the least
    # positive number, and rounds to 0.
    huge = 4 * Fraction(fmt.reach) / Fraction(fmt.magnitude(1))
    norm = gates.rounded(
        _dot(gates, centred, centred), lambda square: truncated_sqrt(square, fmt) or huge
    )
    return [gates.quotient(c, norm) for c in centred]


def _attend(
    gates: GateArithmetic, head: Head, states: list[State], queries: range, model: Transformer
) -> list[State]:
    views = [_view(gates, head.projection, h) for h in states]
    keys = [_affine(gates, head.key, view) for view in views]
    values = [_affine(gates, head.value, view) for view in views]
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
            hidden = _affine(gates, block.up, _view(gates, block.projection, h), then=_relu)
            h = residual(h, _affine(gates, block.down, hidden))
        results.append(h)
    return results
