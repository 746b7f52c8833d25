"""Espresso's PLA: two levels, binary variables, all six types of cover, and XORs of terms."""

from dataclasses import replace
from pathlib import Path

from exactcert.formats.bits import as_text
from exactcert.formats.circuits import limits
from exactcert.formats.circuits.cell_types import product_term, sum_of
from exactcert.formats.circuits.designs import Design, PlainDesign
from exactcert.formats.circuits.names import port_names, text_of
from exactcert.formats.files import numbered_lines
from exactcert.spec.circuits.semantics import evaluate
from exactcert.spec.types.circuits import Circuit, Draft, Kind, Wire, ports, signal_of
from exactcert.spec.types.errors import InputError

Row = tuple[str, str]
"""A pattern of inputs, and a mark for each output."""

_TYPES = ("f", "r", "fd", "fr", "dr", "fdr", "esop")
_HINTS = (".phase", ".pair")  # They steer a minimiser, and leave the function as it is.
_SYNONYMS = str.maketrans("42", "1-", " \t|")


Settings = dict[str, tuple[int, list[str]]]
"""For each keyword, its line and its words."""


def read(path: Path) -> Design:
    """The covers as two levels of gates, with any don't-cares."""
    settings, numbered = _settings_and_rows(path)
    inputs, outputs = _count(settings, ".i"), _count(settings, ".o")
    line_of_type, words = settings.get(".type", (0, ["fd"]))
    kind = "".join(words).lower()
    if kind not in _TYPES:
        raise InputError(f"line {line_of_type}: .type is one of {', '.join(_TYPES)}")
    # Espresso's manual reads 3 as ~ and its code as 0. The two agree unless there is an OFF-set.
    three = "3" if "r" in kind else "~"
    rows = _rows([(number, row.replace("3", three)) for number, row in numbered], inputs, outputs)
    if ".e" not in settings:
        promised = _count(settings, ".p") if ".p" in settings else 1
        if len(rows) < promised:
            last = max(line for line, _ in (*numbered, *settings.values()))
            raise InputError(
                f"line {last}: the file ends after {len(rows)} product terms; is it whole?"
            )
    input_names = _names(settings, ".ilb", inputs)
    output_names = _names(settings, ".ob", outputs)
    if kind == "esop":
        circuit = _exclusive_sums(inputs, outputs, rows, line_of_type)
    else:
        circuit = _circuit(inputs, outputs, rows, kind)
    return PlainDesign(replace(circuit, input_names=input_names, output_names=output_names))


def _settings_and_rows(path: Path) -> tuple[Settings, list[tuple[int, str]]]:
    settings: Settings = {}
    numbered: list[tuple[int, str]] = []
    for number, line in numbered_lines(path):
        text = line.partition("#")[0]
        if not text.startswith("."):
            row = text.translate(_SYNONYMS)
            # Espresso passes over a title, which many benchmark files have.
            is_title = not settings and row.strip("01-~3")
            if row and not is_title:
                numbered.append((number, row))
            continue
        keyword, *words = text.split()
        keyword = ".e" if keyword.lower() == ".end" else keyword.lower()
        if keyword not in (".i", ".o", ".ilb", ".ob", ".type", ".p", ".e", *_HINTS):
            raise InputError(f"line {number}: {keyword[:20]} is not part of a binary-valued PLA")
        if keyword in settings:
            raise InputError(f"line {number}: a second {keyword}")
        settings[keyword] = number, words
        if keyword == ".e":
            break
    return settings, numbered


def _count(settings: Settings, keyword: str) -> int:
    if keyword not in settings:
        raise InputError(f"a PLA needs a {keyword} line")
    line, words = settings[keyword]
    if len(words) != 1 or not words[0].isdecimal() or len(words[0]) > 18:
        raise InputError(f"line {line}: {keyword} takes one number")
    limit = limits.MOST_GATES if keyword == ".p" else limits.MOST_PORTS
    limits.require_within(int(words[0]), limit, f"in {keyword}", line)
    return int(words[0])


def _names(settings: Settings, keyword: str, count: int) -> tuple[str, ...] | None:
    if keyword not in settings:
        return None
    line, names = settings[keyword]
    if len(names) != count:
        raise InputError(f"line {line}: {keyword} has {len(names)} names, not {count}")
    return tuple(names)


def _rows(numbered: list[tuple[int, str]], inputs: int, outputs: int) -> list[Row]:
    """A long row may be folded over several lines, but must end where a line does."""
    rows, row, first = [], "", 0
    for number, text in numbered:
        if not row:
            first = number
        row += text
        if len(row) > inputs + outputs or row[:inputs].strip("01-") or row.strip("01-~"):
            break
        if len(row) == inputs + outputs:
            rows.append((row[:inputs], row[inputs:]))
            row = ""
    if row:
        raise InputError(f"line {first}: expected {inputs} of 0, 1 and -, then {outputs} outputs")
    return rows


def _exclusive_sums(inputs: int, outputs: int, rows: list[Row], line_of_type: int) -> Circuit:
    """Each output is the XOR of the terms that mark it 1, as EXORCISM writes them."""
    if any("-" in marks for _, marks in rows):
        raise InputError(f"line {line_of_type}: type esop has no don't-cares, but an output is -")
    draft = Draft(inputs)
    terms = [(product_term(draft, range(inputs), pattern), marks) for pattern, marks in rows]
    sums = [[term for term, marks in terms if marks[at] == "1"] for at in range(outputs)]
    return draft.circuit(*(draft.add("xor", wires) for wires in sums))


def _circuit(inputs: int, outputs: int, rows: list[Row], kind: str) -> Circuit:
    draft = Draft(inputs)
    terms = [(product_term(draft, range(inputs), pattern), marks) for pattern, marks in rows]

    def marked(output: int, symbols: str) -> Wire:
        return sum_of(draft, [term for term, marks in terms if marks[output] in symbols])

    values = [marked(at, "1") if "f" in kind else ~marked(at, "0") for at in range(outputs)]
    dont_cares = None
    if kind == "fr":
        dont_cares = tuple(~marked(at, "01") for at in range(outputs))
    elif "d" in kind and any("-" in marks for _, marks in rows):
        dont_cares = tuple(marked(at, "-") for at in range(outputs))
    circuit = replace(draft.circuit(*values), dont_cares=dont_cares)
    if "f" in kind and "r" in kind:  # Last, so that the check's own gates stay out of the circuit.
        covers = [[marked(at, mark) for mark in "10-"] for at in range(outputs)]
        _require_consistent(draft, covers, kind)
    return circuit


def _require_consistent(draft: Draft, covers: list[list[Wire]], kind: str) -> None:
    """No input is in both an ON-set and its OFF-set, and the three sets of type fdr hold them all."""
    from exactcert.impl.circuits.sat import accepted_input  # Few files need a solver.

    faults: dict[str, Wire] = {}
    for at, (on, off, free) in enumerate(covers):
        faults[f"output {at} is both 1 and 0"] = draft.add("and", [on, off])
        if kind == "fdr":
            in_some_set = draft.add("or", [on, off, free])
            faults[f"output {at} is in none of the three sets"] = ~in_some_set
    checker = draft.circuit(*faults.values())
    x = accepted_input(checker)
    if x is not None:
        fault = list(faults)[evaluate(checker, x).index(1)]
        raise InputError(f"{fault} on input {as_text(x)}")


def as_bytes(circuit: Circuit) -> bytes:
    """A PLA of type fd, for a circuit in two levels."""
    outputs = len(circuit.outputs)
    marks: dict[tuple[str, str], list[str]] = {}
    for at, wire in enumerate(ports(circuit)):
        mark = "1" if at < outputs else "-"  # The don't-cares follow the outputs.
        for term in _operands(circuit, wire, "or"):
            row = marks.setdefault((_pattern(circuit, term), mark), ["0"] * outputs)
            row[at % outputs] = mark
    rows = [(pattern, "".join(row)) for (pattern, _), row in marks.items()]
    if not rows:  # ABC finds no ports without a row.
        rows = [("-" * circuit.inputs, "0" * outputs)]
    input_names, output_names = port_names(circuit, "#")
    lines = [f".i {circuit.inputs}", f".o {outputs}"]
    if circuit.input_names:
        lines.append(" ".join([".ilb", *input_names]))
    if circuit.output_names:
        lines.append(" ".join([".ob", *output_names]))
    lines += [f".p {len(rows)}", *map(" ".join, rows), ".e"]
    return text_of(lines)


def _pattern(circuit: Circuit, term: Wire) -> str:
    marks = ["-"] * circuit.inputs
    for wire in _operands(circuit, term, "and"):
        marks[signal_of(wire)] = "1" if wire >= 0 else "0"
    return "".join(marks)


def _operands(circuit: Circuit, wire: Wire, kind: Kind) -> tuple[Wire, ...]:
    """The wires that a gate of this kind joins. Where there is only one, the gate is left out."""
    if wire >= circuit.inputs:
        gate = circuit.gates[wire - circuit.inputs]
        if gate.kind == kind:
            return gate.wires
    return (wire,)
