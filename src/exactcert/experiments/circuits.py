"""Table 1 and Figures 3 and 5: the experiments on circuits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from sympy import integer_nthroot

from exactcert.certificates.certification import certify
from exactcert.classes.description import describe_class
from exactcert.experiments.results import Outcome, compared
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
EXPONENT_PERCENTS = (25, 50, 75, 90, 95, 99, 100)


@dataclass(frozen=True)
class _Row:
    size: int
    target: str
    certificate_size: int | None


@cache
def _row(family: Family, n: int) -> _Row:
    summary = describe_class(f"{family}:{n}", halving=True)
    assert summary.size is not None and summary.halving is not None
    target, asked = summary.halving.target, summary.halving.examples
    # Halving's certificate is minimum if, for each example, some member errs only there.
    solver = Synthesis(Budget(family, n))
    flipped = ([int(y) ^ (at == int(x, 2)) for at, y in enumerate(target)] for x in asked)
    is_minimum = all(solver.member(table, Deadline()) for table in flipped)
    return _Row(summary.size, target, len(asked) if is_minimum else None)


def table1() -> Outcome:
    rows, comparisons = list[Sequence[Cell]](), []
    for n in LENGTHS:
        cells: list[Cell] = [n]
        for family in FAMILIES:
            row = _row(family, n)
            cells += [row.size, halving_bound(row.size), row.certificate_size]
            ours = f"{row.size:,}; {function_name(row.target)}; {row.certificate_size}"
            theirs = f"{published.CLASS_SIZES[family][n]:,}; OR; {published.CERTIFICATE_SIZES[n]}"
            comparisons.append(compared(f"{family}:{n} size; target; certificate", theirs, ours))
        rows.append(cells)
    header = [
        "n",
        *(
            f"{family} {what}"
            for family in FAMILIES
            for what in ("size", "⌈log₂ size⌉", "certificate")
        ),
    ]
    table = Table(
        "table1", "The base classes, and the target that halving finds in each", header, rows
    )
    return Section("Table 1", tables=[table]), comparisons


def figure3() -> Outcome:
    budgets = [
        [int(integer_nthroot(2 ** (n * p), 100)[0]) for p in EXPONENT_PERCENTS]
        for n in OPERAND_BITS
    ]
    left = [[2**n - m for m in row] for n, row in zip(OPERAND_BITS, budgets, strict=True)]
    shares = np.array(
        [[count / 2**n for count in row] for n, row in zip(OPERAND_BITS, left, strict=True)]
    )
    figure, [axes] = panels()
    image = axes.imshow(shares, cmap="cividis", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label="Share of the deceivers left")
    for (row, column), share in np.ndenumerate(shares):
        text = f"{left[row][column]:,}" if left[row][column] < 10**5 else f"{left[row][column]:.2g}"
        axes.text(
            column,
            row,
            text,
            ha="center",
            va="center",
            size=8,
            color="black" if share > 0.5 else "white",
        )
    axes.set_xticks(
        range(len(EXPONENT_PERCENTS)), [f"$2^{{{_multiple(p)}}}$" for p in EXPONENT_PERCENTS]
    )
    axes.set_yticks(range(len(OPERAND_BITS)), list(map(str, OPERAND_BITS)))
    axes.set(xlabel="Examples, chosen as well as possible", ylabel="Operand bits n")
    header = ["n", *(f"m = 2^{_multiple(p)}" for p in EXPONENT_PERCENTS)]
    table = Table(
        "figure3",
        "Deceivers left",
        header,
        [[n, *row] for n, row in zip(OPERAND_BITS, left, strict=True)],
    )
    picture = Picture(
        "figure3", "Of the 2^n addition deceivers, those that m examples must leave.", figure
    )
    comparisons = [
        compared(f"examples that leave none, n = {n}", 2**n, _examples_for_addition(n))
        for n in (2, 3, 4)
    ]
    return Section("Figure 3", pictures=[picture], tables=[table]), comparisons


def _multiple(percent: int) -> str:
    return "n" if percent == 100 else f"{percent / 100:g}n"


def _examples_for_addition(n: int) -> int:
    """The figure rests on the deceivers being disjoint, so build them and solve for small n."""
    recogniser = addition.recogniser(n)
    family = [threshold_override(recogniser, t, 1) for t in triggers(recogniser.inputs, range(n))]
    return certify(np.concatenate(list(map(truth_tables, family))) != truth_tables(recogniser)).size


def figure5() -> Outcome:
    figure, axes = panels(2)
    rows = list[Sequence[Cell]]()
    comparisons = []
    for panel, (family, title) in zip(axes, FAMILIES.items(), strict=True):
        base = [_row(family, n) for n in LENGTHS]
        easy = [row.certificate_size or 0 for row in base]
        bound = [halving_bound(row.size) for row in base]
        hard = [_enlarged_size(family, n) for n in LENGTHS]
        curves = {
            "OR in the base class": easy,
            "halving bound": bound,
            "OR in the enlarged class": hard,
        }
        labels = {
            "title": title,
            "xlabel": "Inputs n",
            "ylabel": "Examples in a certificate",
            "yscale": "log",
        }
        draw_curves(
            panel, {name: (LENGTHS, sizes) for name, sizes in curves.items()}, "o", **labels
        )
        rows += [(family, *cells) for cells in zip(LENGTHS, easy, bound, hard, strict=True)]
        theirs = [2**n for n in LENGTHS]
        comparisons.append(
            compared(f"OR in the enlarged {family}, n = 2 to 8", str(theirs), str(hard))
        )
    caption = (
        "The same target needs n + 1 examples in its class, and all 2^n in a slightly larger one."
    )
    table = Table(
        "figure5",
        "Certificate sizes",
        ("class", "n", "base", "halving bound", "enlarged"),
        rows,
        False,
    )
    return Section(
        "Figure 5", pictures=[Picture("figure5", caption, figure)], tables=[table]
    ), comparisons


def _enlarged_size(family: Family, n: int) -> int:
    if family == "tc0":
        return certify(
            read_source(f"tc0:{n}", target=f"or:{n}", gates=3, max_weight=base_class_weight(n))
        ).size
    return certify(read_source(f"ac0:{n}", target=f"or:{n}", gates=4, depth=3)).size
