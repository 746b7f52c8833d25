"""Sources that are plain data: a PACE hitting-set problem, or tables of results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from exactcert.formats.files import blaming, require_content
from exactcert.formats.hypergraphs import read_hypergraph
from exactcert.sources.listed import listed_source, with_population
from exactcert.sources.source import Location, Reader, Source, SourceOptions
from exactcert.spec.types.errors import InputError


class LayoutNeeded(InputError):
    """The options do not say how a table is laid out. `fitting` are some that would, if any do."""

    ADVICE = "This fits them, if it is what they mean:"

    def __init__(self, problem: str, fitting: SourceOptions) -> None:
        keywords = ", ".join(f"{key}={value!r}" for key, value in fitting.items())
        advice = f"\n{self.ADVICE}\n  read_source(…, {keywords})" if fitting else ""
        super().__init__(problem + advice)
        self.problem, self.fitting = problem, fitting


def read_file(
    read: Callable[[Path, SourceOptions], Source], location: Location, options: SourceOptions
) -> Source:
    """What `read` makes of the one file at the location, which any refusal then names."""
    path = Path(str(location))
    with blaming(str(location)):
        require_content(path)
        source = with_population(read(path, options), options.get("population"))
    return replace(source, files=[path])


def _hypergraph(path: Path, options: SourceOptions) -> Source:
    """Each vertex is an example, and each set the errors of a hypothesis."""
    sets = read_hypergraph(path)
    return listed_source(sets, range(1, len(sets) + 1), range(1, sets.width + 1), sets.width)


def _tables(location: Location, options: SourceOptions) -> Source:
    from exactcert.sources.tables.shapes import read_results  # Only tables need Polars.

    source = read_results(location, options)
    with blaming(location if isinstance(location, str) else "the tables"):
        return with_population(source, options.get("population"))


def read_frame(frame: Any, options: SourceOptions) -> Source:
    """A DataFrame is read as the same table in a file would be."""
    from exactcert.sources.tables.shapes import frame_results

    return with_population(frame_results(frame, options), options.get("population"))


def _are_tables(location: Location) -> bool:
    """Several files or folders, or one folder, unless an audit wrote any of them."""
    paths = list(map(Path, [location] if isinstance(location, str) else location))
    folders = [path for path in paths if path.is_dir()]
    if not folders:
        return isinstance(location, list)
    from exactcert.formats.audits import MANIFEST  # Slow to load, and a file needs none of it.

    patterns = MANIFEST, f"*/{MANIFEST}"
    return not any(any(folder.glob(pattern)) for folder in folders for pattern in patterns)


HYPERGRAPHS = Reader(
    "a .hgr file",
    accepts=lambda location: str(location).lower().endswith(".hgr"),
    read=partial(read_file, _hypergraph),
    options={"population"},
)
_COLUMNS = {"model", "example", "correct", "wrong", "prediction", "label", "ignore"}
TABLES = Reader(
    "a table",
    accepts=lambda location: True,
    read=_tables,
    options={*_COLUMNS, "threshold", "errors_only", "ones", "population"},
)
SEVERAL_TABLES = replace(TABLES, accepts=_are_tables)
