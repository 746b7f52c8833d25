"""Berkeley BLIF: covers, subcircuits and external don't-cares, with what Yosys and VTR add."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

from exactcert.formats.circuits import cell_types, limits
from exactcert.formats.circuits.cell_types import CellType
from exactcert.formats.circuits.designs import Design
from exactcert.formats.circuits.hierarchy import Instance, Model, flattened
from exactcert.formats.circuits.names import port_names, signal_names, text_of
from exactcert.formats.circuits.wiring import WiredDesign, Wiring
from exactcert.formats.files import ENCODING
from exactcert.impl.circuits.gate_table import rows_of
from exactcert.impl.circuits.structure import extended, pruned
from exactcert.spec.types.circuits import Circuit, Gate, Kind, Wire
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.netlists import Netlist

# Timing constraints, and the annotations of extended BLIF. None of them changes the function.
_IGNORED = ("area", "attr", "clock", "cname", "cycle", "default_", "delay", "input_")
_IGNORED_TOO = ("max_input_load", "output_", "param", "wire")

_COMMENT = re.compile(r"#.*")
_LINE_BREAK = re.compile(r"\\\s*\n")
_CONTINUATION = re.compile(rf"{_LINE_BREAK.pattern}(?:.*{_LINE_BREAK.pattern})*.*")
_BEFORE_A_COMMAND = re.compile(r"\n[^\S\n]*\.(?=\S)")
_NEVER = "#never"
"""A signal for the constant 0. No file can have it, since # starts a comment."""


@dataclass(frozen=True)
class _WithDontCares:
    main: WiredDesign
    exceptions: WiredDesign
    """It has the same inputs, and an output for each of the main network's."""

    def circuit(self) -> Circuit:
        main = self.main.circuit()
        both, dont_cares = extended(main, self.exceptions.circuit(), range(main.inputs))
        return replace(both, dont_cares=tuple(dont_cares))

    def netlist(self) -> Netlist:
        return self.main.netlist()


def read(path: Path) -> Design:
    """The file's first model that is not a black box, flattened."""
    return parse(path.read_text(encoding=ENCODING))


def parse(text: str) -> Design:
    """As `read`, from a file's text."""
    models = _models(text)
    top = next((model for model in models.values() if not model.is_black_box), None)
    if top is None:
        raise InputError("the file holds no model" + (", only black boxes" if models else ""))
    main = flattened(top, models, infers_ports=not top.ports)
    if not main.outputs:
        raise InputError("the model has no output; is the file whole?")
    if top.dont_cares is None:
        return main.design()
    return _WithDontCares(main.design(), _exceptions_to(main, flattened(top.dont_cares, models)))


def _exceptions_to(main: Wiring, external: Wiring) -> WiredDesign:
    """The `.exdc` network on the main one's ports. An output that it leaves out always matters."""
    declared = dict(external.outputs) or {names[-1]: line for line, _, names in external.cells()}
    external.inputs, external.outputs = main.inputs, []
    for name, line in main.outputs:
        external.add_output(name if name in declared else _NEVER, declared.get(name, line))
    external.imply({_NEVER: cell_types.ZERO})
    return external.design()


def _statements(text: str) -> list[str]:
    """The text, cut at the dot of each command. Comments and continuations go, but no newline."""

    def joined(continuation: re.Match[str]) -> str:
        return _LINE_BREAK.sub(" ", continuation[0]) + "\n" * continuation[0].count("\n")

    text = _COMMENT.sub("", text).rstrip()
    if text.endswith("\\"):
        last = text.count("\n") + 1
        raise InputError(f"line {last}: the file ends in the middle of a continued line")
    return _BEFORE_A_COMMAND.split("\n" + _CONTINUATION.sub(joined, text))


def _models(text: str) -> dict[str, Model]:
    preamble, *statements = _statements(text)
    _require_no_rows(preamble, 0)
    models: dict[str, Model] = {}
    model: Model | None = None
    covers: dict[tuple[int, str], CellType] = {}  # Most files repeat a few, so each is read once.
    closes_models = False
    line, next_line = 0, preamble.count("\n") + 1
    command, words, rows = "", list[str](), ""
    for statement in statements:
        line, next_line = next_line, next_line + statement.count("\n") + 1
        head, _, rows = statement.partition("\n")
        words = head.split()
        command = words.pop(0).lower()
        if command == "model" or not models:
            name = " ".join(words) if command == "model" else ""
            if name in models:
                raise InputError(f"line {line}: there are two models named {name!r}")
            model = models[name] = Model()
        if model is None:
            raise InputError(f"line {line}: .{command[:40]} comes after .end")
        if command == "names" and words:
            key = len(words), rows
            cover = covers.get(key) or covers.setdefault(key, _cover(len(words) - 1, rows, line))
            model.wiring.add_cell(line, cover, words)
            continue
        if command == "exdc":
            model.dont_cares = Model()
            model = model.dont_cares
        elif command == "end":
            model, closes_models = None, True
        elif command != "model":
            _declare(model, command, words, line)
        _require_no_rows(rows, line + 1)
    if command == "names" and len(words) > 1 and not rows:
        raise InputError(f"line {line}: the file ends before the rows of this .names")
    if closes_models and model is not None:
        raise InputError(
            f"line {line}: the last model lacks the .end that another has; is the file whole?"
        )
    return models


def _numbered_rows(rows: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    lines = enumerate(map(str.split, rows.split("\n")), first_line)
    return ((line, words) for line, words in lines if words)


def _require_no_rows(rows: str, first_line: int) -> None:
    for line, words in _numbered_rows(rows, first_line) if rows else ():
        raise InputError(f"line {line}: expected a command such as .names, not {words[0][:40]!r}")


def _declare(model: Model, command: str, words: list[str], line: int) -> None:
    if command in ("inputs", "input"):
        model.wiring.inputs += [(name, line) for name in words]
    elif command in ("outputs", "output"):
        for name in words:
            model.wiring.add_output(name, line)
    elif command in ("conn", "barbuf") and len(words) == 2:
        model.wiring.add_cell(line, cell_types.BUFFER, words)
    elif command in ("subckt", "gate") and words and all("=" in word for word in words[1:]):
        model.instances.append(Instance(line, words[0], dict(w.split("=", 1) for w in words[1:])))
    elif command == "blackbox":
        model.is_black_box = True
    elif command in ("latch", "mlatch"):
        model.refusal = model.refusal or limits.sequential(f"line {line}", f".{command}")
    elif command == "start_kiss":
        raise limits.sequential(f"line {line}", ".start_kiss")
    elif command == "search":
        raise InputError(f"line {line}: .search needs another file; write the logic as .names")
    elif not command.startswith(_IGNORED + _IGNORED_TOO):
        raise InputError(f"line {line}: unknown or incomplete command {'.' + command[:40]!r}")


def _cover(fan_in: int, rows: str, line_of_names: int) -> CellType:
    patterns, values = [], set()
    for line, (*marks, value) in _numbered_rows(rows, line_of_names + 1):
        pattern = "".join(marks)
        if len(pattern) != fan_in or pattern.strip("01-") or value not in ("0", "1"):
            raise InputError(f"line {line}: expected {fan_in} of 0, 1 and -, a space, and 0 or 1")
        patterns.append(pattern)
        values.add(value)
        if len(values) > 1:
            raise InputError(f"line {line}: one cover lists both where it is 0 and where it is 1")
    return cell_types.cover(fan_in, patterns, value=0 if "0" in values else 1)


def as_bytes(circuit: Circuit) -> bytes:
    """The file of a circuit in plain gates."""
    if not circuit.outputs:
        raise InputError("BLIF cannot hold a circuit with no output")
    inputs, outputs = port_names(circuit, "#\\=")
    main, exceptions = circuit, []
    if circuit.dont_cares:
        main = pruned(replace(circuit, dont_cares=None))
        exceptions = _exceptions(circuit, inputs, outputs)
    return text_of(chain([".model top"], _network(main, inputs, outputs), exceptions, [".end"]))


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
    names = signal_names(circuit, inputs, outputs)
    yield " ".join([".inputs", *inputs])
    yield " ".join([".outputs", *outputs])
    name_of_wire = names + names[::-1]  # ~s counts from the end.

    def statement(name: str, kind: Kind, wires: tuple[Wire, ...]) -> str:
        terminals = [name_of_wire[wire] for wire in wires]
        signs = "".join(["1" if wire >= 0 else "0" for wire in wires])
        return " ".join([".names", *terminals, name]) + _rows(kind, signs)

    for name, (kind, wires, _, _) in zip(names[circuit.inputs :], rows_of(circuit), strict=True):
        yield statement(name, kind, wires)
    for name, wire in zip(outputs, circuit.outputs, strict=True):
        if wire < 0 or names[wire] != name:
            yield statement(name, "and", (wire,))


@lru_cache
def _rows(kind: Kind, all_true: str) -> str:
    """A gate's rows, each after a newline, given the pattern on which all its wires are true."""
    all_false = all_true.translate(str.maketrans("01", "10"))
    if kind == "xor":
        return f"\n{all_false[0]}{all_true[1]} 1\n{all_true[0]}{all_false[1]} 1"
    if kind == "or":
        return f"\n{all_false} 0" if all_false else ""
    if kind == "not":
        return f"\n{all_false} 1"
    return f"\n{all_true} 1" if all_true else "\n1"
