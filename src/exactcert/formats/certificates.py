"""The saved certificate: the result of `certify`, its proof, and how to find its source again."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from exactcert.formats.destinations import OPENING_BYTES, FileKind
from exactcert.formats.files import PathLike, write_atomically
from exactcert.formats.json_documents import read_any_version
from exactcert.spec.types.certificates import CertificateFields, Proof

KIND, VERSION = "exactcert certificate", 2
CERTIFICATE = FileKind("a certificate", mark=f'"{KIND}"'.encode())

_NOT_PLAIN_TEXT = re.compile("[%\udc80-\udcff]")
"""Python holds each byte of a file's name that is not UTF-8 as one of these surrogates."""


@dataclass(frozen=True)
class Origin:
    """How to read a certificate's source again, and how to recognise it."""

    location: str | list[str] | None
    """A file's path from the certificate's own folder, so that the two can move together."""
    options: dict[str, Any]
    fingerprint: str


@dataclass(frozen=True)
class _Version1(CertificateFields):
    source: Origin


@dataclass(frozen=True)
class SavedCertificate(_Version1):
    """Version 2 adds the questions and the proof, and percent-encodes whatever in a path is not text."""

    proof: Proof | None
    """Of the lower bound, where there is no witness."""
    costs: dict[str, str] | None = None
    """Of each example that is kept or could help, exactly."""


def write_certificate(path: PathLike, certificate: SavedCertificate) -> None:
    """Write the current version."""
    fields = {"format": KIND, "version": VERSION, **vars(certificate)}
    fields["source"] = _with_paths(certificate.source, _percent_encoded)
    proof = fields.pop("proof")
    as_json = partial(json.dumps, default=vars, ensure_ascii=False)
    readable = as_json(fields, indent=2).removesuffix("\n}")
    # A proof is for the checker, and indenting it would make it many times as long.
    compact = as_json(proof, separators=(",", ":"))
    write_atomically(path, f'{readable},\n  "proof": {compact}\n}}\n'.encode())


def is_certificate(path: Path) -> bool:
    """Whether the file opens as a saved certificate does."""
    with path.open("rb") as file:
        return CERTIFICATE.mark in file.read(OPENING_BYTES)


def read_certificate(path: Path) -> SavedCertificate:
    """Read any version as the current one."""
    shapes: dict[int, type[_Version1]] = {1: _Version1, VERSION: SavedCertificate}
    saved = read_any_version(path, KIND, shapes)
    if not isinstance(saved, SavedCertificate):
        return SavedCertificate(**vars(saved), proof=None)
    decoded = partial(unquote, errors="surrogateescape")
    return replace(saved, source=_with_paths(saved.source, decoded))


def _percent_encoded(path: str) -> str:
    return _NOT_PLAIN_TEXT.sub(lambda found: quote(found[0], errors="surrogateescape"), path)


def _with_paths(origin: Origin, change: Callable[[str], str]) -> Origin:
    location, options = origin.location, origin.options
    if isinstance(location, str):
        location = change(location)
    elif isinstance(location, list):
        location = list(map(change, location))
    if isinstance(options.get("target"), str):
        options = options | {"target": change(options["target"])}
    return Origin(location, options, origin.fingerprint)
