"""The chapter's experiment, and what it says that it left out, as tables and a figure."""

from collections.abc import Iterator, Sequence
from itertools import product
from statistics import mean, median_low
from typing import NamedTuple

import numpy as np

from exactcert.audits.plan import audit
from exactcert.experiments.cliffs import TESTING, TESTS_A_LENGTH, Cliff, cliff, instances
from exactcert.experiments.laboratory import (
    PROTOCOLS,
    encoder_cliff,
    network_cliff,
    serial_model,
    training_set,
)
from exactcert.experiments.results import Comparison, Experiment, Outcome, Setting, compared
from exactcert.reports.figures import COLOURS, draw_curves, panels
from exactcert.reports.pages import Cell, Picture, Section, Table
from exactcert.spec import published
from exactcert.spec.ceiling.cliffs import TESTED_LENGTHS, TRAINED_LENGTHS
from exactcert.spec.circuits import functions, semantics

CHAPTERS_TASKS = ("parity", "s3")
DEPTHS, WIDTHS = (1, 2, 3), (8, 32, 128)
SEEDS, FEWER_SEEDS = 10, 3
"""The chapter's own networks get the first number. What we add gets the second, unless in full."""

WIDE_INPUTS = (2, 4, 8, 12)
SERIAL_LENGTHS = (16, 100, 999, 1000)

_NOTES = [
    "These tables say what particular runs did. They do not show that a class cannot: PARITY and S₃ "
    "are both in TC⁰, and S₅ is outside it only if TC⁰ ≠ NC¹, which is a conjecture.",
    "Past the horizon a constant answer alternates between 0 and 1 on PARITY, so read the tail mean.",
]
_SUMMARY = ("task", "model", "seeds", "median cliff", "least", "greatest", "tail mean", "chance")
_CLIFFS = Table("depth-ceiling", "Cliffs, over seeds", _SUMMARY)
_ACCURACY = Table(
    "depth-ceiling-accuracy",
    "Accuracy at each length",
    ("task", "depth", "seed", *map(str, TESTED_LENGTHS)),
    is_open=False,
)
_WIDTH = Table("depth-ceiling-width", "Width against depth", _SUMMARY)
_OVERLAP = Table(
    "depth-ceiling-overlap",
    "Share of the fresh test instances that are also training instances, by length",
    ("task", *map(str, TRAINED_LENGTHS)),
)
_WIDE = Table(
    "depth-ceiling-wide", "Paying in width: PARITY in two levels", ("n", "gates", "depth", "audit")
)
_SERIAL = Table(
    "depth-ceiling-serial",
    "Paying in time: accuracy of a learned step, applied serially, by length",
    ("task", *map(str, SERIAL_LENGTHS)),
)

Row = Sequence[Cell]


class _Network(NamedTuple):
    task: str
    depth: int
    width: int


Runs = dict[_Network, list[Cliff]]
"""A cliff for each seed, from the first on."""


def _standard(task: str, depth: int) -> _Network:
    return _Network(task, depth, PROTOCOLS[task].width)


def _depth_ceiling(setting: Setting) -> Outcome:
    seed = setting.seed
    fewer = SEEDS if setting.full else FEWER_SEEDS
    standard = [_standard(task, depth) for task, depth in product(PROTOCOLS, DEPTHS)]
    sweep = [_Network(*sizes) for sizes in product(CHAPTERS_TASKS, DEPTHS, WIDTHS)]
    seed_counts = dict.fromkeys([*sweep, *standard], fewer)
    seed_counts |= {network: SEEDS for network in standard if network.task in CHAPTERS_TASKS}
    runs: Runs = {}
    for network, count in seed_counts.items():
        setting.progress("Training the laboratory's networks", len(runs) / len(seed_counts))
        runs[network] = [network_cliff(*network, each) for each in range(seed, seed + count)]
    encoders = {task: encoder_cliff(task, seed) for task in PROTOCOLS}

    cliffs = [_summary(n.task, f"tanh, depth {n.depth}", runs[n]) for n in standard]
    cliffs += [_summary(task, "Transformer encoder", [found]) for task, found in encoders.items()]
    accuracies: list[Row] = [
        (network.task, network.depth, each, *found.accuracy.values())
        for network in standard
        for each, found in enumerate(runs[network], seed)
    ]
    widths = [_summary(n.task, f"depth {n.depth}, width {n.width}", runs[n][:fewer]) for n in sweep]
    tables = [
        _CLIFFS.with_rows(cliffs),
        _ACCURACY.with_rows(accuracies),
        _WIDTH.with_rows(widths),
        _OVERLAP.with_rows(_overlap(task, seed) for task in PROTOCOLS),
        _WIDE.with_rows(map(_wide_circuit, WIDE_INPUTS)),
        _SERIAL.with_rows(_serial_accuracy(task, seed) for task in CHAPTERS_TASKS),
    ]
    section = Section("The depth ceiling", _NOTES, [_picture(runs, encoders)], tables)
    return Outcome(section, list(_comparisons(runs)))


def _comparisons(runs: Runs) -> Iterator[Comparison]:
    for (task, depth), theirs in published.CLIFFS.items():
        found = runs[_standard(task, depth)]
        name = f"{PROTOCOLS[task].title}, depth {depth}"
        yield compared(f"median cliff: {name}", theirs, median_low(run.position for run in found))
        their_tail = published.TAIL_THOUSANDTHS[task, depth] / 1000
        yield Comparison(f"tail mean: {name}", their_tail, _tail(found), agrees=None)


def _tail(found: Sequence[Cliff]) -> float:
    return round(mean(run.tail_mean or 0.0 for run in found), 3)


def _summary(task: str, model: str, found: Sequence[Cliff]) -> Row:
    positions = [run.position for run in found]
    spread = median_low(positions), min(positions), max(positions)
    return task, model, len(found), *spread, _tail(found), round(found[0].chance, 3)


def _overlap(task: str, seed: int) -> Row:
    trained_on, _ = training_set(task, seed)
    seen = set(map(bytes, trained_on))
    shares = []
    for length in TRAINED_LENGTHS:
        tests, _ = instances(task, [length], TESTS_A_LENGTH, seed=seed, stream=TESTING)
        shares.append(sum(bytes(row) in seen for row in tests) / len(tests))
    return task, *shares


def _wide_circuit(n: int) -> Row:
    circuit = functions.from_table(tuple(x.bit_count() % 2 for x in range(2**n)))
    verdict = audit(circuit, f"parity:{n}").verdict
    return n, semantics.size(circuit), semantics.depth(circuit), verdict


def _serial_accuracy(task: str, seed: int) -> Row:
    model = serial_model(task, seed)
    found = cliff(model, task, lengths=SERIAL_LENGTHS, slots=max(SERIAL_LENGTHS), seed=seed)
    return task, *found.accuracy.values()


def _picture(runs: Runs, encoders: dict[str, Cliff]) -> Picture:
    figure, axes = panels(len(PROTOCOLS))
    for panel, (task, protocol) in zip(axes, PROTOCOLS.items(), strict=True):
        curves = {}
        for colour, depth in zip(COLOURS, DEPTHS, strict=False):
            by_seed = np.array([[*run.accuracy.values()] for run in runs[_standard(task, depth)]])
            worst, best = by_seed.min(axis=0), by_seed.max(axis=0)
            panel.fill_between(TESTED_LENGTHS, worst, best, color=colour, alpha=0.15, linewidth=0)
            curves[f"depth {depth}"] = TESTED_LENGTHS, by_seed.mean(axis=0).tolist()
        curves["encoder"] = TESTED_LENGTHS, list(encoders[task].accuracy.values())
        panel.axvline(TRAINED_LENGTHS[-1] + 0.5, color="grey", linewidth=1)
        draw_curves(panel, curves, title=protocol.title)
        panel.set(xlabel="Length", ylabel="Accuracy", ylim=(-0.02, 1.02))
    axes[0].legend().remove()
    caption = (
        "Accuracy against length: the mean and the range over seeds. "
        "Training stops at the grey line."
    )
    return Picture("depth-ceiling", caption, figure)


DEPTH_CEILING = Experiment(
    "depth-ceiling",
    _depth_ceiling,
    [_CLIFFS, _ACCURACY, _WIDTH, _OVERLAP, _WIDE, _SERIAL],
    trains=True,
)
