"""From whatever holds results to error sets."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast

from numpy.typing import ArrayLike

from exactcert.classes.description import is_class, parse_class
from exactcert.formats.files import PathLike, blaming, require_content
from exactcert.formats.numbers import whole_number
from exactcert.models.loading import file_of
from exactcert.sources.audits import read_audits
from exactcert.sources.classes import class_source
from exactcert.sources.hypergraphs import read_hypergraph
from exactcert.sources.source import Source, SourceOptions, from_array
from exactcert.spec.types.errors import InputError

SourceLike = Source | PathLike | ArrayLike
"""A source, a location that needs no options, or a hypothesis × example array, true where wrong."""

_CLASS_OPTIONS = {"target", "gates", "depth", "max_weight"}


def read_source(
    location: PathLike | Sequence[PathLike], **options: Unpack[SourceOptions]
) -> Source:
    """Read a table, a `.hgr` file, a class or audit folders. The options are the flags of `certify`."""
    options = _in_use(options)
    if not isinstance(location, str | os.PathLike) or Path(location).is_dir():
        refuse_options(set(options), "audit folders")
        folders = (
            [str(location)] if isinstance(location, str | os.PathLike) else list(map(str, location))
        )
        return replace(read_audits(list(map(Path, folders))), location=folders)
    if is_class(location):
        return _read_class(str(location), options)
    refuse_options(set(options) & _CLASS_OPTIONS, "a file")
    path = Path(location)
    with blaming(location):
        require_content(path)
        if path.suffix.lower() == ".hgr":
            refuse_options(set(options) - {"population"}, "a .hgr file")
            source = read_hypergraph(path)
        else:
            from exactcert.sources.tables.shapes import read_results  # Only tables need Polars.

            source = read_results(path, options)
        population = options.get("population", source.population)
        if population is not None and population < len(source.examples):
            raise InputError(f"--population is less than its {len(source.examples):,} examples")
        if source.population not in (None, population):
            raise InputError(f"it has {source.population:,} examples, so leave out --population")
    return replace(source, population=population, location=str(location), options=options)


def _read_class(name: str, options: SourceOptions) -> Source:
    refuse_options(set(options) - _CLASS_OPTIONS, "a class")
    hypotheses = parse_class(
        name, options.get("gates"), options.get("depth"), options.get("max_weight")
    )
    if "target" not in options:
        raise InputError(f"{name}: say which member to certify, with --target")
    source = class_source(hypotheses, options["target"])
    options["target"] = str(file_of(options["target"]) or f"table:{source.target}")
    return replace(source, location=name, options=options)


def relocated(
    location: str | list[str], options: SourceOptions, move: Callable[[str], str]
) -> tuple[str | list[str], SourceOptions]:
    """The same source, with the path of each file in it rewritten."""
    if isinstance(location, list):
        return list(map(move, location)), options
    if not is_class(location):
        return move(location), options
    moved = options.copy()
    if file_of(options.get("target")):
        moved["target"] = move(options["target"])
    return location, moved


def as_source(source: SourceLike) -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, str | os.PathLike):
        return read_source(source)
    return from_array(source)


def refuse_options(names: set[str], subject: str) -> None:
    if names:
        raise InputError(f"--{min(names).replace('_', '-')} does not apply to {subject}")


def _in_use(options: SourceOptions) -> SourceOptions:
    """The options that were given a value, in the form in which a certificate stores them."""
    if unknown := set(options) - set(SourceOptions.__annotations__):
        raise TypeError(f"read_source() has no option {min(unknown)!r}")
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    used = cast(SourceOptions, given)
    if "population" in used:
        used["population"] = whole_number(used["population"], "--population")
    if ignored := used.pop("ignore", None):
        used["ignore"] = ignored.split(",") if isinstance(ignored, str) else list(ignored)
    return used
