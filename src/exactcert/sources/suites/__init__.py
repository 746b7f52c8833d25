"""Test suites as sources: tests are the examples, and mutants or lines the hypotheses."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from exactcert.formats.files import MOST_DOCUMENT_BYTES, read_utf8, suffix_of
from exactcert.sources.files import read_file
from exactcert.sources.source import Location, Reader, Source, SourceOptions

_SQLITE = b"SQLite format 3\0"
_AN_OBJECT = re.compile(rb"\s*\{")


def _is_stryker(location: Location) -> bool:
    """Any other JSON is a table. If the file cannot be read, the reader of tables says why."""
    if isinstance(location, str) and suffix_of(Path(location)) == ".json":
        with suppress(OSError, ValueError):
            content = read_utf8(Path(location), MOST_DOCUMENT_BYTES)
            has_the_keys = b'"files"' in content and b'"mutants"' in content
            return _AN_OBJECT.match(content) is not None and has_the_keys
    return False


def _is_xml(location: Location) -> bool:
    return isinstance(location, str) and suffix_of(Path(location)) == ".xml"


def _is_sqlite(location: Location) -> bool:
    """The database may have any name, so its first bytes decide."""
    if isinstance(location, str):
        with suppress(OSError), Path(location).open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    return False


# Each reader is imported by the one that needs it.
def _stryker(path: Path, options: SourceOptions) -> Source:
    from exactcert.formats.suites.stryker import read_stryker
    from exactcert.sources.suites.mutants import from_mutants

    return from_mutants(read_stryker(path))


def _pit(path: Path, options: SourceOptions) -> Source:
    from exactcert.formats.suites.pit import read_pit
    from exactcert.sources.suites.mutants import from_mutants

    return from_mutants(read_pit(path))


def _coverage(path: Path, options: SourceOptions) -> Source:
    from exactcert.formats.suites.coverage_py import read_measurements
    from exactcert.sources.suites.lines import from_measurements

    return from_measurements(read_measurements(path), path.resolve().parent)


STRYKER = Reader("a Stryker report", _is_stryker, partial(read_file, _stryker), {"population"})
PIT = Reader("a PIT report", _is_xml, partial(read_file, _pit), {"population"})
COVERAGE = Reader("a coverage.py database", _is_sqlite, partial(read_file, _coverage))
