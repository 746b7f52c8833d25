"""An audit folder: what was audited, a file for each finished shard, and the result."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.formats.domains import parse_domain
from exactcert.formats.files import blaming, write_atomically
from exactcert.formats.json_documents import read_document
from exactcert.formats.sources import LazyNames, Source
from exactcert.formats.tensors import read_tensors, write_tensors
from exactcert.impl.audit import Findings
from exactcert.impl.domains import Grid, HeldOut
from exactcert.impl.error_sets import Indices, from_lists
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.errors import InputError

KIND, VERSION = "exactcert audit", 1
MANIFEST, RESULT = "audit.json", "result.json"
MOST_ERRORS_IN_A_SOURCE = 1 << 27


@dataclass(frozen=True)
class Identity:
    """How a function is recognised again."""

    digest: str
    probe: list[float]
    """A user's model's outputs on some fixed inputs, which notice weights loaded from elsewhere."""

    def behaves_like(self, other: "Identity") -> bool:
        if not (self.probe and other.probe):
            return bool(self.probe or other.probe) or self.digest == other.digest
        return len(self.probe) == len(other.probe) and np.allclose(
            self.probe, other.probe, 1e-4, 1e-5
        )


@dataclass(frozen=True)
class Manifest:
    model: Identity
    target: Identity
    domain: str
    rows_digest: str | None
    width: int
    points: int
    shard_size: int
    options: dict[str, Any]


@dataclass(frozen=True)
class Folder:
    path: Path
    manifest: Manifest

    @property
    def shards(self) -> int:
        return -(-self.manifest.points // self.manifest.shard_size)

    def _file(self, shard: int) -> Path:
        return self.path / f"shard-{shard:06}.safetensors"

    def has(self, shard: int) -> bool:
        return self._file(shard).exists()

    def save(self, shard: int, findings: Findings, wrong: Indices) -> None:
        size = self.manifest.shard_size
        arrays: dict[str, Any] = {"points": wrong}
        if 64 * len(wrong) > size:
            is_wrong = np.zeros(size, dtype=bool)
            is_wrong[wrong - shard * size] = True
            arrays = {"bits": np.packbits(is_wrong)}
        write_tensors(self._file(shard), "shard", vars(findings), arrays)

    def load(self, shard: int) -> tuple[Findings, Indices]:
        with blaming(self._file(shard)):
            tensors = read_tensors(self._file(shard), "shard")
            fields = {name: tensors.fields.get(name) for name in vars(Findings())}
            wrong = tensors.arrays.get("points")
            if wrong is None:
                bits = tensors.arrays.get("bits", np.zeros(0, np.uint8))
                wrong = np.flatnonzero(np.unpackbits(bits)) + shard * self.manifest.shard_size
            if len(wrong) != tensors.field("counts", dict).get("errors"):
                raise InputError("it is damaged; delete it, and the audit will make it again")
        return Findings(**fields), wrong  # type: ignore[arg-type]

    def save_result(self, result: Any) -> None:
        write_atomically(self.path / RESULT, (json.dumps(asdict(result), indent=2) + "\n").encode())


def _read_folder(path: Path) -> Folder:
    with blaming(path / MANIFEST):
        return Folder(path, read_document(path / MANIFEST, KIND, VERSION, Manifest))


def open_folder(path: Path, manifest: Manifest) -> Folder:
    """A new folder, or one that holds part of this same audit."""
    if not (path / MANIFEST).exists():
        with blaming(path):
            path.mkdir(parents=True, exist_ok=True)
            if (path / RESULT).exists() or any(path.glob("shard-*")):
                raise InputError(f"it holds results but no {MANIFEST}; use another folder")
        fields = {"format": KIND, "version": VERSION, **asdict(manifest)}
        write_atomically(path / MANIFEST, (json.dumps(fields) + "\n").encode())
        return Folder(path, manifest)
    folder = _read_folder(path)
    for part, new in vars(manifest).items():
        old = getattr(folder.manifest, part)
        is_same = (
            old.digest == new.digest and old.behaves_like(new)
            if isinstance(new, Identity)
            else old == new
        )
        if not is_same:
            what = {"model": "model", "target": "target", "options": "choice of options"}.get(
                part, "domain"
            )
            raise InputError(f"{path}: it holds an audit of another {what}; use another folder")
    return folder


def read_audits(paths: Sequence[Path]) -> Source:
    """Finished audits of one target on one domain. A folder of audit folders stands for them all."""
    found: list[Path] = []
    for path in paths:
        inside = (
            [path]
            if (path / MANIFEST).exists()
            else sorted(m.parent for m in path.glob(f"*/{MANIFEST}"))
        )
        if not inside:
            raise InputError(f"{path}: this is not a folder written by `audit -o`")
        found += [Path(os.path.normpath(folder.absolute())) for folder in inside]
    folders = list(map(_read_folder, dict.fromkeys(found)))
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
    return Source(from_lists(sets, first.points), names, _examples(first), first.points)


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
