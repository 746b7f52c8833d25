"""From whatever holds results to a `Source`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Unpack, cast

from numpy.typing import ArrayLike

from exactcert.formats.files import PathLike
from exactcert.formats.numbers import whole_number
from exactcert.sources.audits import AUDITS
from exactcert.sources.classes import CLASSES
from exactcert.sources.files import HYPERGRAPHS, TABLES
from exactcert.sources.listed import from_array
from exactcert.sources.source import Location, Reader, Source, SourceOptions
from exactcert.sources.suites import COVERAGE, PIT, STRYKER
from exactcert.spec.types.errors import InputError

SourceLike = Source | PathLike | ArrayLike
"""A source, a location that needs no options, or a hypothesis × example array, true where wrong."""

READERS = [AUDITS, CLASSES, HYPERGRAPHS, STRYKER, PIT, COVERAGE, TABLES]
"""The first that accepts a location reads it. The last accepts any."""


def read_source(
    location: PathLike | Sequence[PathLike], **options: Unpack[SourceOptions]
) -> Source:
    """Read a table, a `.hgr` file, a class or audit folders. The options are the flags of `certify`."""
    if unknown := set(options).difference(SourceOptions.__annotations__):
        raise TypeError(f"read_source() has no option {min(unknown)!r}")
    if isinstance(location, str | os.PathLike):
        return read_location(os.fspath(location), options)
    return read_location([os.fspath(folder) for folder in location], options)


def read_location(location: Location, options: SourceOptions) -> Source:
    """The source, which remembers how it was read unless its reader has a better record."""
    reader, options = _reader_of(location), _in_use(options)
    if strays := set(options).difference(reader.options):
        raise InputError(f"`{min(strays)}` does not apply to {reader.subject}")
    source = reader.read(location, options)
    return replace(source, location=location, options=source.options or options)


def as_source(source: SourceLike) -> Source:
    """The source that any of the accepted forms stands for."""
    if isinstance(source, Source):
        return source
    if isinstance(source, str | os.PathLike):
        return read_source(source)
    return from_array(source)


def relocated(
    location: Location, options: SourceOptions, move: Callable[[str], str]
) -> tuple[Location, SourceOptions]:
    """The same source, with the path of each file in it rewritten."""
    moved = options.copy()
    if is_target_a_file(options):
        moved["target"] = move(options["target"])
    if isinstance(location, list):
        return list(map(move, location)), moved
    if _reader_of(location).is_path:
        return move(location), moved
    return location, moved


def is_target_a_file(options: SourceOptions) -> bool:
    """Whether there is a target, and it is read from a file of data."""
    if "target" not in options:
        return False
    from exactcert.models.loading import file_of  # Only a class needs models.

    return file_of(options["target"]) is not None


def _reader_of(location: Location) -> Reader:
    return next(reader for reader in READERS if reader.accepts(location))


def _in_use(options: SourceOptions) -> SourceOptions:
    """The options that were given a value, in the form in which a certificate stores them."""
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    used = cast(SourceOptions, given)
    if "population" in used:
        used["population"] = whole_number(used["population"], "`population`")
    if ignored := used.pop("ignore", None):
        used["ignore"] = ignored.split(",") if isinstance(ignored, str) else list(ignored)
    return used
