"""The files of an audit folder: what was audited, each finished shard, and the result."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.formats.bits import as_text
from exactcert.formats.files import blaming, write_atomically
from exactcert.formats.json_documents import read_any_version
from exactcert.formats.tensors import read_tensors, write_tensors
from exactcert.impl.audit.loop import Example, Findings
from exactcert.impl.runtime.arrays import Indices
from exactcert.spec.types.errors import InputError

KIND, VERSION = "exactcert audit", 2
MANIFEST, RESULT, LOCK = "audit.json", "result.json", ".lock"
SHARDS = "shard-*.safetensors"

BITS_A_POINT = 64
"""A shard with more than one error in so many is smaller as a bit for each input."""


@dataclass(frozen=True)
class Fingerprint:
    """How a side is recognised again."""

    digest: str
    probe: list[float]
    """Its outputs on some fixed inputs, if the digest may not cover all that it depends on."""


@dataclass(frozen=True)
class Manifest:
    """What was audited."""

    model: Fingerprint
    target: Fingerprint
    domain: str
    rows_digest: str | None
    width: int
    points: int
    shard_size: int
    options: dict[str, Any]


@dataclass(frozen=True)
class _FirstManifest(Manifest):
    """Version 1 has the same fields, but its shards hold no digest of the target's labels."""


@dataclass(frozen=True)
class Folder:
    """A folder, with the manifest that it holds."""

    path: Path
    manifest: Manifest
    version: int = VERSION

    @property
    def shards(self) -> range:
        """The numbers of all its shards, finished or not."""
        return range(-(-self.manifest.points // self.manifest.shard_size))

    def has(self, shard: int) -> bool:
        """Whether that shard is finished."""
        return self._file(shard).exists()

    def write_manifest(self) -> None:
        """Begin the folder."""
        fields = {"format": KIND, "version": self.version, **asdict(self.manifest)}
        write_atomically(self.path / MANIFEST, (json.dumps(fields) + "\n").encode())

    def write_result(self, fields: dict[str, Any]) -> None:
        """End it."""
        text = json.dumps(fields, indent=2, default=vars) + "\n"
        write_atomically(self.path / RESULT, text.encode())

    def write_shard(self, shard: int, findings: Findings, wrong: Indices) -> None:
        """Keep a finished shard, with every point at which the model errs."""
        size = self.manifest.shard_size
        arrays: dict[str, Any] = {"points": wrong}
        if BITS_A_POINT * len(wrong) > size:
            is_wrong = np.zeros(size, dtype=bool)
            is_wrong[wrong - shard * size] = True
            arrays = {"bits": np.packbits(is_wrong)}
        write_tensors(self._file(shard), "shard", vars(findings), arrays)

    def read_shard(self, shard: int) -> tuple[Findings, Indices]:
        """A finished shard's findings, and the points at which the model errs."""
        with blaming(self._file(shard)):
            tensors = read_tensors(self._file(shard), "shard")
            wrong = tensors.arrays.get("points")
            if wrong is None:
                bits = tensors.arrays.get("bits", np.zeros(0, np.uint8))
                wrong = np.flatnonzero(np.unpackbits(bits)) + shard * self.manifest.shard_size
            counts = tensors.field("counts", dict)
            if len(wrong) != counts.get("errors"):
                raise InputError("it is damaged; delete it, and the audit will make it again")
            close_calls = list(map(self._example, tensors.field("close_calls", list)))
        least = tensors.fields.get("least_margin")
        findings = Findings(
            counts=counts,
            close_calls=close_calls,
            least_margin=(least[0], self._example(least[1])) if least else None,
            dtype=tensors.fields.get("dtype"),
            device=tensors.fields.get("device"),
        )
        return findings, wrong

    def _example(self, stored: Example) -> Example:
        """Version 1 stored a row of bits as a list."""
        is_of_bits = self.manifest.domain.startswith(("bits:", "held-out", "targeted"))
        return as_text(stored) if is_of_bits and isinstance(stored, list) else stored

    def _file(self, shard: int) -> Path:
        return self.path / SHARDS.replace("*", f"{shard:06}")


def read_folder(path: Path) -> Folder:
    """The folder of any version. Version 2 added options and counts, and changed no field."""
    with blaming(path / MANIFEST):
        shapes = {1: _FirstManifest, VERSION: Manifest}
        stored = read_any_version(path / MANIFEST, KIND, shapes)
    return Folder(path, stored, 1 if isinstance(stored, _FirstManifest) else VERSION)
