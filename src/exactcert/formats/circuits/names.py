"""Names for a circuit's ports and gates that a file can hold."""

import io
import re
from collections.abc import Iterable

from exactcert.spec.types.circuits import Circuit


def port_names(circuit: Circuit, forbidden: str) -> tuple[list[str], list[str]]:
    """Names that the format allows, all different, except that an output may be an input."""
    taken: set[str] = set()

    def allowed(name: str) -> str:
        name = re.sub(rf"[\s\x00-\x1f{re.escape(forbidden)}]", "_", name) or "_"
        while name in taken:
            name = f"{name}_{len(taken)}"
        taken.add(name)
        return name

    given = circuit.input_names or [f"x{i + 1}" for i in range(circuit.inputs)]
    inputs, outputs = list(map(allowed, given)), []
    unclaimed = dict(enumerate(given))
    for at, wire in enumerate(circuit.outputs):
        name = circuit.output_names[at] if circuit.output_names else f"y{at + 1}"
        if unclaimed.get(wire) == name:
            del unclaimed[wire]
            outputs.append(inputs[wire])
        else:
            outputs.append(allowed(name))
    return inputs, outputs


def signal_names(
    circuit: Circuit, inputs: list[str], outputs: list[str], numbers: Iterable[int] | None = None
) -> list[str]:
    """A name for each signal. A gate that is an output takes that output's name."""
    prefix = "n"
    while any(name.startswith(prefix) for name in (*inputs, *outputs)):
        prefix += "_"
    numbers = range(len(circuit.gates)) if numbers is None else numbers
    names = inputs + [f"{prefix}{number}" for number in numbers]
    for name, wire in zip(outputs, circuit.outputs, strict=False):
        if wire >= circuit.inputs:
            names[wire] = name
    return names


def text_of(lines: Iterable[str]) -> bytes:
    """The lines in UTF-8, each with its newline."""
    content = io.StringIO()
    content.writelines(f"{line}\n" for line in lines)
    return content.getvalue().encode()
