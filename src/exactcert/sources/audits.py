"""Finished audit folders as a source."""

from collections.abc import Sequence
from pathlib import Path

from exactcert.audits.pooling import pooled
from exactcert.sources.source import Source


def read_audits(paths: Sequence[Path]) -> Source:
    """Each audited model is a hypothesis."""
    pool = pooled(paths)
    return Source(pool.errors, pool.models, pool.examples, pool.errors.width)
