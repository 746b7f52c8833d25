"""Word-level error as whole commands, against compiled C that runs the same gates on every input."""

import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import exactcert as ec
from benchmarks.timing import PUBLIC_DATA, against_the_best, command, not_run, race, within
from exactcert.impl.circuits.graph import XOR, XorAndGraph
from exactcert.spec.circuits import arithmetic
from exactcert.spec.types.circuits import Draft

PUBLISHED = [
    ("add8u_006", "sum:8", "unsigned"),
    ("add16u_073", "sum:16", "unsigned"),
    ("mul8s_1L2H", "product:8", "signed"),
    ("mul12u_2EF", "product:12", "unsigned"),
]
IN_THE_HEADER = {"WCE": "worst_error", "MAE": "mean_absolute_error", "MSE": "mean_squared_error"}

# As libraries of approximate circuits model them in C. The compiler vectorises the inner loop.
EVERY_INPUT = """
#include <stdint.h>
#include <stdio.h>
static inline uint32_t model(uint32_t x) { %(body)s }
int main(void) {
    uint64_t total = 0, worst = 0;
    unsigned __int128 squares = 0;
    #pragma omp parallel for reduction(+: total, squares) reduction(max: worst)
    for (uint32_t a = 0; a < 1u << %(n)d; a++) {
        uint64_t row = 0;
        for (uint32_t b = 0; b < 1u << %(n)d; b++) {
            uint32_t got = model(a << %(n)d | b), expected = a * b;
            uint64_t distance = got > expected ? got - expected : expected - got;
            total += distance, row += distance * distance;
            worst = distance > worst ? distance : worst;
        }
        squares += row;
    }
    printf("%%lu %%lu %%lu", worst, total, (uint64_t) squares);
}
"""


def measured(path, target, kind="unsigned"):
    said = command("audit", path, "--target", target, "--words", kind, "--json", statuses=[1])
    return json.loads(said)


def published(name, target, kind):
    job = f"Errors of `{name}.v` against `{target}`"
    path = PUBLIC_DATA / "circuits/approximate" / f"{name}.v"
    if not path.exists():
        return not_run(job, "needs the EvoApproxLib circuits")
    ec.load_function(path)  # The first run ever compiles Yosys.
    header = dict(re.findall(r"^// (\S+) = ([0-9.]+)", path.read_text(), re.M))

    def run():
        found = measured(path, target, kind)
        assert all(round(found[key]) == int(header[short]) for short, key in IN_THE_HEADER.items())

    return within(job, run, 10)


def truncated_multiplier(n):
    """Without the partial products of its lowest n / 2 columns."""
    draft = Draft(2 * n)
    terms = [
        (draft.add("and", [n - 1 - i, 2 * n - 1 - j]), 2 ** (i + j))
        for i in range(n)
        for j in range(n)
        if i + j >= n // 2
    ]
    return draft.circuit(*arithmetic.total(draft, terms, 2 * n))


def in_c(circuit):
    graph = XorAndGraph(circuit.inputs)
    outputs = graph.add(circuit)

    def read(literal):
        return f"({'~' * (literal & 1)}n{literal >> 1})"

    lines = ["uint32_t n0 = 0;"]
    lines += [f"uint32_t n{i + 1} = x >> {graph.inputs - 1 - i};" for i in range(graph.inputs)]
    for node in graph.cone(outputs):
        operation, a, b = graph.nodes[node]
        lines.append(f"uint32_t n{node} = {read(a)} {'^' if operation == XOR else '&'} {read(b)};")
    bits = (f"({read(output)} & 1) << {place}" for place, output in enumerate(outputs[::-1]))
    return EVERY_INPUT % {
        "n": graph.inputs // 2,
        "body": f"{' '.join(lines)} return {' | '.join(bits)};",
    }


def against_c(folder, n):
    job = f"Errors of a truncated {n} × {n} multiplier"
    if not shutil.which("cc"):
        return not_run(job, "needs a C compiler")
    circuit, path, program = truncated_multiplier(n), folder / "m.blif", folder / "m"
    ec.convert(circuit, path)
    compiler = ["cc", "-O3", "-march=native", "-fopenmp", "-x", "c", "-", "-o", program]
    subprocess.run(compiler, input=in_c(circuit), text=True, check=True)
    peer = "a C model, not counting its compilation,"
    times, said = race(
        {
            "ours": lambda: measured(path, f"product:{n}"),
            peer: lambda: subprocess.check_output(program),
        },
        rounds=1,
    )
    keys = ("worst_error", "total_absolute_error", "total_squared_error")
    assert [said["ours"][key] for key in keys] == list(map(int, said[peer].split()))
    return against_the_best(job, times, 2)


def wide_adder(folder, n):
    """Its lower half is that of a, so the worst distance is the largest lower half of b."""
    adder = arithmetic.adder(n)
    ec.convert(
        replace(adder, outputs=(*adder.outputs[: -n // 2], *range(n // 2, n))), folder / "a.blif"
    )

    def run():
        assert measured(folder / "a.blif", f"sum:{n}")["worst_error"] == 2 ** (n // 2) - 1

    return within(f"Errors of an approximate {n}-bit adder", run, 10)


def rows():
    for case in PUBLISHED:
        yield published(*case)
    with tempfile.TemporaryDirectory() as folder:
        yield wide_adder(Path(folder), 256)
        yield against_c(Path(folder), 16)
