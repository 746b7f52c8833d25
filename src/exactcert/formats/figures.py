"""Figures, drawn without a display and saved atomically."""

import io
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from exactcert.formats.files import write_atomically
from exactcert.impl.survival import Tally, survivors
from exactcert.spec.types.errors import InputError

# From the Okabe–Ito palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREY = "#0072B2", "#D55E00", "#666666"
CURVE_POINTS = 400


def save_figure(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    undated = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
    if kind not in undated:
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf")
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "exactcert"}):
        figure.savefig(content, format=kind, dpi=150, metadata=undated[kind])
    write_atomically(path, content.getvalue())


def survivor_curve(population: int, tally: Tally, marked: int) -> Figure:
    """Expected survivors against sample size, with one size marked."""
    spread = np.geomspace(1.0, float(population), CURVE_POINTS)
    sizes = sorted({marked, population, *(min(round(size), population) for size in spread)} - {0})
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    curve, _ = survivors(population, tally, sizes)
    axes.plot(np.array(sizes, dtype=float), curve, color=BLUE, label="expected survivors")
    if never_caught := tally.get(0):
        axes.axhline(float(never_caught), color=GREY, linestyle="--", label="never caught")
    if marked:
        label = f"{marked:,} samples" if marked < 10**12 else f"{marked:.3g} samples"
        axes.plot(float(marked), curve[sizes.index(marked)], "o", color=VERMILION, label=label)
    axes.set_xlabel("Examples sampled, uniformly and without replacement")
    axes.set_ylabel("Hypotheses that pass them all")
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure
