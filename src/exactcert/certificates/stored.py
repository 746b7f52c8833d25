"""The saved certificate: the result of `certify`, and how to find and recognise its source."""

import json
from dataclasses import dataclass
from pathlib import Path

from exactcert.formats.files import PathLike, write_atomically
from exactcert.formats.json_documents import read_document
from exactcert.sources.source import SourceOptions
from exactcert.spec.types.certificates import Certificate

KIND, VERSION = "exactcert certificate", 1


@dataclass(frozen=True)
class Origin:
    location: str | list[str] | None
    """A file's path from the certificate's own folder, so that the two can move together."""
    options: SourceOptions
    fingerprint: str


@dataclass(frozen=True)
class SavedCertificate(Certificate):
    source: Origin


def write_certificate(path: PathLike, certificate: Certificate, origin: Origin) -> None:
    fields = {"format": KIND, "version": VERSION, **vars(certificate), "source": vars(origin)}
    write_atomically(path, (json.dumps(fields, indent=2, ensure_ascii=False) + "\n").encode())


def read_certificate(path: Path) -> SavedCertificate:
    return read_document(path, KIND, VERSION, SavedCertificate)
