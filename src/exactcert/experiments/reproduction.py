"""Run the experiments, and write their figures, their numbers and one page."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from exactcert.claims.checking import Ledger, check, list_claims
from exactcert.experiments.circuits import FIGURE3, FIGURE5, TABLE1
from exactcert.experiments.depth_ceiling import DEPTH_CEILING
from exactcert.experiments.population import PAPERS_BITS, PAPERS_MODELS, Population
from exactcert.experiments.recognisers import FIGURE2, FIGURE4
from exactcert.experiments.results import Comparison, Experiment, Outcome, Setting
from exactcert.experiments.searches import SEARCH
from exactcert.experiments.training import FOLDER
from exactcert.formats.destinations import Destination, FileKind, check_destinations
from exactcert.formats.files import PathLike, blaming, keeping, write_atomically
from exactcert.impl.runtime.backends import optional
from exactcert.impl.runtime.deadline import OutOfTime
from exactcert.progress import ProgressLike, progress_display
from exactcert.reports import FIGURE, REPORT
from exactcert.reports.figures import save_figure
from exactcert.reports.pages import Section, Table, as_csv, write_page
from exactcert.results import RESUMABLE, Result, Status
from exactcert.spec.types.errors import InputError

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (TABLE1, FIGURE2, FIGURE3, FIGURE4, FIGURE5, DEPTH_CEILING, SEARCH)
}
QUICK_BITS, QUICK_MODELS = 8, 8
PAGE = "index.html"
FIGURE_SUFFIXES = (".svg", ".png")

_VERDICTS = {
    True: "agrees with the source",
    False: "differs from the source",
    None: "has no figure that must equal the source's",
}


@dataclass(frozen=True)
class Reproduced:
    """One experiment's figures beside the source's, and the files that hold them."""

    agrees: bool | None
    """Whether all that can be compared is equal. None if nothing can."""
    comparisons: list[Comparison]
    notes: list[str]
    files: list[str]


@dataclass(frozen=True)
class Reproduction(Result):
    """The experiments that finished, by name, and the page that shows them."""

    results: dict[str, Reproduced]
    page: str
    complete: bool

    def lines(self) -> Iterator[str]:
        """A verdict for each experiment."""
        for name, found in self.results.items():
            yield f"{name} {_VERDICTS[found.agrees]}."
        yield f"Wrote {self.page}." if self.complete else RESUMABLE

    @property
    def exit_status(self) -> Status:
        """Undecided if it stopped early. A difference from the source is a finding, not a failure."""
        return Status.DONE if self.complete else Status.UNDECIDED


def reproduce(
    *names: str,
    output: PathLike,
    full: bool = False,
    bits: int | None = None,
    models: int | None = None,
    seed: int = 0,
    progress: ProgressLike = False,
) -> Reproduction:
    """The named results, or all of them. `full` uses the paper's sizes; a stopped run carries on."""
    chosen, folder = _experiments_named(names), Path(output)
    if any(experiment.trains for experiment in chosen):
        optional("optax", "train")
    _prepare(folder, chosen)
    if bits is None:
        bits = PAPERS_BITS if full else QUICK_BITS
    if models is None:
        models = PAPERS_MODELS if full else QUICK_MODELS
    results: dict[str, Reproduced] = {}
    sections, ledger, complete = [], list_claims(), False
    with suppress(OutOfTime, KeyboardInterrupt), progress_display(progress) as tell:
        home = folder / f"population-{bits}-bits-seed-{seed}"
        setting = Setting(seed, full, Population(home, bits, models, seed, tell), tell)
        for experiment in chosen:
            tell(f"Computing {experiment.name}", len(results) / len(chosen))
            outcome = experiment.run(setting)
            section = _with_comparisons(experiment, outcome)
            results[experiment.name] = _reproduced(outcome, _files(folder, experiment))
            with keeping(Reproduction(results, str(folder / PAGE), complete=False)):
                _save(section, folder)
            sections.append(section)
        if not names:
            ledger = check(seed=seed, progress=tell)
        complete = True
    result = Reproduction(results, str(folder / PAGE), complete)
    with keeping(result):
        write_page(result.page, "exactcert: both sources, reproduced", [*sections, _claims(ledger)])
    return result


def _experiments_named(names: Sequence[str]) -> list[Experiment]:
    wanted = list(dict.fromkeys(name.lower() for name in names or EXPERIMENTS))
    for name in wanted:
        if name not in EXPERIMENTS:
            raise InputError(f"there is no result {name!r}; the names are {', '.join(EXPERIMENTS)}")
    return [EXPERIMENTS[name] for name in wanted]


def _comparison_table(experiment: Experiment) -> Table:
    header = ("quantity", "published", "ours", "agrees")
    return Table(f"{experiment.name}-published", "Ours beside the published", header)


def _files(folder: Path, experiment: Experiment) -> dict[Path, FileKind]:
    """What the experiment writes, in order. A table is known by its header."""
    files = {
        folder / f"{table.name}.csv": FileKind("a table of ours", mark=as_csv(table))
        for table in (_comparison_table(experiment), *experiment.tables)
    }
    if experiment.has_figure:
        files |= {folder / f"{experiment.name}{suffix}": FIGURE for suffix in FIGURE_SUFFIXES}
    return files


def _prepare(folder: Path, chosen: Sequence[Experiment]) -> None:
    """Make the folder, and refuse it if a file of the user's stands where one of ours would."""
    check_destinations(Destination("output", folder, FOLDER))
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    check_destinations(Destination("output", folder / PAGE, REPORT))
    for experiment in chosen:
        files = _files(folder, experiment)
        check_destinations(*(Destination("output", path, kind) for path, kind in files.items()))
        # Anyone's figure2.png may be Matplotlib's, but ours is written after its tables.
        first_table = next(iter(files))
        for path, kind in files.items():
            if kind is FIGURE and path.exists() and not first_table.exists():
                raise InputError(f"{path}: it is not ours, and would be lost; use another folder")


def _with_comparisons(experiment: Experiment, outcome: Outcome) -> Section:
    beside = _comparison_table(experiment).with_rows(map(astuple, outcome.comparisons))
    return replace(outcome.section, tables=[beside, *outcome.section.tables])


def _reproduced(outcome: Outcome, files: dict[Path, FileKind]) -> Reproduced:
    verdicts = [each.agrees for each in outcome.comparisons if each.agrees is not None]
    return Reproduced(
        agrees=all(verdicts) if verdicts else None,
        comparisons=outcome.comparisons,
        notes=list(outcome.section.notes),
        files=list(map(str, files)),
    )


def _save(section: Section, folder: Path) -> None:
    for table in section.tables:
        write_atomically(folder / f"{table.name}.csv", as_csv(table))
    for picture in section.pictures:
        for suffix in FIGURE_SUFFIXES:
            save_figure(picture.figure, folder / f"{picture.name}{suffix}")


def _claims(ledger: Ledger) -> Section:
    header = ("claim", "source", "evidence", "status", "statement")
    rows = [
        (claim.id, claim.source, ", ".join(claim.evidence), claim.status, claim.statement)
        for claim in ledger.claims
    ]
    return Section(
        "Claims", tables=[Table("claims", "Every claim, and its evidence", header, rows)]
    )
