"""Which files a location holds, and what each is called."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.certificates import CERTIFICATE
from exactcert.formats.destinations import OPENING_BYTES
from exactcert.formats.files import blaming, suffix_of
from exactcert.results import shown
from exactcert.sources.source import Location
from exactcert.spec.types.errors import InputError

MOST_ENTRIES = 200_000
_SOUGHT = {
    ".csv",
    ".tsv",
    ".tab",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
    ".pq",
    ".xlsx",
    ".xlsm",
}
_HIDDEN = (".", "~$", "__MACOSX")
"""Excel marks an open workbook with a file whose name starts with ~$."""
_TIME = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d(?:\.\d+)?"
_SAMPLES = re.compile(rf"samples_(?P<task>.+?)(?:_(?P<time>{_TIME}))?\.jsonl(?:\.gz)?")
_SUMMARY = re.compile(rf"(results|.*_{_TIME})\.json|results_.*\.json")
"""lm-evaluation-harness writes MODEL/samples_TASK_TIME.jsonl, beside results_TIME.json."""
_BETWEEN_WORDS = re.compile(r"(/|_+|[-. ](?=[^\W\d]))")
"""A dash or a point before a digit is part of a name, as in llama-3.1."""


@dataclass(frozen=True)
class TableFile:
    """A file of results."""

    path: Path
    model: str
    """Its name as a model: the part of its path that tells it from the others."""
    task: str | None
    """If lm-evaluation-harness wrote it. Then a model has a file for each task."""

    @property
    def is_a_sample_log(self) -> bool:
        """Whether it is named as lm-evaluation-harness names its `--log_samples` files."""
        return _SAMPLES.fullmatch(self.path.name) is not None


def table_files(location: Location) -> list[TableFile]:
    """The files that the location names, and the tables at any depth in the folders that it names."""
    found: dict[Path, Path] = {}
    for given in map(Path, [location] if isinstance(location, str) else location):
        with blaming(given):
            # A file keeps its own name even if it is a link, as those in a download cache are.
            folder = given if given.is_dir() else given.parent
            for path in _tables_in(given) if given.is_dir() else [given]:
                found.setdefault(folder.resolve() / path.relative_to(folder), path)
    if not found:
        raise InputError("no table is given")
    has_samples = any(_SAMPLES.fullmatch(place.name) for place in found)
    summaries = {p for p in found if has_samples and _SUMMARY.fullmatch(p.name)}
    places = [place for place in found if place not in summaries]
    models = differing_parts(_runs(places))
    return [
        TableFile(found[place], shown(model), _task(place))
        for place, model in zip(places, models, strict=True)
    ]


def differing_parts(paths: Sequence[str]) -> list[str]:
    """Each path without the words at either end that all of them share, but never with none."""
    words = [_BETWEEN_WORDS.split(path) for path in paths]
    if len(set(paths)) == 1:
        return [path.rpartition("/")[2] for path in paths]
    # Words and separators alternate, so a word with its separator is two entries.
    while min(map(len, words)) > 2 and len({tuple(entries[:2]) for entries in words}) == 1:
        words = [entries[2:] for entries in words]
    while min(map(len, words)) > 2 and len({tuple(entries[-2:]) for entries in words}) == 1:
        words = [entries[:-2] for entries in words]
    return ["".join(entries) or path for entries, path in zip(words, paths, strict=True)]


def _tables_in(folder: Path) -> list[Path]:
    tables = [path for path in _files_in(folder) if suffix_of(path) in _SOUGHT]
    tables = [path for path in tables if not _is_a_certificate(path)]
    if not tables:
        raise InputError("it holds no table, and is not a folder that an audit wrote")
    return sorted(tables)


def _files_in(folder: Path) -> Iterator[Path]:
    def stop(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    entries, seen = 0, set()
    for parent, folders, files in os.walk(folder, onerror=stop, followlinks=True):
        entries += len(folders) + len(files)
        if entries > MOST_ENTRIES:
            raise InputError(f"it passes the limit of {MOST_ENTRIES:,} files")
        here = Path(parent)
        seen.add(here.resolve())
        visible = (name for name in sorted(folders) if not name.startswith(_HIDDEN))
        folders[:] = [name for name in visible if (here / name).resolve() not in seen]
        yield from (here / name for name in files if not name.startswith(_HIDDEN))


def _is_a_certificate(path: Path) -> bool:
    """One may have been saved among the tables that it is about."""
    with path.open("rb") as file:
        return b'{\n  "format": ' + CERTIFICATE.mark in file.read(OPENING_BYTES).replace(b"\r", b"")


def _task(path: Path) -> str | None:
    parts = _SAMPLES.fullmatch(path.name)
    return shown(parts["task"]) if parts and parts["time"] else None


def _runs(paths: Sequence[Path]) -> list[str]:
    """For each file, the path of what counts as one model.

    The harness has a folder for a model. Where it ran a task twice there, each run is a model.
    """
    times_run = Counter((path.parent, _task(path)) for path in paths if _task(path))
    has_reruns = {folder for (folder, _), times in times_run.items() if times > 1}
    stems = Counter(map(_stem, paths))

    def run(path: Path) -> Path:
        parts = _SAMPLES.fullmatch(path.name)
        if parts and parts["time"]:
            return path.parent / parts["time"] if path.parent in has_reruns else path.parent
        return _stem(path) if stems[_stem(path)] == 1 else path

    return [run(path).as_posix() for path in paths]


def _stem(path: Path) -> Path:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")
