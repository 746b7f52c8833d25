"""Table 1 and Figures 3 and 5: the experiments on circuits."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sympy import integer_nthroot

from exactcert.certificates.certification import certify
from exactcert.classes.description import describe_class
from exactcert.experiments.results import Experiment, Outcome, Setting, compared
from exactcert.formats.bits import function_name
from exactcert.impl.circuits.simulation import truth_tables
from exactcert.impl.classes.synthesis import Synthesis
from exactcert.impl.runtime.deadline import Deadline
from exactcert.reports.figures import draw_curves, panels
from exactcert.reports.pages import Cell, Picture, Section, Table
from exactcert.sources.reading import read_source
from exactcert.spec import published
from exactcert.spec.certificates.blocks import triggers
from exactcert.spec.circuits.overrides import base_class_weight, threshold_override
from exactcert.spec.classes.halving import halving_bound
from exactcert.spec.recogniser import addition
from exactcert.spec.types.circuits import Budget, Family

FAMILIES: dict[Family, str] = {"tc0": "Threshold circuits", "ac0": "AND/OR circuits"}
LENGTHS = range(2, 9)
OPERAND_BITS = (12, 16, 20, 24, 32, 40)
SOLVED_OPERAND_BITS = (2, 3, 4)

EXPONENTS = {percent: f"{percent / 100:g}n" for percent in (25, 50, 75, 90, 95, 99)} | {100: "n"}
"""Figure 3's budgets are 2 to these shares of n, by percent."""

LONGEST_IN_FULL = 10**5
"""A larger count would not fit its cell of Figure 3."""

_COLUMNS = [
    f"{family} {what}" for family in FAMILIES for what in ("size", "⌈log₂ size⌉", "certificate")
]
_CLASSES = Table(
    "table1", "The base classes, and the target that halving finds in each", ["n", *_COLUMNS]
)
_LEFT = Table("figure3", "Deceivers left", ["n", *(f"m = 2^{e}" for e in EXPONENTS.values())])
_SIZES = Table(
    "figure5",
    "Certificate sizes",
    ("class", "n", "base", "halving bound", "enlarged"),
    is_open=False,
)


class _BaseClass(NamedTuple):
    size: int
    target: str
    certificate_size: int | None
    """None if halving's certificate is not shown to be minimum."""


@cache
def _base_class(family: Family, n: int) -> _BaseClass:
    summary = describe_class(f"{family}:{n}", halving=True)
    assert summary.size is not None and summary.halving is not None
    target, asked = summary.halving.target, summary.halving.examples
    # Halving's certificate is minimum if, for each example, some member errs only there.
    solver = Synthesis(Budget(family, n))
    is_minimum = all(solver.member(_flipped(target, example), Deadline()) for example in asked)
    return _BaseClass(summary.size, target, len(asked) if is_minimum else None)


def _flipped(truth_table: str, example: str) -> list[int]:
    labels = list(map(int, truth_table))
    labels[int(example, 2)] ^= 1
    return labels


def _table1(_: Setting) -> Outcome:
    rows, comparisons = [], []
    for n in LENGTHS:
        cells: list[Cell] = [n]
        for family in FAMILIES:
            base = _base_class(family, n)
            cells += [base.size, halving_bound(base.size), base.certificate_size]
            ours = f"{base.size:,}; {function_name(base.target)}; {base.certificate_size}"
            theirs = f"{published.CLASS_SIZES[family][n]:,}; OR; {published.CERTIFICATE_SIZES[n]}"
            comparisons.append(compared(f"{family}:{n} size; target; certificate", theirs, ours))
        rows.append(cells)
    return Outcome(Section("Table 1", tables=[_CLASSES.with_rows(rows)]), comparisons)


def _figure3(_: Setting) -> Outcome:
    left = {n: [_deceivers_left(n, percent) for percent in EXPONENTS] for n in OPERAND_BITS}
    table = _LEFT.with_rows([n, *counts] for n, counts in left.items())
    comparisons = [
        compared(f"examples that leave none, n = {n}", 2**n, _examples_for_addition(n))
        for n in SOLVED_OPERAND_BITS
    ]
    return Outcome(Section("Figure 3", pictures=[_heat_map(left)], tables=[table]), comparisons)


def _deceivers_left(n: int, percent: int) -> int:
    """The 2^n deceivers are disjoint, so each of the ⌊2^(n · percent/100)⌋ examples catches one."""
    examples, _ = integer_nthroot(2 ** (n * percent), 100)
    return int(2**n - examples)


def _examples_for_addition(n: int) -> int:
    """The figure rests on the deceivers being disjoint, so build them and solve for small n."""
    recogniser = addition.recogniser(n)
    blocks = triggers(recogniser.inputs, range(n))
    tables = [truth_tables(threshold_override(recogniser, block, 1)) for block in blocks]
    return certify(np.concatenate(tables) != truth_tables(recogniser)).size


def _heat_map(left: dict[int, list[int]]) -> Picture:
    counts = list(left.values())
    shares = np.array([[count / 2**n for count in row] for n, row in left.items()])
    figure, [axes] = panels()
    image = axes.imshow(shares, cmap="cividis", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label="Share of the deceivers left")
    for (row, column), share in np.ndenumerate(shares):
        count = counts[row][column]
        text = f"{count:,}" if count < LONGEST_IN_FULL else f"{count:.2g}"
        colour = "black" if share > 0.5 else "white"
        axes.text(column, row, text, ha="center", va="center", size=8, color=colour)
    axes.set_xticks(range(len(EXPONENTS)), [f"$2^{{{e}}}$" for e in EXPONENTS.values()])
    axes.set_yticks(range(len(left)), list(map(str, left)))
    axes.set(xlabel="Examples, chosen as well as possible", ylabel="Operand bits n")
    caption = "Of the 2^n addition deceivers, those that m examples must leave."
    return Picture("figure3", caption, figure)


def _figure5(_: Setting) -> Outcome:
    figure, axes = panels(len(FAMILIES))
    rows: list[Sequence[Cell]] = []
    comparisons = []
    for panel, (family, title) in zip(axes, FAMILIES.items(), strict=True):
        bases = [_base_class(family, n) for n in LENGTHS]
        easy = [base.certificate_size or 0 for base in bases]
        bounds = [halving_bound(base.size) for base in bases]
        hard = [_enlarged_size(family, n) for n in LENGTHS]
        curves = {
            "OR in the base class": (LENGTHS, easy),
            "halving bound": (LENGTHS, bounds),
            "OR in the enlarged class": (LENGTHS, hard),
        }
        draw_curves(panel, curves, marker="o", title=title, yscale="log")
        panel.set(xlabel="Inputs n", ylabel="Examples in a certificate")
        rows += [(family, *cells) for cells in zip(LENGTHS, easy, bounds, hard, strict=True)]
        theirs = [2**n for n in LENGTHS]
        quantity = f"OR in the enlarged {family}, n = {LENGTHS[0]} to {LENGTHS[-1]}"
        comparisons.append(compared(quantity, str(theirs), str(hard)))
    caption = (
        "The same target needs n + 1 examples in its class, and all 2^n in a slightly larger one."
    )
    picture, table = Picture("figure5", caption, figure), _SIZES.with_rows(rows)
    return Outcome(Section("Figure 5", pictures=[picture], tables=[table]), comparisons)


def _enlarged_size(family: Family, n: int) -> int:
    if family == "tc0":
        source = read_source(f"tc0:{n}", target=f"or:{n}", gates=3, max_weight=base_class_weight(n))
    else:
        source = read_source(f"ac0:{n}", target=f"or:{n}", gates=4, depth=3)
    return certify(source).size


TABLE1 = Experiment("table1", _table1, [_CLASSES], has_figure=False)
FIGURE3 = Experiment("figure3", _figure3, [_LEFT])
FIGURE5 = Experiment("figure5", _figure5, [_SIZES])
