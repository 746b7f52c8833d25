"""Sources that are one file: a PACE hitting-set problem, or a table of results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from exactcert.formats.files import blaming, require_content
from exactcert.formats.hypergraphs import read_hypergraph
from exactcert.sources.listed import listed_source, with_population
from exactcert.sources.source import Location, Reader, Source, SourceOptions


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


def _table(path: Path, options: SourceOptions) -> Source:
    from exactcert.sources.tables.shapes import read_results  # Only tables need Polars.

    return read_results(path, options)


HYPERGRAPHS = Reader(
    "a .hgr file",
    accepts=lambda location: str(location).lower().endswith(".hgr"),
    read=partial(read_file, _hypergraph),
    options={"population"},
)
_COLUMNS = {"model", "example", "correct", "wrong", "prediction", "label", "ignore"}
TABLES = Reader(
    "a file",
    accepts=lambda location: True,
    read=partial(read_file, _table),
    options={*_COLUMNS, "errors_only", "ones", "population"},
)
