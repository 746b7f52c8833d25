"""BLIF's models, which use one another as subcircuits, flattened into one."""

from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from exactcert.formats.circuits import limits, yosys_cells
from exactcert.formats.circuits.wiring import Wiring
from exactcert.spec.types.errors import InputError


@dataclass
class Instance:
    """A `.subckt` or a `.gate`."""

    line: int
    model: str
    connections: dict[str, str]
    """The signal on each port."""


@dataclass
class Model:
    """What stands between `.model` and `.end`."""

    wiring: Wiring = field(default_factory=Wiring)
    instances: list[Instance] = field(default_factory=list)
    dont_cares: "Model | None" = None
    is_black_box: bool = False
    refusal: InputError | None = None
    """Why it cannot be read, which matters only if it is used."""

    @cached_property
    def ports(self) -> set[str]:
        """The names of its inputs and outputs, once it has been read."""
        return {name for name, _ in self.wiring.inputs + self.wiring.outputs}


def flattened(top: Model, models: dict[str, Model], infers_ports: bool = False) -> Wiring:
    """The model's wiring, with each subcircuit's own signals under a prefix such as `adder#3.`"""
    _check_size(top, _used_models(top, models))
    if infers_ports:
        _infer_ports(top, models)
    flat, copies = top.wiring, 0
    pending = top.instances[::-1]
    while pending:
        instance = pending.pop()
        model, copies = models[instance.model], copies + 1
        names = _Renaming(instance.connections, prefix=f"{instance.model}#{copies}.")
        for line, cell_type, terminals in model.wiring.cells():
            flat.add_cell(line, cell_type, [names[name] for name in terminals])
        for nested in reversed(model.instances):
            connections = {port: names[name] for port, name in nested.connections.items()}
            pending.append(Instance(nested.line, nested.model, connections))
    return flat


def _infer_ports(top: Model, models: dict[str, Model]) -> None:
    """The format's rule: what nothing defines is an input, and what nothing reads is an output."""
    wiring = top.wiring
    read = {name: line for line, _, terminals in wiring.cells() for name in terminals[:-1]}
    defined = {terminals[-1]: line for line, _, terminals in wiring.cells()}
    for instance in reversed(top.instances):
        inputs = dict(models[instance.model].wiring.inputs)
        for port, name in instance.connections.items():
            (read if port in inputs else defined)[name] = instance.line
    wiring.inputs = [(name, line) for name, line in read.items() if name not in defined]
    wiring.outputs = [(name, line) for name, line in defined.items() if name not in read]


class _Renaming(dict[str, str]):
    """A port takes the name of the signal on it. No name in a file has a #, so the rest are new."""

    def __init__(self, connections: dict[str, str], prefix: str) -> None:
        super().__init__(connections)
        self._prefix = prefix

    def __missing__(self, name: str) -> str:
        return self._prefix + name


def _used_models(top: Model, models: dict[str, Model]) -> dict[str, Model]:
    """Those that the top one needs, each checked and with Yosys's cells in place."""
    used: dict[str, Model] = {}
    pending = [top]
    while pending:
        model = pending.pop()
        _link(model, models)
        for instance in model.instances:
            if instance.model not in used:
                used[instance.model] = models[instance.model]
                pending.append(models[instance.model])
    for model in used.values():
        # One that drove its own input would otherwise define a signal of the model around it.
        model.wiring.require_single_drivers()
    return used


def _link(model: Model, models: dict[str, Model]) -> None:
    """Make cells of the instances whose logic is not in the file, and define Yosys's constants."""
    if model.refusal:
        raise model.refusal
    instances, model.instances = model.instances, []
    for instance in instances:
        inner = models.get(instance.model)
        if inner is None or inner.is_black_box:
            _add_library_cell(model.wiring, instance, is_declared=inner is not None)
            continue
        for port, name in instance.connections.items():
            if port not in inner.ports:
                raise InputError(f"line {instance.line}: {instance.model} has no port {port!r}")
            model.wiring.mention(name)
        model.instances.append(instance)
    model.wiring.imply(yosys_cells.CONSTANTS)


def _add_library_cell(wiring: Wiring, instance: Instance, is_declared: bool) -> None:
    place, name = f"line {instance.line}", instance.model
    cell = yosys_cells.CELLS.get(name)
    if cell is not None and instance.connections.keys() == {*cell.inputs, yosys_cells.OUTPUT}:
        terminals = [instance.connections[port] for port in (*cell.inputs, yosys_cells.OUTPUT)]
        wiring.add_cell(instance.line, cell.type, terminals)
    elif cell is not None and name.startswith("$_"):
        raise InputError(f"{place}: {name} has the ports {', '.join(cell.inputs)} and Y")
    elif is_declared:
        raise InputError(f"{place}: model {name!r} is a black box, so its function is unknown")
    elif not name.startswith("$"):
        raise InputError(
            f"{place}: model {name!r} is not in this file, so it needs another file; "
            "write its logic as .names"
        )
    elif any(mark in name.lower() for mark in yosys_cells.REGISTERS):
        raise limits.sequential(place, name)
    else:
        raise InputError(f"{place}: {name} is not a plain gate; run Yosys's techmap or synth first")


def _check_size(top: Model, models: dict[str, Model]) -> None:
    """Refuse a model that contains itself, or whose copies would be too many."""
    sizes: dict[str, int] = {}

    def size_of(model: Model) -> int:
        size = len(model.wiring)
        for instance in model.instances:
            size += 1 + len(instance.connections) + sizes[instance.model]
            limits.require_within(size, limits.MOST_GATES, "signals", instance.line)
        return size

    uses = {name: [inner.model for inner in model.instances] for name, model in models.items()}
    try:
        for name in TopologicalSorter(uses).static_order():
            sizes[name] = size_of(models[name])
    except CycleError as cycle:
        name = cycle.args[1][0]
        raise InputError(f"line {models[name].instances[0].line}: {name} contains itself") from None
    size_of(top)
