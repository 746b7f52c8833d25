"""Run the experiments, and write their figures, their numbers and one page."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from exactcert.claims.checking import check, list_claims
from exactcert.experiments import circuits, depth_ceiling, population
from exactcert.experiments.results import Comparison, Outcome
from exactcert.formats.files import PathLike, blaming, write_atomically
from exactcert.impl.runtime.backends import optional
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.impl.runtime.progress import Progress, silent
from exactcert.reports.figures import save_figure
from exactcert.reports.pages import Section, Table, as_csv, write_page
from exactcert.spec import published
from exactcert.spec.types.errors import InputError

NAMES = ("table1", "figure2", "figure3", "figure4", "figure5", "depth-ceiling")
QUICK_BITS, QUICK_MODELS, PAPERS_BITS = 8, 8, 10


@dataclass(frozen=True)
class Reproduced:
    agrees: bool | None
    """Whether all that can be compared is equal. None if nothing can."""
    comparisons: list[Comparison]
    notes: list[str]
    files: list[str]


@dataclass(frozen=True)
class Reproduction:
    results: dict[str, Reproduced]
    page: str
    complete: bool


def reproduce(
    *names: str,
    output: PathLike,
    full: bool = False,
    bits: int | None = None,
    models: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Reproduction:
    """The named results, or all of them. `full` uses the paper's sizes; a stopped run carries on."""
    chosen = list(dict.fromkeys(name.lower() for name in names)) or list(NAMES)
    if strangers := [name for name in chosen if name not in NAMES]:
        raise InputError(f"there is no result {strangers[0]!r}; the names are {', '.join(NAMES)}")
    if {"figure2", "figure4", "depth-ceiling"}.intersection(chosen):
        optional("optax", "train")
    folder = Path(output)
    with blaming(output):
        folder.mkdir(parents=True, exist_ok=True)
    bits = bits or (PAPERS_BITS if full else QUICK_BITS)
    models = models or (published.POPULATION["accepted models"] if full else QUICK_MODELS)
    trained = population.Population(
        folder / f"population-{bits}-bits-seed-{seed}", bits, models, seed, progress
    )
    experiments: dict[str, Callable[[], Outcome]] = {
        "table1": circuits.table1,
        "figure2": lambda: population.figure2(trained),
        "figure3": circuits.figure3,
        "figure4": lambda: population.figure4(trained),
        "figure5": circuits.figure5,
        "depth-ceiling": lambda: depth_ceiling.depth_ceiling(seed, full, progress),
    }
    results, sections = {}, []
    with suppress(OutOfTime, KeyboardInterrupt):
        for done, name in enumerate(chosen):
            progress(f"Computing {name}", done / len(chosen))
            section, results[name] = _saved(name, *experiments[name](), folder)
            sections.append(section)
    complete = len(results) == len(chosen)
    ledger = check(seed=seed, progress=progress) if complete and not names else list_claims()
    rows = [(c.id, c.source, ", ".join(c.evidence), c.status, c.statement) for c in ledger.claims]
    claims = Table(
        "claims",
        "Every claim, and its evidence",
        ("claim", "source", "evidence", "status", "statement"),
        rows,
    )
    write_page(
        folder / "index.html",
        "exactcert: both sources, reproduced",
        [*sections, Section("Claims", tables=[claims])],
    )
    return Reproduction(results, str(folder / "index.html"), complete)


def _saved(
    name: str, section: Section, comparisons: list[Comparison], folder: Path
) -> tuple[Section, Reproduced]:
    header = ("quantity", "published", "ours", "agrees")
    beside = Table(
        f"{name}-published", "Ours beside the published", header, list(map(astuple, comparisons))
    )
    section = replace(section, tables=[beside, *section.tables])
    files = []
    for table in section.tables:
        files.append(folder / f"{table.name}.csv")
        write_atomically(files[-1], as_csv(table))
    for picture in section.pictures:
        for kind in ("svg", "png"):
            files.append(folder / f"{picture.name}.{kind}")
            save_figure(picture.figure, files[-1])
    verdicts = [comparison.agrees for comparison in comparisons if comparison.agrees is not None]
    return section, Reproduced(
        all(verdicts) if verdicts else None, comparisons, list(section.notes), list(map(str, files))
    )
