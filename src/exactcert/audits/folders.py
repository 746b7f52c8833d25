"""An audit folder: what was audited, a file for each finished shard, and the result."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.formats.files import blaming, write_atomically
from exactcert.formats.json_documents import read_document
from exactcert.formats.tensors import read_tensors, write_tensors
from exactcert.impl.audit.loop import Findings
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

KIND, VERSION = "exactcert audit", 1
MANIFEST, RESULT = "audit.json", "result.json"
_PARTS = {"model": "model", "target": "target", "options": "choice of options"}


@dataclass(frozen=True)
class Identity:
    """How a function is recognised again."""

    digest: str
    probe: list[float]
    """A user's model's outputs on some fixed inputs, which notice weights loaded from elsewhere."""

    def is_same_as(self, other: "Identity") -> bool:
        return self.digest == other.digest and self.behaves_like(other)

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


def read_folder(path: Path) -> Folder:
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
    folder = read_folder(path)
    for part, new in vars(manifest).items():
        old = getattr(folder.manifest, part)
        if not (old.is_same_as(new) if isinstance(new, Identity) else old == new):
            what = _PARTS.get(part, "domain")
            raise InputError(f"{path}: it holds an audit of another {what}; use another folder")
    return folder
