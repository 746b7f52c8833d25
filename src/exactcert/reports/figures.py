"""Figures, drawn without a display. No name of a user's goes into one."""

import io
from collections.abc import Mapping, Sequence
from itertools import accumulate, cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from exactcert.formats.files import write_atomically
from exactcert.impl.certificates.survival import Tally, survivors
from exactcert.spec.types.errors import InputError

# The Okabe–Ito palette, which colour-blind readers can tell apart. Lines differ in their dashes too.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
DASHES = ["-", "--", "-.", ":"]
CURVE_POINTS = 200
MOST_POINTS_MARKED = 50
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}

Curves = Mapping[str, tuple[Sequence[float], Sequence[float]]]


def rendered(figure: Figure, kind: str) -> bytes:
    """The file, with no date or random name in it, so that one figure gives the same bytes."""
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "exactcert"}):
        figure.savefig(content, format=kind, dpi=150, metadata=_UNDATED[kind])
    return content.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    """Write it atomically, as the kind of file that its name says."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf")
    write_atomically(path, rendered(figure, kind))


def panels(count: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure of this many panels, side by side."""
    inches = (7, 4) if count == 1 else (10.5, 4)
    figure = Figure(figsize=inches, layout="constrained")
    axes = [figure.add_subplot(1, count, place + 1) for place in range(count)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def draw_curves(axes: Axes, curves: Curves, marker: str = "", **labels: Any) -> None:
    """A line for each name, with a legend. The labels are those of `Axes.set`."""
    for (name, (x, y)), colour, dashes in zip(curves.items(), cycle(COLOURS), cycle(DASHES)):
        axes.plot(
            np.array(x, dtype=float),
            np.array(y, dtype=float),
            marker=marker,
            markersize=4,
            label=name,
            color=colour,
            linestyle=dashes,
        )
    axes.set(**labels)
    if curves:
        axes.legend(frameon=False, fontsize="small")


def survivor_points(population: int, tally: Tally) -> tuple[list[int], list[float]]:
    """Sample sizes spread over every scale, and the expected survivors at each."""
    spread = np.geomspace(1.0, float(population), CURVE_POINTS)
    sizes = sorted({population, *(min(round(size), population) for size in spread)})
    expected, _ = survivors(population, tally, sizes)
    return sizes, expected.tolist()


def survivor_curve(population: int, tally: Tally, marked: int = 0) -> Figure:
    """Expected survivors against sample size, with one size marked."""
    figure, [axes] = panels()
    if never_caught := tally.get(0):
        axes.axhline(float(never_caught), color="grey", linestyle="--", label="never caught")
    if marked:
        label = f"{marked:,} samples" if marked < 10**12 else f"{marked:.3g} samples"
        expected, _ = survivors(population, tally, [marked])
        axes.plot(float(marked), expected, "o", color=COLOURS[1], label=label, zorder=3)
    draw_curves(
        axes,
        {"expected survivors": survivor_points(population, tally)},
        xscale="log",
        xlabel="Examples sampled, uniformly and without replacement",
        ylabel="Hypotheses that pass them all",
    )
    axes.set_ylim(bottom=0)
    return figure


def error_bars(counts: Sequence[int], edges: Sequence[float]) -> Figure:
    """The errors in each part of a domain."""
    figure, [axes] = panels()
    axes.stairs(counts, edges, fill=True, color=COLOURS[0])
    axes.set(
        xlabel="Position in the domain",
        ylabel="Errors in that part",
        ylim=(0, 1.05 * max(*counts, 1)),
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(8, integer=True))
    return figure


def coverage_curve(given: Sequence[int], added: Sequence[int]) -> Figure:
    """Hypotheses caught against examples run, from how many each is the first to catch."""
    figure, [axes] = panels()
    caught = list(accumulate([*given, *added], initial=0))
    run, end = range(len(caught)), len(given)
    curves = {"the given examples": (run[: end + 1], caught[: end + 1])}
    if added:
        curves["the additions"] = run[end:], caught[end:]
    marker = "o" if len(caught) <= MOST_POINTS_MARKED else ""
    draw_curves(axes, curves, marker, xlabel="Examples run", ylabel="Hypotheses caught")
    axes.set_ylim(0, 1.05 * max(caught[-1], 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(8, integer=True))
    return figure
