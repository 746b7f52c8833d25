"""The chapter's experiment, and what it says that it left out, as tables and a figure."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import mean, median_low

import numpy as np

from exactcert.audits.plan import audit
from exactcert.experiments.cliffs import TESTING, Cliff, cliff, instances
from exactcert.experiments.laboratory import (
    PROTOCOLS,
    encoder_cliff,
    network_cliff,
    serial_model,
    training_set,
)
from exactcert.experiments.results import Comparison, Outcome, compared
from exactcert.impl.runtime.progress import Progress
from exactcert.reports.figures import COLOURS, draw_curves, panels
from exactcert.reports.pages import Cell, Picture, Section, Table
from exactcert.spec import published
from exactcert.spec.ceiling.cliffs import TESTED_LENGTHS, TRAINED_LENGTHS
from exactcert.spec.circuits import functions
from exactcert.spec.circuits import semantics as circuits

DEPTHS, WIDTHS = (1, 2, 3), (8, 32, 128)
SEEDS, FEWER_SEEDS = 10, 3
SERIAL_LENGTH = 1000
_NOTES = [
    "These tables say what particular runs did. They do not show that a class cannot: PARITY and S₃ "
    "are both in TC⁰, and S₅ is outside it only if TC⁰ ≠ NC¹, which is a conjecture.",
    "Past the horizon a constant answer alternates between 0 and 1 on PARITY, so read the tail mean.",
]


def depth_ceiling(seed: int, full: bool, progress: Progress) -> Outcome:
    seeds, fewer = (range(seed, seed + count) for count in (SEEDS, SEEDS if full else FEWER_SEEDS))
    main = {
        (t, d, PROTOCOLS[t].width): fewer if t == "s5" else seeds
        for t, d in product(PROTOCOLS, DEPTHS)
    }
    sweep = list(product(("parity", "s3"), DEPTHS, WIDTHS))
    runs: dict[tuple[str, int, int], list[Cliff]] = {}
    for done, (setting, chosen) in enumerate(plan := (dict.fromkeys(sweep, fewer) | main).items()):
        progress("Training the laboratory's networks", done / len(plan))
        runs[setting] = [network_cliff(*setting, each) for each in chosen]
    encoders = {task: encoder_cliff(task, seed) for task in PROTOCOLS}
    rows = [
        _summary(task, f"tanh, depth {depth}", runs[task, depth, width])
        for task, depth, width in main
    ]
    rows += [_summary(task, "Transformer encoder", [found]) for task, found in encoders.items()]
    by_length: list[Sequence[Cell]] = [
        (t, d, s, *found.accuracy.values())
        for (t, d, w), chosen in main.items()
        for s, found in zip(chosen, runs[t, d, w], strict=True)
    ]
    widths = [
        _summary(t, f"depth {d}, width {w}", runs[t, d, w][: len(fewer)]) for t, d, w in sweep
    ]
    header = ("task", "model", "seeds", "median cliff", "least", "greatest", "tail mean", "chance")
    tables = [
        Table("depth-ceiling", "Cliffs, over seeds", header, rows),
        Table(
            "depth-ceiling-accuracy",
            "Accuracy at each length",
            ("task", "depth", "seed", *map(str, TESTED_LENGTHS)),
            by_length,
            False,
        ),
        Table("depth-ceiling-width", "Width against depth", header, widths),
        _overlap(seed),
        *_ways_out(seed),
    ]
    by_depth = {(task, depth): runs[task, depth, width] for task, depth, width in main}
    section = Section("The depth ceiling", _NOTES, [_picture(by_depth, encoders)], tables)
    return section, list(_comparisons(by_depth))


def _comparisons(runs: dict[tuple[str, int], list[Cliff]]) -> Iterator[Comparison]:
    for (task, depth), theirs in published.CLIFFS.items():
        found, name = runs[task, depth], f"{PROTOCOLS[task].title}, depth {depth}"
        yield compared(f"median cliff: {name}", theirs, median_low(c.position for c in found))
        their_tail = published.TAIL_THOUSANDTHS[task, depth] / 1000
        yield Comparison(f"tail mean: {name}", their_tail, _tail(found), None)


def _tail(found: Sequence[Cliff]) -> float:
    return round(mean(c.tail_mean or 0.0 for c in found), 3)


def _summary(task: str, model: str, found: Sequence[Cliff]) -> Sequence[Cell]:
    cliffs = [c.position for c in found]
    return (
        task,
        model,
        len(found),
        median_low(cliffs),
        min(cliffs),
        max(cliffs),
        _tail(found),
        round(found[0].chance, 3),
    )


def _picture(runs: dict[tuple[str, int], list[Cliff]], encoders: dict[str, Cliff]) -> Picture:
    figure, axes = panels(len(PROTOCOLS))
    for panel, (task, protocol) in zip(axes, PROTOCOLS.items(), strict=True):
        curves = {}
        for colour, depth in zip(COLOURS, DEPTHS, strict=False):
            table = np.array([list(found.accuracy.values()) for found in runs[task, depth]])
            panel.fill_between(
                TESTED_LENGTHS,
                table.min(axis=0),
                table.max(axis=0),
                color=colour,
                alpha=0.15,
                linewidth=0,
            )
            curves[f"depth {depth}"] = TESTED_LENGTHS, table.mean(axis=0).tolist()
        curves["encoder"] = TESTED_LENGTHS, list(encoders[task].accuracy.values())
        panel.axvline(TRAINED_LENGTHS[-1] + 0.5, color="grey", linewidth=1)
        draw_curves(
            panel,
            curves,
            title=protocol.title,
            xlabel="Length",
            ylabel="Accuracy",
            ylim=(-0.02, 1.02),
        )
    axes[0].legend().remove()
    caption = "Accuracy against length: the mean and the range over seeds. Training stops at the grey line."
    return Picture("depth-ceiling", caption, figure)


def _overlap(seed: int) -> Table:
    rows = list[Sequence[Cell]]()
    for task in PROTOCOLS:
        seen = set(map(bytes, training_set(task, seed)[0]))
        tests = (instances(task, [n], 400, seed=seed, stream=TESTING)[0] for n in TRAINED_LENGTHS)
        rows.append((task, *(mean(float(bytes(row) in seen) for row in test) for test in tests)))
    caption = "Share of the fresh test instances that are also training instances, by length"
    return Table("depth-ceiling-overlap", caption, ("task", *map(str, TRAINED_LENGTHS)), rows)


def _ways_out(seed: int) -> list[Table]:
    wide, serial = list[Sequence[Cell]](), list[Sequence[Cell]]()
    for n in (2, 4, 8, 12):
        circuit = functions.from_table(tuple(x.bit_count() % 2 for x in range(2**n)))
        wide.append(
            (
                n,
                circuits.size(circuit),
                circuits.depth(circuit),
                audit(circuit, f"parity:{n}").verdict,
            )
        )
    lengths = (16, 100, SERIAL_LENGTH - 1, SERIAL_LENGTH)
    for task in ("parity", "s3"):
        found = cliff(
            serial_model(task, seed), task, lengths=lengths, slots=SERIAL_LENGTH, seed=seed
        )
        serial.append((task, *found.accuracy.values()))
    return [
        Table(
            "depth-ceiling-wide",
            "Paying in width: PARITY in two levels",
            ("n", "gates", "depth", "audit"),
            wide,
        ),
        Table(
            "depth-ceiling-serial",
            "Paying in time: accuracy of a learned step, applied serially, by length",
            ("task", *map(str, lengths)),
            serial,
        ),
    ]
