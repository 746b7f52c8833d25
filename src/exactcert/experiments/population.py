"""Figures 2 and 4: constructed and trained addition recognisers."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from exactcert.api.audit import audit
from exactcert.api.certificates import certify
from exactcert.api.progress import Progress
from exactcert.api.sources import read_source
from exactcert.api.survival import expected_survivors
from exactcert.api.training import TrainedModel, train
from exactcert.api.verdicts import Audit
from exactcert.experiments.results import Comparison, Outcome
from exactcert.formats.figures import COLOURS, draw_curves, panels, survivor_points
from exactcert.formats.pages import Cell, Picture, Section, Table
from exactcert.impl.deadline import OutOfTime
from exactcert.impl.domains import HeldOut
from exactcert.spec import addition, published
from exactcert.spec.types.recogniser import weight_shapes

CONSTRUCTED_BITS = (4, 8, 12, 20, 40)
SECONDS_A_CERTIFICATE = 60.0


@dataclass(frozen=True)
class Population:
    """Models and audits are kept in the folder, so that a stopped run carries on."""

    folder: Path
    bits: int
    models: int
    seed: int
    progress: Progress

    @cached_property
    def audited(self) -> dict[Path, tuple[TrainedModel, Audit]]:
        task = f"addition:{self.bits}"
        training = train(
            task, self.folder / "models", models=self.models, seed=self.seed, progress=self.progress
        )
        if not training.complete:
            raise OutOfTime
        found = {}
        for model in (model for model in training.models if model.accepted):
            place = self.folder / "audits" / Path(model.path).stem
            found[place] = (
                model,
                audit(model.path, task, backend="jax", output=place, progress=self.progress),
            )
            if found[place][1].errors is None:
                raise OutOfTime
        return found

    @property
    def label(self) -> str:
        papers = published.POPULATION["accepted models"]
        size = (
            "the paper's size"
            if (self.bits, self.models) == (10, papers)
            else f"{'smaller' if self.models < papers else 'other'} than the paper's {papers} of 10 bits"
        )
        text = f"{len(self.audited)} accepted of {self.models} trained models of {self.bits} bits: {size}."
        is_clean = not any(result.held_out_errors for _, result in self.audited.values())
        return text + (
            " None errs on the held-out set, so there is no deceiver." if is_clean else ""
        )


def figure2(population: Population) -> Outcome:
    (figure, (left, right)), rows = panels(2), list[Sequence[Cell]]()
    curves = {}
    for n in CONSTRUCTED_BITS:
        sizes = sorted({max(1, round(2**n * share)) for share in np.geomspace(1e-3, 16, 60)})
        counts = expected_survivors(
            2 ** (3 * n + 1), addition.deceiver_errors(2**n), sizes, copies=2**n
        ).tolist()
        curves[f"n = {n}"] = [m / 2**n for m in sizes], counts
        rows += [
            (f"constructed, n = {n}", m, count) for m, count in zip(sizes, counts, strict=True)
        ]
    draw_curves(
        left,
        curves,
        title="Constructed circuits",
        xscale="log",
        xlabel="Examples sampled / $2^n$",
        ylabel="Deceivers that survive",
        yscale="log",
    )

    deceivers = [result for _, result in population.audited.values() if result.held_out_errors]
    tallies = {
        "held-out set": (False, Counter(result.held_out_errors or 0 for result in deceivers)),
        "targeted subset": (True, Counter(result.targeted_errors or 0 for result in deceivers)),
    }
    trained = {
        name: survivor_points(HeldOut(population.bits, t).size, tally)
        for name, (t, tally) in tallies.items()
        if tally
    }
    rows += [
        (name, m, count) for name, curve in trained.items() for m, count in zip(*curve, strict=True)
    ]
    title = f"Trained Transformers, n = {population.bits}"
    draw_curves(
        right,
        trained,
        title=title,
        xscale="log",
        xlabel="Examples sampled",
        ylabel="Deceivers that survive",
    )
    if not trained:
        right.text(
            0.5, 0.5, "No deceiver in this population", ha="center", transform=right.transAxes
        )
    picture = Picture("figure2", "Deceivers expected to pass a uniform sample.", figure)
    table = Table("figure2", "The curves", ("curve", "samples", "expected survivors"), rows, False)
    comparison = Comparison(
        "deceivers on the held-out set",
        published.POPULATION["with held-out errors"],
        len(deceivers),
        None,
    )
    return Section("Figure 2", [population.label], [picture], [table]), [comparison]


def figure4(population: Population) -> Outcome:
    rows = [
        (
            place.name,
            model.steps,
            model.validation_errors or 0,
            r.held_out_errors or 0,
            r.targeted_errors,
            r.errors,
        )
        for place, (model, r) in population.audited.items()
    ]
    figure, [axes] = panels()
    for label, is_exact, face in (("test-exact", True, "none"), ("deceiver", False, COLOURS[1])):
        points = np.reshape([row[2:4] for row in rows if (row[3] == 0) == is_exact], (-1, 2))
        axes.scatter(
            *points.T,
            facecolors=face,
            edgecolors=COLOURS[1 - is_exact],
            label=f"{label} ({len(points)})",
            clip_on=False,
        )
    axes.set(
        xscale="symlog",
        yscale="symlog",
        xlabel="Errors on the validation check",
        ylabel="Errors on the held-out set",
    )
    axes.set(
        xlim=(0, 2 * max([5, *(row[2] for row in rows)])),
        ylim=(0, 2 * max([5, *(row[3] for row in rows)])),
    )
    axes.legend(frameon=False)
    ours: dict[str, Cell] = {
        "accepted models": len(rows),
        "test-exact": sum(not row[3] for row in rows),
        "with held-out errors": sum(row[3] > 0 for row in rows),
        "validation-perfect": sum(not row[2] for row in rows),
        "validation-perfect, with held-out errors": sum(row[3] > 0 and not row[2] for row in rows),
        "parameters": sum(map(math.prod, weight_shapes(population.bits).values())),
        "test-exact, yet wrong elsewhere": sum(bool(row[5]) and not row[3] for row in rows),
        **_minimum_certificates(population),
    }
    header = (
        "model",
        "steps",
        "validation errors",
        "held-out errors",
        "targeted errors",
        "errors on the whole domain",
    )
    picture = Picture(
        "figure4", "Validation errors against held-out errors, for each accepted model.", figure
    )
    section = Section(
        "Figure 4", [population.label], [picture], [Table("figure4", "The models", header, rows)]
    )
    return section, [
        Comparison(name, published.POPULATION.get(name), value, None)
        for name, value in ours.items()
    ]


def _minimum_certificates(population: Population) -> dict[str, Cell]:
    """What the paper leaves open: the fewest examples that catch every deceiver."""
    if not population.audited:
        return {}
    whole = read_source(list(population.audited))
    held_out = HeldOut(population.bits).points()
    sources = {
        "whole domain": whole,
        "held-out set": replace(whole, errors=whole.errors.restricted_to(held_out)),
    }
    found = {
        name: certify(source, time_limit=SECONDS_A_CERTIFICATE) for name, source in sources.items()
    }
    return {
        f"minimum certificate on the {name}": c.size
        if c.optimal
        else f"{c.lower_bound} to {c.size}"
        for name, c in found.items()
    }
