"""The modules of Yosys's JSON netlist, flattened into the one at the top."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any, NamedTuple

from exactcert.formats.circuits.ports import BitOfRisingBus
from exactcert.formats.yosys import FOLDER
from exactcert.spec.types.errors import InputError

MOST_CELLS = 2_000_000

Json = Mapping[str, Any]
Net = int | str
"""A number, or one of the constants."""

CONSTANTS = ("0", "1", "x", "z")
INPUT = "input"


class Driver(NamedTuple):
    """What gives a net its value: a cell of Yosys's, an input or a constant."""

    type: str
    reads: tuple[Net, ...] = ()
    """In the order of its ports' names."""
    source: str = ""

    @property
    def place(self) -> str:
        """The start of a message about it."""
        return _place(self.source)


@dataclass
class FlatModule:
    """Single bits, with no hierarchy left. Nothing about their drivers has been checked."""

    inputs: list[Net] = field(default_factory=list)
    outputs: list[Net] = field(default_factory=list)
    drivers: defaultdict[Net, list[Driver]] = field(default_factory=lambda: defaultdict(list))
    names: dict[Net, str] = field(default_factory=dict)
    """For each net that the author named, its name in the outermost module that has it."""
    taken_names: set[str] = field(default_factory=set)

    def name(self, net: Net, name: str) -> None:
        """Name the net, unless it has a name. An escaped name can look like a bit of a bus."""
        if net not in self.names and net not in CONSTANTS:
            self.names[net] = f"{name} {net}" if name in self.taken_names else name
            self.taken_names.add(name)


def flattened(modules: Mapping[str, Json]) -> FlatModule:
    """The top module, with the nets of an instance `u` named as `u.carry`."""
    name = _top(modules)
    _check_instances(name, modules)
    flat, fresh = FlatModule(), count()
    for constant in CONSTANTS:
        flat.drivers[constant].append(Driver(constant))

    def new_nets() -> defaultdict[Net, Net]:
        return defaultdict(fresh.__next__, {constant: constant for constant in CONSTANTS})

    nets = new_nets()
    _add_ports(flat, modules[name], nets)
    pending = [(modules[name], "", nets)]
    while pending:
        module, prefix, nets = pending.pop()
        for name, wire in module["netnames"].items():
            if not wire["hide_name"]:
                for bit, bit_name in _bits(prefix + _unescaped(name), wire):
                    flat.name(nets[bit], bit_name)
        for name, cell in module["cells"].items():
            if inner := modules.get(cell["type"]):
                inner_nets = new_nets()
                for port, bits in cell["connections"].items():
                    outside = [nets[bit] for bit in bits]
                    inner_nets.update(zip(inner["ports"][port]["bits"], outside, strict=False))
                pending.append((inner, f"{prefix}{_unescaped(name)}.", inner_nets))
            else:
                _add_cell(flat, cell, nets)
    return flat


def _add_ports(flat: FlatModule, module: Json, nets: Mapping[Net, Net]) -> None:
    for port, wire in module["ports"].items():
        if wire["direction"] == "inout":
            raise InputError(
                f"port {_unescaped(port)!r} is an inout; make it an input or an output"
            )
        for bit, name in _bits(_unescaped(port), wire):
            if name in flat.taken_names:
                raise InputError(f"two ports are both named {name!r}")
            flat.name(nets[bit], name)
            (flat.inputs if wire["direction"] == INPUT else flat.outputs).append(nets[bit])
    for net in flat.inputs:
        flat.drivers[net].append(Driver(INPUT))


def _add_cell(flat: FlatModule, cell: Json, nets: Mapping[Net, Net]) -> None:
    reads, drives = list[Net](), list[Net]()
    for port, bits in sorted(cell["connections"].items()):
        side = drives if cell["port_directions"][port] == "output" else reads
        side += [nets[bit] for bit in bits]
    driver = Driver(cell["type"], tuple(reads), cell["attributes"].get("src", ""))
    for net in drives:
        flat.drivers[net].append(driver)


def _bits(name: str, wire: Json) -> Iterator[tuple[Net, str]]:
    """The wire's bits with their names, from the most significant. Yosys lists that one last."""
    bits, lowest = wire["bits"][::-1], wire.get("offset", 0)
    indices = range(lowest, lowest + len(bits))
    if len(bits) == 1 and not lowest:
        names = [name]
    elif wire.get("upto"):
        names = [BitOfRisingBus(f"{name}[{index}]") for index in indices]
    else:
        names = [f"{name}[{index}]" for index in reversed(indices)]
    return zip(bits, names, strict=True)


def _top(modules: Mapping[str, Json]) -> str:
    """The module that is marked as the top, or else the only one that no other uses."""
    written = {name: module for name, module in modules.items() if not name.startswith("$paramod")}
    marked = [name for name, module in written.items() if _is_set(module, "top")]
    # A test bench has no outputs, and does not count.
    functions = {name: module for name, module in modules.items() if _has_outputs(module)}
    used = {
        _as_written(cell["type"], modules)
        for name, module in functions.items()
        for cell in module["cells"].values()
        if cell["type"] in modules
        and _as_written(cell["type"], modules) != _as_written(name, modules)
    }
    unused = [name for name in written if name in functions and _unescaped(name) not in used]
    with_logic = [name for name in unused if not _is_set(modules[name], "blackbox")]
    match [name for name in marked if name in functions] or with_logic or unused:
        case [name]:
            return name
        case [] if not functions:
            raise InputError("it has no module with an output")
        case []:
            raise InputError("each of its modules is used by another, so none is the top")
        case several:
            names = ", ".join(map(_unescaped, several))[:400]
            raise InputError(f"the top module could be any of {names}; write (* top *) before one")


def _check_instances(top: str, modules: Mapping[str, Json]) -> None:
    """Refuse a module that is missing, is a black box, contains itself or is copied too often."""
    uses: dict[str, list[str]] = {}
    pending = [top]
    while pending:
        name = pending.pop()
        if name not in uses:
            cells = modules[name]["cells"].values()
            instances = [
                cell for cell in cells if cell["type"] in modules or cell["type"][0] != "$"
            ]
            for instance in instances:
                _check_instance(instance, modules)
            uses[name] = [instance["type"] for instance in instances]
            pending += uses[name]
    sizes: dict[str, int] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            sizes[name] = len(modules[name]["cells"]) + sum(sizes[inner] for inner in uses[name])
            if sizes[name] > MOST_CELLS:
                raise InputError(f"it has more than the limit of {MOST_CELLS:,} cells")
    except CycleError as cycle:
        name = _as_written(cycle.args[1][0], modules)
        raise InputError(f"module {name!r} contains itself") from None


def _check_instance(instance: Json, modules: Mapping[str, Json]) -> None:
    place, module = _place(instance["attributes"].get("src", "")), modules.get(instance["type"])
    if module is None:
        name = _unescaped(instance["type"])
        raise InputError(f"{place}module {name!r} is not in this file; add it, or `include it")
    name = _as_written(instance["type"], modules)
    if _is_set(module, "blackbox") and _has_outputs(module):
        raise InputError(f"{place}module {name!r} is a black box, so its function is unknown")
    if strays := instance["connections"].keys() - module["ports"].keys():
        port = min(strays)
        which = f"number {port[1:]}" if port.startswith("$") else repr(port)
        raise InputError(f"{place}module {name!r} has no port {which}")


def _as_written(name: str, modules: Mapping[str, Json]) -> str:
    """Yosys makes a module of another name for each choice of parameters."""
    is_derived = name.startswith("$paramod")
    return _unescaped(modules[name]["attributes"].get("hdlname", name) if is_derived else name)


def _has_outputs(module: Json) -> bool:
    return any(port["direction"] != INPUT for port in module["ports"].values())


def _is_set(module: Json, attribute: str) -> bool:
    return bool(module["attributes"].get(attribute, "").strip("0"))


def _unescaped(name: str) -> str:
    """Yosys keeps the backslash of a name that starts with a digit or a dollar."""
    return name.removeprefix("\\")


def _place(source: str) -> str:
    own = [place for place in source.split("|") if place.startswith(f"{FOLDER}/source")]
    return f"{own[0]}: " if own else ""
