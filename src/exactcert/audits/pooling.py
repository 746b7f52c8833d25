"""Finished audit folders, read together as the errors of several models against one target."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from exactcert.audits.folders import have_the_same_probes
from exactcert.audits.jobs import PROBES
from exactcert.domains.loading import named_domain
from exactcert.domains.protocols import Shape
from exactcert.formats.audits import MANIFEST, Folder, Manifest, read_folder
from exactcert.formats.files import blaming
from exactcert.impl.audit.digests import MODULUS
from exactcert.impl.audit.loop import merged
from exactcert.impl.certificates.error_sets import ErrorSets, from_lists
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

MOST_ERRORS = 1 << 27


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


@dataclass(frozen=True, eq=False)
class _Audited:
    folder: Folder
    wrong: Indices
    labels_digest: int | None
    """Of the target's labels on the whole domain. Version 1 recorded none."""


def pooled(paths: Sequence[Path]) -> Pool:
    """Finished audits of one target on one domain. A folder of audit folders stands for them all."""
    folders = list(map(read_folder, _audit_folders(paths)))
    first = folders[0].manifest
    audits: list[_Audited] = []
    for folder in folders:
        with blaming(folder.path):
            _require_whole(folder, first)
        audits.append(_read(folder, room=MOST_ERRORS - sum(len(a.wrong) for a in audits)))
    root = os.path.commonpath([folder.path.parent for folder in folders])
    return Pool(
        errors=from_lists([audited.wrong for audited in audits], first.points),
        models=[folder.path.relative_to(root).as_posix() for folder in folders],
        examples=_examples(first),
        files=[file for folder in folders for file in folder.path.iterdir()],
        caveat=_compare_targets(audits),
    )


def _audit_folders(paths: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        manifests = list(path.glob(MANIFEST)) or sorted(path.glob(f"*/{MANIFEST}"))
        if not manifests:
            raise InputError(f"{path}: this is not a folder that an audit wrote")
        found += [Path(os.path.normpath(manifest.parent.absolute())) for manifest in manifests]
    return list(dict.fromkeys(found))


def _require_whole(folder: Folder, first: Manifest) -> None:
    manifest = folder.manifest
    if manifest.options.get("samples"):
        raise InputError("it holds a sample, which does not show all of a model's errors")
    if not all(map(folder.has, folder.shards)):
        raise InputError("its audit is unfinished; resume it")
    if any(
        getattr(manifest, key) != getattr(first, key) for key in ("domain", "rows_digest", "width")
    ):
        raise InputError("its domain is not that of the first folder")
    if manifest.options.get("tolerance") != first.options.get("tolerance"):
        raise InputError("its tolerance is not that of the first folder")


def _read(folder: Folder, room: int) -> _Audited:
    findings, parts = [], []
    for shard in folder.shards:
        found, wrong = folder.read_shard(shard)
        findings.append(found)
        parts.append(wrong)
        room -= len(wrong)
        if room < 0:
            raise InputError(f"{folder.path}: the audits pass the limit of {MOST_ERRORS:,} errors")
    counts = merged(findings).counts
    is_digested = counts.get("digested") == folder.manifest.points
    return _Audited(
        folder, np.concatenate(parts), counts["digest"] % MODULUS if is_digested else None
    )


def _compare_targets(audits: Sequence[_Audited]) -> str:
    """Refuse audits of different targets, and say how far that could be seen."""
    digested = [audited for audited in audits if audited.labels_digest is not None]
    for audited in digested:
        if audited.labels_digest != digested[0].labels_digest:
            raise _another_target(audited, digested[0])
    if len(digested) == len(audits) or len(audits) == 1:
        return ""
    first = next(audited for audited in audits if audited.labels_digest is None)
    wanted = first.folder.manifest.target
    for audited in audits:
        target = audited.folder.manifest.target
        is_the_same_definition = not wanted.probe and target.digest == wanted.digest
        has_the_same_outputs = wanted.probe and have_the_same_probes(target, wanted)
        if not is_the_same_definition and not has_the_same_outputs:
            raise _another_target(audited, first)
    if wanted.probe:
        return f"whose targets were compared on only {PROBES} inputs"
    return "whose targets were compared by their definitions"


def _another_target(audited: _Audited, first: _Audited) -> InputError:
    can_tell = audited.labels_digest is not None and first.labels_digest is not None
    relation = "is not" if can_tell else "is not known to be"
    return InputError(f"{audited.folder.path}: its target {relation} that of {first.folder.path}")


def _examples(manifest: Manifest) -> Sequence[Name]:
    """As the domain calls them, if its description is enough to make it again, or else by number."""
    domain = None
    if manifest.rows_digest is None:
        domain = named_domain(manifest.domain, Shape(manifest.width))
    return range(manifest.points) if domain is None else domain.names()
