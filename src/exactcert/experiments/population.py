"""Figures 2 and 4: constructed and trained addition recognisers."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from exactcert.audits.plan import audit
from exactcert.certificates.certification import certify
from exactcert.certificates.survival import expected_survivors
from exactcert.experiments.results import Comparison, Outcome
from exactcert.experiments.training import train
from exactcert.impl.audit.domains import HeldOut
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.runtime.progress import Progress
from exactcert.reports.figures import COLOURS, draw_curves, panels, survivor_points
from exactcert.reports.pages import Cell, Picture, Section, Table
from exactcert.sources.reading import read_source
from exactcert.spec import published
from exactcert.spec.recogniser import addition
from exactcert.spec.types.recogniser import weight_shapes

CONSTRUCTED_BITS = (4, 8, 12, 20, 40)
SECONDS_A_CERTIFICATE = 60.0

Curve = tuple[list[int], list[float]]


class Audited(NamedTuple):
    name: str
    steps: int
    validation_errors: int
    held_out_errors: int
    targeted_errors: int
    errors: int


@dataclass(frozen=True)
class Population:
    """Models and audits are kept in the folder, so that a stopped run carries on."""

    folder: Path
    bits: int
    models: int
    seed: int
    progress: Progress

    @cached_property
    def audited(self) -> dict[Path, Audited]:
        task = f"addition:{self.bits}"
        training = train(
            task, self.folder / "models", models=self.models, seed=self.seed, progress=self.progress
        )
        if not training.complete:
            raise OutOfTime
        found = {}
        for model in (model for model in training.models if model.accepted):
            place = self.folder / "audits" / Path(model.path).stem
            result = audit(model.path, task, backend="jax", output=place, progress=self.progress)
            if result.errors is None:
                raise OutOfTime
            counts = (
                model.validation_errors,
                result.held_out_errors,
                result.targeted_errors,
                result.errors,
            )
            found[place] = Audited(place.name, model.steps, *(count or 0 for count in counts))
        return found

    @property
    def label(self) -> str:
        papers = published.POPULATION["accepted models"]
        size = (
            f"{'smaller' if self.models < papers else 'other'} than the paper's {papers} of 10 bits"
        )
        size = "the paper's size" if (self.bits, self.models) == (10, papers) else size
        text = f"{len(self.audited)} accepted of {self.models} trained models of {self.bits} bits: {size}."
        if any(model.held_out_errors for model in self.audited.values()):
            return text
        return f"{text} None errs on the held-out set, so there is no deceiver."


def figure2(population: Population) -> Outcome:
    deceivers = [model for model in population.audited.values() if model.held_out_errors]
    constructed = {n: _constructed_curve(n) for n in CONSTRUCTED_BITS}
    trained = _trained_curves(population.bits, deceivers) if deceivers else {}

    figure, (left, right) = panels(2)
    for panel in (left, right):
        panel.set(xscale="log", ylabel="Deceivers that survive")
    scaled = {f"n = {n}": ([m / 2**n for m in ms], ys) for n, (ms, ys) in constructed.items()}
    draw_curves(left, scaled, title="Constructed circuits")
    left.set(xlabel="Examples sampled / $2^n$", yscale="log")
    draw_curves(right, trained, title=f"Trained Transformers, n = {population.bits}")
    right.set(xlabel="Examples sampled")
    if not trained:
        right.text(
            0.5, 0.5, "No deceiver in this population", ha="center", transform=right.transAxes
        )
    picture = Picture("figure2", "Deceivers expected to pass a uniform sample.", figure)

    curves = {f"constructed, n = {n}": curve for n, curve in constructed.items()} | trained
    rows = [(name, *point) for name, curve in curves.items() for point in zip(*curve, strict=True)]
    table = Table("figure2", "The curves", ("curve", "samples", "expected survivors"), rows, False)
    theirs = published.POPULATION["with held-out errors"]
    comparison = Comparison("deceivers on the held-out set", theirs, len(deceivers), None)
    return Section("Figure 2", [population.label], [picture], [table]), [comparison]


def _constructed_curve(n: int) -> Curve:
    sizes = sorted({max(1, round(2**n * share)) for share in np.geomspace(1e-3, 16, 60)})
    errors = addition.deceiver_errors(2**n)
    return sizes, expected_survivors(2 ** (3 * n + 1), errors, sizes, copies=2**n).tolist()


def _trained_curves(bits: int, deceivers: list[Audited]) -> dict[str, Curve]:
    held_out = Counter(model.held_out_errors for model in deceivers)
    targeted = Counter(model.targeted_errors for model in deceivers)
    return {
        "held-out set": survivor_points(HeldOut(bits).size, held_out),
        "targeted subset": survivor_points(HeldOut(bits, targeted=True).size, targeted),
    }


def figure4(population: Population) -> Outcome:
    models = list(population.audited.values())
    test_exact = [model for model in models if not model.held_out_errors]
    deceivers = [model for model in models if model.held_out_errors]
    ours: dict[str, Cell] = {
        "accepted models": len(models),
        "test-exact": len(test_exact),
        "with held-out errors": len(deceivers),
        "validation-perfect": sum(not model.validation_errors for model in models),
        "validation-perfect, with held-out errors": sum(not d.validation_errors for d in deceivers),
        "parameters": sum(map(math.prod, weight_shapes(population.bits).values())),
        "test-exact, yet wrong elsewhere": sum(model.errors > 0 for model in test_exact),
        **_minimum_certificates(population),
    }
    comparisons = [Comparison(key, published.POPULATION.get(key), ours[key], None) for key in ours]
    counts = (
        "validation errors",
        "held-out errors",
        "targeted errors",
        "errors on the whole domain",
    )
    table = Table("figure4", "The models", ("model", "steps", *counts), models)
    picture = _scatter(test_exact, deceivers)
    return Section("Figure 4", [population.label], [picture], [table]), comparisons


def _scatter(test_exact: list[Audited], deceivers: list[Audited]) -> Picture:
    figure, [axes] = panels()
    for label, models, face, edge in (
        ("test-exact", test_exact, "none", COLOURS[0]),
        ("deceiver", deceivers, COLOURS[1], COLOURS[1]),
    ):
        x, y = [m.validation_errors for m in models], [m.held_out_errors for m in models]
        label += f" ({len(models)})"
        axes.scatter(x, y, facecolors=face, edgecolors=edge, label=label, clip_on=False)
    everyone = test_exact + deceivers
    axes.set(xscale="symlog", xlabel="Errors on the validation check")
    axes.set(yscale="symlog", ylabel="Errors on the held-out set")
    axes.set_xlim(0, 2 * max([5, *(model.validation_errors for model in everyone)]))
    axes.set_ylim(0, 2 * max([5, *(model.held_out_errors for model in everyone)]))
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
