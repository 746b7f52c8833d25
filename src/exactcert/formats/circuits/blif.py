"""Berkeley BLIF: covers, subcircuits and external don't-cares."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from exactcert.formats.circuits import netlists
from exactcert.formats.circuits.netlists import Definition, Netlist, product_term, sum_of
from exactcert.formats.files import numbered_lines
from exactcert.spec.circuits.semantics import pruned
from exactcert.spec.types.circuits import Circuit, Draft, Gate, Wire, signal_of
from exactcert.spec.types.errors import InputError

# Timing constraints, and the annotations that Yosys adds. None of them changes the function.
_IGNORED = (".area", ".attr", ".clock", ".cname", ".cycle", ".default_", ".delay", ".input_")
_IGNORED_TOO = (".max_input_load", ".output_", ".param", ".wire")


@dataclass
class _Instance:
    line: int
    model: str
    connections: dict[str, str]


@dataclass
class _Model:
    netlist: Netlist = field(default_factory=Netlist)
    instances: list[_Instance] = field(default_factory=list)
    dont_cares: "_Model | None" = None


def read(path: Path) -> Circuit:
    """The file's first model, flattened."""
    models = _models(path)
    if not models:
        raise InputError("the file holds no model")
    top = next(iter(models.values()))
    netlist = _flattened(top, models)
    if not netlist.outputs:
        raise InputError("the model has no output; is the file whole?")
    circuit = netlist.circuit()
    if top.dont_cares is None:
        return circuit
    draft = Draft(circuit.inputs, list(circuit.gates))
    external = top.dont_cares.netlist
    wires = external.build(draft, {name: at for at, name in enumerate(netlist.inputs)})
    declared = dict(external.outputs) or external.definitions
    dont_cares = [wires[n] if n in declared else draft.add("or", []) for n, _ in netlist.outputs]
    return draft.in_place_of(circuit, [*circuit.outputs, *dont_cares])


def _statements(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The words of each line, with comments dropped and continued lines joined."""
    words: list[str] = []
    first = 0
    for number, line in numbered_lines(path):
        text = line.partition("#")[0].rstrip()
        if not words:
            first = number
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            yield first, words
            words = []
    if words:
        raise InputError(f"line {first}: the file ends in the middle of a continued line")


def _models(path: Path) -> dict[str, _Model]:
    models: dict[str, _Model] = {}
    model: _Model | None = None
    rows: list[list[str]] | None = None
    fan_in = line = 0
    closes_models = False
    for line, (first, *words) in _statements(path):
        if not first.startswith("."):
            if rows is None:
                raise InputError(
                    f"line {line}: expected a command such as .names, not {first[:40]!r}"
                )
            rows.append(_row([first, *words], fan_in, rows, line))
            continue
        command, rows = first.lower(), None
        if command == ".model" or not models:
            name = " ".join(words) if command == ".model" else ""
            if name in models:
                raise InputError(f"line {line}: there are two models named {name!r}")
            model = models[name] = _Model()
        if model is None:
            raise InputError(f"line {line}: {first[:40]} comes after .end")
        if command == ".names" and words:
            rows, fan_in = [], len(words) - 1
            model.netlist.define(words[-1], Definition(line, words[:-1], partial(_cover, rows)))
        elif command == ".exdc":
            model.dont_cares = _Model()
            model = model.dont_cares
        elif command == ".end":
            model, closes_models = None, True
        elif command != ".model":
            _declare(model, command, words, line)
    if rows == [] and fan_in:
        raise InputError(f"line {line}: the file ends before the rows of this .names")
    if closes_models and model is not None:
        raise InputError(
            f"line {line}: the last model lacks the .end that another has; is the file whole?"
        )
    return models


def _declare(model: _Model, command: str, words: list[str], line: int) -> None:
    if command in (".inputs", ".input"):
        for name in words:
            model.netlist.add_input(name, line)
    elif command in (".outputs", ".output"):
        model.netlist.outputs += [(name, line) for name in words]
    elif command in (".conn", ".barbuf") and len(words) == 2:
        model.netlist.define(words[1], Definition(line, words[:1], netlists.buffer))
    elif command == ".subckt" and words and all("=" in word for word in words[1:]):
        model.instances.append(_Instance(line, words[0], dict(w.split("=", 1) for w in words[1:])))
    elif command in (".latch", ".mlatch", ".start_kiss"):
        raise netlists.sequential(f"line {line}", command)
    elif command in (".gate", ".search", ".blackbox"):
        raise InputError(f"line {line}: {command} needs another file; write the logic as .names")
    elif not command.startswith(_IGNORED + _IGNORED_TOO):
        raise InputError(f"line {line}: unknown or incomplete command {command[:40]!r}")


def _row(words: list[str], fan_in: int, earlier: list[list[str]], line: int) -> list[str]:
    pattern, value = "".join(words[:-1]), words[-1]
    if len(pattern) != fan_in or pattern.strip("01-") or value not in ("0", "1"):
        raise InputError(f"line {line}: expected {fan_in} of 0, 1 and -, a space, and 0 or 1")
    if earlier and earlier[0][1] != value:
        raise InputError(f"line {line}: one cover lists both where it is 0 and where it is 1")
    return [pattern, value]


def _cover(rows: list[list[str]], draft: Draft, wires: list[Wire]) -> Wire:
    if [pattern for pattern, _ in rows] in (["01", "10"], ["10", "01"]):
        wire = draft.add("xor", wires)
    else:
        wire = sum_of(draft, [product_term(draft, wires, pattern) for pattern, _ in rows])
    return ~wire if rows and rows[0][1] == "0" else wire


def _flattened(top: _Model, models: dict[str, _Model]) -> Netlist:
    """The top model, with each subcircuit's signals copied in under a prefix of their own."""
    _check_hierarchy(models)
    flat, pending, copies = top.netlist, [("", instance) for instance in top.instances], 0
    while pending:
        outer, instance = pending.pop()
        inner, model = f"{copies} ", models[instance.model]
        copies, outputs = copies + 1, dict(model.netlist.outputs)
        for formal, actual in instance.connections.items():
            if formal not in model.netlist.inputs and formal not in outputs:
                raise InputError(f"line {instance.line}: {instance.model} has no port {formal!r}")
            ends = inner + formal, outer + actual
            name, source = ends if formal in model.netlist.inputs else ends[::-1]
            flat.define(name, Definition(instance.line, [source], netlists.buffer))
        for name, definition in model.netlist.definitions.items():
            flat.define(
                inner + name, replace(definition, reads=[inner + r for r in definition.reads])
            )
        pending += [(inner, nested) for nested in model.instances]
    if not flat.inputs and not flat.outputs:  # The format then infers the ports.
        read = {name: d.line for d in flat.definitions.values() for name in d.reads}
        flat.inputs = {name: line for name, line in read.items() if name not in flat.definitions}
        flat.outputs = [(name, d.line) for name, d in flat.definitions.items() if name not in read]
    return flat


def _check_hierarchy(models: dict[str, _Model]) -> None:
    for instance in (instance for model in models.values() for instance in model.instances):
        if instance.model not in models:
            raise InputError(f"line {instance.line}: model {instance.model!r} is not in this file")
    uses = {
        name: [instance.model for instance in model.instances] for name, model in models.items()
    }
    sizes: dict[str, int] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            sizes[name] = len(models[name].netlist.definitions)
            for instance in models[name].instances:
                sizes[name] += 1 + len(instance.connections) + sizes[instance.model]
                netlists.require_within(sizes[name], netlists.MOST_GATES, "signals", instance.line)
    except CycleError as cycle:
        name = cycle.args[1][0]
        raise InputError(f"line {models[name].instances[0].line}: {name} contains itself") from None


def as_bytes(circuit: Circuit) -> bytes:
    """The file of a circuit in plain gates."""
    if not circuit.outputs:
        raise InputError("BLIF cannot hold a circuit with no output")
    inputs, outputs = netlists.port_names(circuit, "#\\=")
    main, exceptions = circuit, []
    if circuit.dont_cares:
        main = pruned(replace(circuit, dont_cares=None))
        exceptions = _exceptions(circuit, inputs, outputs)
    return netlists.text_of([".model top", *_network(main, inputs, outputs), *exceptions, ".end"])


def _exceptions(circuit: Circuit, inputs: list[str], outputs: list[str]) -> list[str]:
    """The network of don't-cares, in which an output that is an input cannot be defined."""
    wires = dict(zip(outputs, circuit.dont_cares or (), strict=True))
    for name in inputs:
        if name in wires and not _is_constant_zero(circuit, wires.pop(name)):
            raise InputError(
                f"BLIF cannot hold the don't-cares of the output {name!r}, which is also an input; "
                "write .pla or .json instead"
            )
    network = pruned(Circuit(circuit.inputs, circuit.gates, tuple(wires.values())))
    return [".exdc", *_network(network, inputs, list(wires))]


def _is_constant_zero(circuit: Circuit, wire: Wire) -> bool:
    return wire >= circuit.inputs and circuit.gates[wire - circuit.inputs] == Gate("or", ())


def _network(circuit: Circuit, inputs: list[str], outputs: list[str]) -> Iterator[str]:
    names = netlists.signal_names(circuit, inputs, outputs)
    yield " ".join([".inputs", *inputs])
    yield " ".join([".outputs", *outputs])
    ends = zip(outputs, circuit.outputs, strict=True)
    copies = [
        (name, Gate("and", (wire,))) for name, wire in ends if wire < 0 or names[wire] != name
    ]
    for name, gate in (*zip(names[circuit.inputs :], circuit.gates, strict=True), *copies):
        yield " ".join([".names", *(names[signal_of(wire)] for wire in gate.wires), name])
        yield from _rows(gate)


def _rows(gate: Gate) -> list[str]:
    all_true = "".join("1" if wire >= 0 else "0" for wire in gate.wires)
    all_false = "".join("0" if wire >= 0 else "1" for wire in gate.wires)
    if gate.kind == "xor":
        return [f"{all_false[0]}{all_true[1]} 1", f"{all_true[0]}{all_false[1]} 1"]
    if gate.kind == "or":
        return [f"{all_false} 0"] if gate.wires else []
    if gate.kind == "not":
        return [f"{all_false} 1"]
    return [f"{all_true} 1".strip()]
