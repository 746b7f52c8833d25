"""A digest of a function's labels, to which each point adds on its own.

So it is the same however the domain is cut into batches and shards, and whatever type holds the
labels. A label of 0 adds nothing, so a function that is rarely 1 is digested from its ones alone.
It guards against accidents, and is not cryptographic.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.impl.audit.decisions import Flags
from exactcert.impl.runtime.arrays import Indices, Words

MODULUS = 1 << 64

_DONT_CARE, _NOT_WHOLE, _PAST_INT64 = (np.uint64(0x9E3779B97F4A7C15 >> k) for k in range(3))
"""Marks that keep other kinds of label apart from the integers with the same bits."""


def labels_digest(points: Indices, labels: NDArray[Any], ignored: Flags | None = None) -> int:
    """The sum, modulo 2^64, of a hash of each label with its point and its place."""
    codes = _codes(labels.reshape(len(points), -1))
    if ignored is not None:
        codes[ignored] = _DONT_CARE
    rows, places = np.nonzero(codes)
    hashes = scrambled(points[rows].astype(np.uint64) + np.uint64(1))
    hashes = scrambled(hashes + places.astype(np.uint64))
    hashes = scrambled(hashes + codes[rows, places])
    return int(hashes.sum())


def scrambled(keys: Words) -> Words:
    """The output function of SplitMix64: each bit of a key changes half the bits of its hash."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def _codes(labels: NDArray[Any]) -> Words:
    if labels.dtype.kind == "U":
        digests = (
            hashlib.blake2b(repr(text).encode(), digest_size=8) for text in labels.ravel().tolist()
        )
        content = bytearray(b"".join(digest.digest() for digest in digests))
        return np.frombuffer(content, "<u8").reshape(labels.shape)
    if labels.dtype.kind == "f":
        floats = labels.astype(np.float64)
        is_whole = (floats == np.trunc(floats)) & (np.abs(floats) < 2.0**63)
        whole = np.where(is_whole, floats, 0).astype(np.int64).view(np.uint64)
        return np.where(is_whole, whole, floats.view(np.uint64) ^ _NOT_WHOLE)
    codes = labels.astype(np.uint64)
    if labels.dtype == np.uint64:
        codes[codes >= 2**63] ^= _PAST_INT64
    return codes
