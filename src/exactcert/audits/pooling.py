"""Finished audit folders, read together as one source of error sets."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from exactcert.audits.folders import MANIFEST, Folder, Manifest, read_folder
from exactcert.domains.parsing import parse_domain
from exactcert.formats.files import blaming
from exactcert.impl.audit.domains import Grid, HeldOut
from exactcert.impl.certificates.error_sets import ErrorSets, from_lists
from exactcert.names import LazyNames
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

MOST_ERRORS_IN_A_SOURCE = 1 << 27


@dataclass(frozen=True, eq=False)
class Pool:
    """The errors of several models against one target on one domain."""

    errors: ErrorSets
    models: list[str]
    examples: Sequence[Name]
    files: list[Path]
    """Everything that was read."""
    caveat: str = ""
    """How the targets were compared, if not on the whole domain. It belongs in a result's scope."""


def pooled(paths: Sequence[Path]) -> Pool:
    """Finished audits of one target on one domain. A folder of audit folders stands for them all."""
    found: list[Path] = []
    for path in paths:
        manifests = list(path.glob(MANIFEST)) or sorted(path.glob(f"*/{MANIFEST}"))
        inside = [manifest.parent for manifest in manifests]
        if not inside:
            raise InputError(f"{path}: this is not a folder written by `audit -o`")
        found += [Path(os.path.normpath(folder.absolute())) for folder in inside]
    folders = list(map(read_folder, dict.fromkeys(found)))
    first, sets, total = folders[0].manifest, [], 0
    for folder in folders:
        with blaming(folder.path):
            _require_comparable(folder, first)
        parts = []
        for shard in range(folder.shards):
            parts.append(folder.load(shard)[1])
            if (total := total + len(parts[-1])) > MOST_ERRORS_IN_A_SOURCE:
                raise InputError(
                    f"{folder.path}: the audits pass the limit of {MOST_ERRORS_IN_A_SOURCE:,} errors"
                )
        sets.append(np.concatenate(parts))
    root = os.path.commonpath([folder.path.parent for folder in folders])
    names = [folder.path.relative_to(root).as_posix() for folder in folders]
    files = [file for folder in folders for file in folder.path.iterdir()]
    return Pool(from_lists(sets, first.points), names, _examples(first), files)


def _require_comparable(folder: Folder, first: Manifest) -> None:
    manifest = folder.manifest
    if manifest.options.get("samples"):
        raise InputError("it holds a sample, which does not show all of a model's errors")
    if not all(map(folder.has, range(folder.shards))):
        raise InputError("its audit is unfinished; run that command again")
    if (manifest.domain, manifest.rows_digest, manifest.width) != (
        first.domain,
        first.rows_digest,
        first.width,
    ):
        raise InputError("its domain is not that of the first folder")
    if not manifest.target.behaves_like(first.target):
        raise InputError("its target is not that of the first folder")


def _examples(manifest: Manifest) -> Sequence[Name]:
    """Bit strings, or numbers with commas between them. Given rows go by their position."""
    if manifest.rows_digest is not None:
        return range(manifest.points)
    domain = parse_domain(manifest.domain, manifest.width)
    assert isinstance(domain, Grid | HeldOut)
    sizes = domain.sizes if isinstance(domain, Grid) else (2,) * domain.width
    separator = "," if max(sizes) > 2 else ""

    def name_of(point: int) -> str:
        return separator.join(map(str, domain.at(np.array([point]))[0]))

    def position_of(name: str) -> int:
        digits = list(map(int, name.split(",") if separator else name))
        point = int(np.ravel_multi_index(digits, sizes))
        if isinstance(domain, Grid):
            return point
        first = int(np.searchsorted(domain.pairs, point >> domain.bits + 1)) * len(domain.flips)
        nearby = range(first, min(first + len(domain.flips), domain.size))
        return first + list(map(name_of, nearby)).index(name)

    return LazyNames(manifest.points, manifest.domain, name_of, position_of)
