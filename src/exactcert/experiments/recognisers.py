"""Figures 2 and 4: constructed and trained addition recognisers."""

import math
from collections import Counter

import numpy as np

from exactcert.certificates.certification import certify
from exactcert.certificates.survival import expected_survivors
from exactcert.experiments.population import Population
from exactcert.experiments.results import Comparison, Experiment, Outcome, Setting
from exactcert.impl.recogniser.held_out import HeldOut
from exactcert.reports.figures import COLOURS, draw_curves, panels, survivor_points
from exactcert.reports.pages import Cell, Picture, Section, Table
from exactcert.sources.reading import read_source
from exactcert.spec import published
from exactcert.spec.recogniser import addition
from exactcert.spec.types.recogniser import weight_shapes

CONSTRUCTED_BITS = (4, 8, 12, 20, 40)
SAMPLES_A_DECEIVER = np.geomspace(1e-3, 16, 60)
"""Where the constructed curves are computed, as multiples of 2^n."""

SECONDS_A_CERTIFICATE = 60.0
LEAST_AXIS = 5
"""The axes of Figure 4 have room for this many errors even if no model has any."""

Curve = tuple[list[int], list[float]]

_CURVES = Table("figure2", "The curves", ("curve", "samples", "expected survivors"), is_open=False)
_COUNTS = ("validation errors", "held-out errors", "targeted errors", "errors on the whole domain")
_MODELS = Table("figure4", "The models", ("model", "steps", *_COUNTS))


def _figure2(setting: Setting) -> Outcome:
    population = setting.population
    constructed = {n: _constructed_curve(n) for n in CONSTRUCTED_BITS}
    trained = _trained_curves(population)
    curves = {f"constructed, n = {n}": curve for n, curve in constructed.items()} | trained
    table = _CURVES.with_rows(
        (name, size, survivors)
        for name, curve in curves.items()
        for size, survivors in zip(*curve, strict=True)
    )
    picture = _survivor_panels(constructed, trained, population.bits)
    theirs, ours = published.POPULATION["with held-out errors"], len(population.deceivers)
    comparison = Comparison("deceivers on the held-out set", theirs, ours, agrees=None)
    return Outcome(Section("Figure 2", [population.description], [picture], [table]), [comparison])


def _constructed_curve(n: int) -> Curve:
    deceivers, inputs = 2**n, 2 ** (3 * n + 1)
    sizes = sorted({max(1, round(deceivers * share)) for share in SAMPLES_A_DECEIVER})
    errors = addition.deceiver_errors(deceivers)
    return sizes, expected_survivors(inputs, errors, sizes, copies=deceivers).tolist()


def _trained_curves(population: Population) -> dict[str, Curve]:
    if not population.deceivers:
        return {}
    held_out = Counter(model.held_out_errors for model in population.deceivers)
    targeted = Counter(model.targeted_errors for model in population.deceivers)
    return {
        "held-out set": survivor_points(HeldOut(population.bits).size, held_out),
        "targeted subset": survivor_points(HeldOut(population.bits, targeted=True).size, targeted),
    }


def _survivor_panels(
    constructed: dict[int, Curve], trained: dict[str, Curve], bits: int
) -> Picture:
    figure, (left, right) = panels(2)
    for panel in (left, right):
        panel.set(xscale="log", ylabel="Deceivers that survive")
    scaled = {
        f"n = {n}": ([size / 2**n for size in sizes], survivors)
        for n, (sizes, survivors) in constructed.items()
    }
    draw_curves(left, scaled, title="Constructed circuits")
    left.set(xlabel="Examples sampled / $2^n$", yscale="log")
    draw_curves(right, trained, title=f"Trained Transformers, n = {bits}")
    right.set(xlabel="Examples sampled")
    if not trained:
        note = "No deceiver in this population"
        right.text(0.5, 0.5, note, ha="center", transform=right.transAxes)
    return Picture("figure2", "Deceivers expected to pass a uniform sample.", figure)


def _figure4(setting: Setting) -> Outcome:
    population = setting.population
    models = list(population.audited.values())
    perfect = [model for model in models if not model.validation_errors]
    ours: dict[str, Cell] = {
        "accepted models": len(models),
        "test-exact": len(population.test_exact),
        "with held-out errors": len(population.deceivers),
        "validation-perfect": len(perfect),
        "validation-perfect, with held-out errors": sum(m.held_out_errors > 0 for m in perfect),
        "parameters": sum(map(math.prod, weight_shapes(population.bits).values())),
        "test-exact, yet wrong elsewhere": sum(m.errors > 0 for m in population.test_exact),
        **_minimum_certificates(population),
    }
    comparisons = [
        Comparison(quantity, published.POPULATION.get(quantity), value, agrees=None)
        for quantity, value in ours.items()
    ]
    notes = [population.description]
    table = _MODELS.with_rows(model[: len(_MODELS.header)] for model in models)
    return Outcome(Section("Figure 4", notes, [_scatter(population)], [table]), comparisons)


def _scatter(population: Population) -> Picture:
    figure, [axes] = panels()
    for kind, models, face, edge in (
        ("test-exact", population.test_exact, "none", COLOURS[0]),
        ("deceiver", population.deceivers, COLOURS[1], COLOURS[1]),
    ):
        axes.scatter(
            [model.validation_errors for model in models],
            [model.held_out_errors for model in models],
            facecolors=face,
            edgecolors=edge,
            label=f"{kind} ({len(models)})",
            clip_on=False,
        )
    everyone = population.audited.values()
    axes.set(xscale="symlog", xlabel="Errors on the validation check")
    axes.set(yscale="symlog", ylabel="Errors on the held-out set")
    axes.set_xlim(0, 2 * max([LEAST_AXIS, *(model.validation_errors for model in everyone)]))
    axes.set_ylim(0, 2 * max([LEAST_AXIS, *(model.held_out_errors for model in everyone)]))
    axes.legend(frameon=False)
    caption = "Validation errors against held-out errors, for each accepted model."
    return Picture("figure4", caption, figure)


def _minimum_certificates(population: Population) -> dict[str, Cell]:
    """What the paper leaves open: the fewest examples that catch every deceiver."""
    if not population.audited:
        return {}
    whole = read_source(list(population.audited))
    held_out = whole.restricted_to(HeldOut(population.bits).points())
    sizes: dict[str, Cell] = {}
    for name, source in (("whole domain", whole), ("held-out set", held_out)):
        found = certify(source, time_limit=SECONDS_A_CERTIFICATE)
        size = found.size if found.optimal else f"{found.lower_bound} to {found.size}"
        sizes[f"minimum certificate on the {name}"] = size
    return sizes


FIGURE2 = Experiment("figure2", _figure2, [_CURVES], trains=True)
FIGURE4 = Experiment("figure4", _figure4, [_MODELS], trains=True)
