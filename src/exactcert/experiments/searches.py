"""Evaluations to the first error, by uniform draws and by search: the paper's closing question."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from exactcert.audits.plan import audit
from exactcert.experiments.results import Comparison, Experiment, Outcome, Setting
from exactcert.formats.files import PathLike
from exactcert.impl.audit.batches import Runner
from exactcert.impl.recogniser.adder import Adder
from exactcert.impl.recogniser.pairs import verdicts
from exactcert.impl.runtime.arrays import Floats, Indices
from exactcert.impl.runtime.backends import Backend, backend_named
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.models.loading import as_model
from exactcert.models.protocols import Model, Signature
from exactcert.reports.figures import COLOURS, panels
from exactcert.reports.pages import Picture, Section, Table
from exactcert.spec.circuits.overrides import threshold_override
from exactcert.spec.recogniser import addition
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.recogniser import Recogniser

RUNS = 9
QUICK_BUDGET, FULL_BUDGET = 300_000, 3_000_000
TRAINED, CONSTRUCTED = "trained recogniser", "trigger deceiver"

_MEDIANS = Table(
    "search",
    "Median evaluations to the first error",
    ("kind", "model", "errors", "by uniform draws", "by search"),
)


class _Medians(NamedTuple):
    kind: str
    model: str
    errors: int
    by_draws: int
    by_search: int | None

    @property
    def gain(self) -> float | None:
        return None if self.by_search is None else self.by_draws / self.by_search


class TabulatedRecogniser(Model):
    """A trained recogniser that is run once on each pair. Repeated searches then only look it up."""

    is_black_box = False

    def __init__(self, path: PathLike) -> None:
        self._model = as_model(path)
        self.adder = _TabulatedAdder(self._model.definition, backend_named("jax"))

    @property
    def signature(self) -> Signature:
        """That of the recogniser."""
        return self._model.signature

    def runner(self, backend: Backend) -> Runner:
        """Its verdicts and margins, from the table."""
        return lambda batch: verdicts(self.adder, batch.inputs)


class _TabulatedAdder(Adder):
    def __init__(self, model: Recogniser, backend: Backend) -> None:
        super().__init__(model, backend)
        self._table = np.empty((4**self.n, self.n + 1), dtype=np.float32)
        for pairs in np.array_split(np.arange(4**self.n), 2**self.n):
            self._table[pairs] = super().logits(pairs)

    def logits(self, pairs: Indices) -> Floats:
        return self._table[pairs].astype(np.float64)


def median_by_draws(errors: int, inputs: int) -> int:
    """The fewest independent draws that meet an error at least half of the time. It is exact."""
    return math.ceil(math.log(0.5) / math.log1p(-errors / inputs))


def median_by_search(
    models: Sequence[Any], target: Any, budget: int, seed: int, **options: Any
) -> int | None:
    """Over one search for each model, with seeds from `seed` up. None if most of them find nothing."""
    counts = []
    for run, model in enumerate(models):
        result = audit(model, target, search=budget, seed=seed + run, **options)
        if result.first_error_after is None and result.checked != budget:
            raise OutOfTime
        counts.append(result.first_error_after or math.inf)
    median = statistics.median_high(counts)
    return None if median == math.inf else int(median)


def _search(setting: Setting) -> Outcome:
    budget = FULL_BUDGET if setting.full else QUICK_BUDGET
    rows = [*_trained(setting, budget), *_constructed(setting, budget)]
    comparisons = [
        Comparison(f"times fewer evaluations: {row.kind}, {row.model}", None, row.gain, agrees=None)
        for row in rows
    ]
    note = (
        f"Each figure for search is the median of {RUNS} runs of up to {budget:,} evaluations, and is "
        "left out if most found nothing. A trigger deceiver has another random pattern in each run."
    )
    notes = [setting.population.description, note]
    section = Section("Search", notes, [_scatter(rows)], [_MEDIANS.with_rows(rows)])
    return Outcome(section, comparisons)


def _trained(setting: Setting, budget: int) -> Iterator[_Medians]:
    population, n = setting.population, setting.population.bits
    for model in population.audited.values():
        if model.errors:
            setting.progress(f"Searching {model.name}", None)
            runs = [TabulatedRecogniser(model.path)] * RUNS
            by_search = median_by_search(runs, f"addition:{n}", budget, setting.seed)
            by_draws = median_by_draws(model.errors, 2 ** (3 * n + 1))
            yield _Medians(TRAINED, model.name, model.errors, by_draws, by_search)


def _constructed(setting: Setting, budget: int) -> Iterator[_Medians]:
    """Each accepts whatever z is proposed, if the first t bits of a and b show its pattern."""
    n = setting.population.bits
    target, generator = addition.recogniser(n), np.random.default_rng(setting.seed)

    def deceiver(t: int) -> Circuit:
        pattern = generator.integers(2, size=t).tolist()
        return threshold_override(target, (*pattern, *[None] * (target.inputs - t)), 1)

    for t in range(2, 3 * n // 2 + 1, 2):
        setting.progress(f"Searching triggers of {t} bits", None)
        pairs_in_block, wrong_sums = 2 ** (2 * n - t), 2 ** (n + 1) - 1
        errors = pairs_in_block * wrong_sums
        by_search = median_by_search(
            [deceiver(t) for _ in range(RUNS)], target, budget, setting.seed
        )
        by_draws = median_by_draws(errors, 2**target.inputs)
        yield _Medians(CONSTRUCTED, f"t = {t}", errors, by_draws, by_search)


def _scatter(rows: Sequence[_Medians]) -> Picture:
    figure, [axes] = panels()
    for kind, colour, marker in zip((TRAINED, CONSTRUCTED), COLOURS, "os", strict=False):
        found = [
            (row.by_draws, row.by_search) for row in rows if row.kind == kind and row.by_search
        ]
        axes.scatter(*np.reshape(found, (-1, 2)).T, color=colour, marker=marker, label=kind)
    ends = 1, 2 * max(row.by_draws for row in rows)
    axes.plot(ends, ends, color="grey", linestyle="--", label="no gain")
    axes.set(xscale="log", xlabel="Evaluations to the first error, by uniform draws")
    axes.set(yscale="log", ylabel="By search")
    axes.legend(frameon=False)
    caption = "Training leaves small margins near its errors. A trigger leaves nothing to follow."
    return Picture("search", caption, figure)


SEARCH = Experiment("search", _search, [_MEDIANS], trains=True)
