"""The test vectors that a deceiver must pass."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.bits import parse_inputs, read_inputs
from exactcert.formats.certificates import is_certificate, read_certificate
from exactcert.formats.files import PathLike, blaming
from exactcert.spec.types.certificates import CertificateFields, Name

Vectors = PathLike | Iterable[str] | CertificateFields
"""A file with a vector a line, a saved certificate, the bit strings, or a result of `certify`."""


def vectors_of(given: Vectors, inputs: int) -> NDArray[np.bool_]:
    """A row of bits for each vector. Expected outputs that follow one in a file are passed over."""
    if isinstance(given, CertificateFields):
        return _parsed(given.examples, "example", inputs)
    if not isinstance(given, str | os.PathLike):
        return _parsed(given, "vector", inputs)
    with blaming(given):
        if is_certificate(Path(given)):
            return _parsed(read_certificate(Path(given)).examples, "example", inputs)
    return read_inputs(given, inputs, 2, may_have_outputs=True).astype(bool)


def _parsed(names: Iterable[Name], what: str, inputs: int) -> NDArray[np.bool_]:
    texts = ((f"{what} {at}", str(name)) for at, name in enumerate(names, 1))
    return parse_inputs(texts, inputs, 2).astype(bool)
