"""From whatever holds results to a `Source`."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Protocol, Unpack, cast

from numpy.typing import ArrayLike

from exactcert.formats.files import PathLike
from exactcert.formats.numbers import whole_number
from exactcert.sources.audits import AUDITS
from exactcert.sources.classes import CLASSES
from exactcert.sources.faults import FAULTS
from exactcert.sources.files import HYPERGRAPHS, SEVERAL_TABLES, TABLES, read_frame
from exactcert.sources.listed import from_array, is_frame
from exactcert.sources.source import Location, Reader, Source, SourceOptions
from exactcert.sources.suites import COVERAGE, PIT, STRYKER
from exactcert.spec.types.errors import InputError


class Frame(Protocol):
    """A pandas or Polars DataFrame."""

    @property
    def columns(self) -> Any:
        """The names of its columns."""


SourceLike = Source | PathLike | Sequence[PathLike] | Frame | ArrayLike
"""A source, a location or a DataFrame, or a hypothesis × example array, true where wrong."""

READERS = [FAULTS, SEVERAL_TABLES, AUDITS, CLASSES, HYPERGRAPHS, STRYKER, PIT, COVERAGE, TABLES]
"""The first that accepts a location reads it. The last accepts any."""


def read_source(
    location: PathLike | Sequence[PathLike] | Frame, **options: Unpack[SourceOptions]
) -> Source:
    """Read tables, a DataFrame, a test report, a `.hgr` file, a class or audit folders.

    The options are the flags of `certify`.
    """
    _require_known(options)
    if is_frame(location):
        options = _in_use(options)
        _require_applicable(options, TABLES)
        return replace(read_frame(location, options), options=options)
    if isinstance(location, str | os.PathLike):
        return read_location(os.fspath(location), options)
    paths = cast(Sequence[PathLike], location)
    return read_location([os.fspath(path) for path in paths], options)


def read_location(location: Location, options: SourceOptions) -> Source:
    """The source, which remembers how it was read unless its reader has a better record."""
    options = _in_use(options)
    reader = _reader_of(location, options)
    _require_applicable(options, reader)
    source = reader.read(location, options)
    return replace(source, location=location, options=source.options or options)


def as_source(source: SourceLike, **options: Unpack[SourceOptions]) -> Source:
    """The source that any of the accepted forms stands for, read with those options."""
    is_a_list = isinstance(source, list | tuple) and len(source) > 0
    parts = cast(list[Any], source) if is_a_list else [source]
    if is_frame(source) or all(isinstance(part, str | os.PathLike) for part in parts):
        return read_source(cast(Frame, source), **options)
    _require_known(options)
    if given := _in_use(options):
        raise InputError(f"`{min(given)}` applies only to a file, a class or a DataFrame")
    return source if isinstance(source, Source) else from_array(cast(ArrayLike, source))


def relocated(
    location: Location, options: SourceOptions, move: Callable[[str], str]
) -> tuple[Location, SourceOptions]:
    """The same source, with the path of each file in it rewritten."""
    moved = options.copy()
    if is_target_a_file(options):
        moved["target"] = move(options["target"])
    if isinstance(location, list):
        return list(map(move, location)), moved
    if _reader_of(location, options).is_path:
        return move(location), moved
    return location, moved


def is_target_a_file(options: SourceOptions) -> bool:
    """Whether there is a target, and it is read from a file of data."""
    if "target" not in options:
        return False
    from exactcert.models.loading import file_of  # Only a class needs models.

    return file_of(options["target"]) is not None


def _reader_of(location: Location, options: SourceOptions) -> Reader:
    return next(r for r in READERS if r.asked_for_by in options or r.accepts(location))


def _require_known(options: SourceOptions) -> None:
    if unknown := set(options).difference(SourceOptions.__annotations__):
        raise TypeError(f"there is no option {min(unknown)!r}")


def _require_applicable(options: SourceOptions, reader: Reader) -> None:
    if strays := set(options).difference(reader.options):
        raise InputError(f"`{min(strays)}` does not apply to {reader.subject}")


def _in_use(options: SourceOptions) -> SourceOptions:
    """The options that were given a value, in the form in which a certificate stores them."""
    given = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    used = cast(SourceOptions, given)
    if "population" in used:
        used["population"] = whole_number(used["population"], "`population`")
    if "threshold" in used:
        if not isinstance(used["threshold"], Real) or not math.isfinite(used["threshold"]):
            raise InputError(f"`threshold` must be a finite number, not {used['threshold']!r}")
        used["threshold"] = float(used["threshold"])
    if ignored := used.pop("ignore", None):
        used["ignore"] = ignored.split(",") if isinstance(ignored, str) else list(ignored)
    return used
