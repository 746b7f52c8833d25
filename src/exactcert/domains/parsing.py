"""Domains and their points as text."""

import re
from collections.abc import Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.formats.arrays import read_array
from exactcert.formats.bits import as_text, read_inputs
from exactcert.formats.files import blaming, require_content
from exactcert.impl.audit.domains import Domain, GivenRows, Grid, HeldOut
from exactcert.spec.types.errors import InputError
from exactcert.spec.types.recogniser import MOST_BITS

MOST_COLUMNS = 1_000_000

Example = str | list[Any]
"""A bit string in a domain of bits, and otherwise a list of numbers."""


def bits(n: int) -> Grid:
    """All 2^n rows of n bits."""
    if not 0 <= n <= MOST_COLUMNS:
        raise InputError(f"a domain has at most {MOST_COLUMNS:,} columns")
    return Grid((2,) * n)


def ranges(*sizes: int) -> Grid:
    """All rows whose column i is in range(sizes[i])."""
    if not 0 < len(sizes) <= MOST_COLUMNS or not all(1 <= size < 2**63 for size in sizes):
        raise InputError(f"a domain has 1 to {MOST_COLUMNS:,} ranges, each of 1 to 2^63 − 1 values")
    return Grid(tuple(map(int, sizes)))


def parse_domain(text: str, width: int | None, alphabet: int | None = None) -> Domain:
    """`bits:N`, `113x113`, `26^4`, a `.npy` or text file of rows, `held-out` or `targeted`."""
    name = text.strip().lower()
    if name.endswith(".npy"):
        with blaming(text):
            require_content(Path(text))
            return given_rows(read_array(Path(text)))
    if name.endswith((".txt", ".csv", ".tsv")):
        return GivenRows(read_inputs(text, width, alphabet))
    if name in ("held-out", "targeted"):
        if width is None or width % 3 != 1 or not 1 <= width // 3 <= MOST_BITS:
            raise InputError(f"--domain {name} is for addition:N, with N up to {MOST_BITS}")
        return HeldOut(width // 3, targeted=name == "targeted")
    if count := re.fullmatch(r"bits:([0-9]{1,18})", name):
        return bits(int(count[1]))
    factors = [
        re.fullmatch(r"\s*([0-9]{1,19})(?:\^([0-9]{1,5}))?\s*", f) for f in re.split("[x×*]", name)
    ]
    if not all(factors):
        raise InputError(
            f"--domain is bits:N, ranges as in 113x113 or 26^4, or a .npy or .txt, not {text!r}"
        )
    sizes = chain.from_iterable(repeat(int(f[1]), int(f[2] or 1)) for f in factors if f)
    return ranges(*islice(sizes, MOST_COLUMNS + 1))


def given_rows(rows: Any) -> GivenRows:
    try:
        table = np.asarray(rows)
    except ValueError:
        raise InputError("the rows differ in length") from None
    if table.shape[:1] == (0,):
        raise InputError("the domain has no rows")
    if table.ndim != 2 or not table.size or table.dtype.kind not in "biuf":
        raise InputError(
            f"a domain is a 2-D array with a row an input, not {table.dtype} of shape {table.shape}"
        )
    if table.dtype.kind == "f" and not np.isfinite([table.min(), table.max()]).all():
        raise InputError("the domain holds NaN or infinity")
    return GivenRows(table)


def domain_text(domain: Domain) -> str:
    if isinstance(domain, HeldOut):
        return "targeted" if domain.targeted else "held-out"
    if isinstance(domain, GivenRows):
        return f"{domain.size} given rows"
    is_bits = set(domain.sizes) <= {2}
    return f"bits:{domain.width}" if is_bits else "x".join(map(str, domain.sizes))


def examples_in(domain: Domain, rows: Sequence[list[Any]]) -> list[Example]:
    return [*map(as_text, rows)] if domain.alphabet in (1, 2) else [*rows]
