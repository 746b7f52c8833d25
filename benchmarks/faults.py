"""Stuck-at test sets for ISCAS-85, and a complete one for a circuit of 20,000 gates."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import PUBLIC_DATA, Row, command, measured, not_run, seconds

HEADER = "| Job | Ours | Atalanta, not run here | Result | Target | |\n|---|---|---|---|---|---|"
ISCAS = PUBLIC_DATA / "circuits" / "gate-level"

# Faults, those that no input shows, Atalanta's vectors, and the target with its time limit.
CIRCUITS = {
    "c432": (524, 4, 63, 27, 10),
    "c880": (942, 0, 148, 14, 60),
    "c1908": (1_879, 9, 128, 106, 60),
    "c2670": (2_747, 117, 439, 55, 60),
    "c6288": (7_744, 34, 33, 10, 60),
}
TO_BE_PROVED = ("c432", "c1908")
MULTIPLIER_BITS = 59
MOST_SECONDS, MOST_MEGABYTES = 60, 1_024


def multiplier(bits):
    """An array multiplier in BENCH, of about 6·bits² gates."""
    lines = [f"INPUT({word}{place})" for word in "ab" for place in range(bits)]

    def gate(kind, *pins):
        lines.append(f"n{len(lines)} = {kind}({', '.join(pins)})")
        return f"n{len(lines) - 1}"

    columns = [[] for _ in range(2 * bits + 1)]
    for i in range(bits):
        for j in range(bits):
            columns[i + j].append(gate("AND", f"a{i}", f"b{j}"))
    for place, column in enumerate(columns[:-1]):
        while len(column) > 1:
            a, b = column.pop(0), column.pop(0)
            total, carry = gate("XOR", a, b), gate("AND", a, b)
            if column:
                c = column.pop(0)
                total, carry = gate("XOR", total, c), gate("OR", carry, gate("AND", total, c))
            column.append(total)
            columns[place + 1].append(carry)
    return "\n".join([*lines, *(f"OUTPUT({column[0]})" for column in columns[:-1])]) + "\n"


def certified(circuit, folder):
    """The seconds, megabytes and result of `certify` at its defaults, once `verify` agrees."""
    saved = Path(folder, f"{circuit.stem}.json")
    words = ["certify", circuit, "--faults", "stuck-at", "--json", "-o", saved]
    time, megabytes, text = measured([sys.executable, "-m", "exactcert", *words])
    result = json.loads(text)
    if not result["undecided"]:
        command("verify", saved)
    return time, megabytes, result


def described(result):
    bound = "minimum" if result["optimal"] else f"at least {result['lower_bound']}"
    left = f", {len(result['undecided']):,} undecided" if result["undecided"] else ""
    return f"{result['size']} vectors ({bound}), {len(result['indistinguishable'])} redundant{left}"


def iscas_row(name, folder):
    faults, redundant, peer, most, limit = CIRCUITS[name]
    job = f"Stuck-at tests for {name}, {faults:,} faults"
    if not ISCAS.is_dir():
        return not_run(job, "the public data files are not beside this checkout")
    time, _, result = certified(ISCAS / f"{name}.bench", folder)
    assert result["scope"].startswith(f"{faults:,} stuck-at faults"), result["scope"]
    is_complete = not result["undecided"] and len(result["indistinguishable"]) == redundant
    needs_proof = name in TO_BE_PROVED
    is_good = result["size"] <= most and (result["optimal"] or not needs_proof)
    target = f"{most}{' proved' if needs_proof else ''} in {limit} s"
    is_met = is_complete and is_good and time <= limit
    return Row(job, seconds(time), f"{peer} vectors", described(result), target, is_met)


def large_row(folder):
    circuit = Path(folder, "multiplier.bench")
    circuit.write_text(multiplier(MULTIPLIER_BITS))
    time, megabytes, result = certified(circuit, folder)
    return Row(
        f"A complete test set for a multiplier of {circuit.read_text().count('='):,} gates",
        f"{seconds(time)}, {megabytes:.0f} MB",
        "",
        described(result),
        f"{MOST_SECONDS} s, 1 GB",
        not result["undecided"] and time <= MOST_SECONDS and megabytes <= MOST_MEGABYTES,
    )


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for name in CIRCUITS:
            yield iscas_row(name, folder)
        yield large_row(folder)
