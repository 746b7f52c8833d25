"""Espresso's PLA: two levels, binary variables, and all six types of cover."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from exactcert.formats.bits import as_text
from exactcert.formats.circuits import netlists
from exactcert.formats.circuits.netlists import product_term, sum_of
from exactcert.formats.files import numbered_lines
from exactcert.impl.circuits.diagrams import two_level_covers
from exactcert.impl.circuits.graph import XorAndGraph
from exactcert.impl.circuits.sat import Search
from exactcert.impl.runtime.deadline import Deadline
from exactcert.spec.types.circuits import Circuit, Draft, Wire
from exactcert.spec.types.errors import InputError

Row = tuple[str, str]
"""A pattern of inputs, and a mark for each output."""

_TYPES = ("f", "r", "fd", "fr", "dr", "fdr")
_HINTS = (".phase", ".pair")  # They steer a minimiser, and leave the function as it is.
_SYNONYMS = str.maketrans("42", "1-", " \t|")


def read(path: Path) -> Circuit:
    settings: dict[str, tuple[int, list[str]]] = {}
    numbered: list[tuple[int, str]] = []
    for number, line in numbered_lines(path):
        text = line.partition("#")[0]
        if not text.startswith("."):
            row = text.translate(_SYNONYMS)
            # Espresso passes over a title, which many benchmark files have.
            is_title = not settings and row.strip("01-~3")
            numbered += [(number, row)] if row and not is_title else []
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
    inputs, outputs = _count(settings, ".i"), _count(settings, ".o")
    line_of_type, words = settings.get(".type", (0, ["fd"]))
    if (kind := "".join(words).lower()) not in _TYPES:
        raise InputError(f"line {line_of_type}: .type is one of {', '.join(_TYPES)}")
    # Espresso's manual reads 3 as ~ and its code as 0. The two agree unless there is an OFF-set.
    three = "3" if "r" in kind else "~"
    rows = _rows([(number, row.replace("3", three)) for number, row in numbered], inputs, outputs)
    if ".e" not in settings and len(rows) < (_count(settings, ".p") if ".p" in settings else 1):
        last = max(line for line, _ in (*numbered, *settings.values()))
        raise InputError(
            f"line {last}: the file ends after {len(rows)} product terms; is it whole?"
        )
    names = _names(settings, ".ilb", inputs), _names(settings, ".ob", outputs)
    return replace(
        _circuit(inputs, outputs, rows, kind), input_names=names[0], output_names=names[1]
    )


def _count(settings: dict[str, tuple[int, list[str]]], keyword: str) -> int:
    if keyword not in settings:
        raise InputError(f"a PLA needs a {keyword} line")
    line, words = settings[keyword]
    if len(words) != 1 or not words[0].isdecimal() or len(words[0]) > 18:
        raise InputError(f"line {line}: {keyword} takes one number")
    limit = netlists.MOST_GATES if keyword == ".p" else netlists.MOST_PORTS
    netlists.require_within(int(words[0]), limit, f"in {keyword}", line)
    return int(words[0])


def _names(
    settings: dict[str, tuple[int, list[str]]], keyword: str, count: int
) -> tuple[str, ...] | None:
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
        row, first = row + text, first if row else number
        if len(row) > inputs + outputs or row[:inputs].strip("01-") or row.strip("01-~"):
            break
        if len(row) == inputs + outputs:
            rows.append((row[:inputs], row[inputs:]))
            row = ""
    if row:
        raise InputError(f"line {first}: expected {inputs} of 0, 1 and -, then {outputs} outputs")
    return rows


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
    graph = XorAndGraph(draft.inputs)
    literals = graph.add(draft.circuit(*chain(*covers)))
    for at in range(len(covers)):
        on, off, free = literals[3 * at : 3 * at + 3]
        faults = {"both 1 and 0": graph.both(on, off)}
        if kind == "fdr":
            faults["in none of the three sets"] = graph.any([on, off, free]) ^ 1
        for fault, literal in faults.items():
            if (x := Search(graph, literal).find(Deadline())) is not None:
                raise InputError(f"output {at} is {fault} on input {as_text(x)}")


def as_bytes(circuit: Circuit) -> tuple[Circuit, bytes]:
    graph, outputs = XorAndGraph(circuit.inputs), len(circuit.outputs)
    marks: dict[tuple[str, str], list[str]] = {}
    for at, blocks in enumerate(two_level_covers(graph, graph.add(circuit))):
        mark = "1" if at < outputs else "-"
        for block in blocks:
            pattern = "".join("-" if bit is None else str(bit) for bit in block)
            marks.setdefault((pattern, mark), ["0"] * outputs)[at % outputs] = mark
    rows = [(pattern, "".join(row)) for (pattern, _), row in marks.items()]
    rows = rows or [("-" * circuit.inputs, "0" * outputs)]  # ABC finds no ports without a row.
    input_names, output_names = netlists.port_names(circuit, "#")
    lines = [f".i {circuit.inputs}", f".o {outputs}"]
    lines += [" ".join([".ilb", *input_names])] if circuit.input_names else []
    lines += [" ".join([".ob", *output_names])] if circuit.output_names else []
    lines += [f".p {len(rows)}", *map(" ".join, rows), ".e"]
    return _circuit(circuit.inputs, outputs, rows, "fd"), netlists.text_of(lines)
