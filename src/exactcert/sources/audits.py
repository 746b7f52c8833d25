"""Finished audit folders as a source."""

from pathlib import Path

from exactcert.results import shown
from exactcert.sources.listed import listed_source
from exactcert.sources.source import Location, Reader, Source, SourceOptions


def _are_folders(location: Location) -> bool:
    return isinstance(location, list) or Path(location).is_dir()


def _read_audits(location: Location, options: SourceOptions) -> Source:
    """Each audited model is a hypothesis."""
    from exactcert.audits.pooling import pooled  # No other source needs the audit's modules.

    folders = location if isinstance(location, list) else [location]
    pool = pooled(list(map(Path, folders)))
    models = list(map(shown, pool.models))  # A folder's name need not be text.
    return listed_source(
        pool.errors, models, pool.examples, pool.errors.width, caveat=pool.caveat, files=pool.files
    )


AUDITS = Reader("audit folders", _are_folders, _read_audits)
