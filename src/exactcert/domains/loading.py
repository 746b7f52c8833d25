"""From whatever a user gives as a domain to a `Domain`."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from array_api_compat import is_array_api_obj
from numpy.typing import ArrayLike

from exactcert.domains import dataset, grid, held_out, rows
from exactcert.domains.protocols import Domain, Shape
from exactcert.formats.arrays import read_array
from exactcert.formats.files import PathLike, blaming, require_content
from exactcert.formats.named_arrays import read_named_arrays
from exactcert.impl.audit.batches import each_column
from exactcert.impl.runtime.backends import to_numpy
from exactcert.spec.types.errors import InputError

DomainLike = Domain | PathLike | ArrayLike | Mapping[str, Any] | Iterable[Any]

KINDS: list[Callable[[Any, Shape], Domain | None]] = [
    held_out.recognise,
    grid.recognise,
    rows.recognise,
    dataset.recognise,
]
"""Each is asked in turn whether the argument is one of its kind. A new kind is one more entry."""

_READERS: dict[str, Callable[[Path], Any]] = {".npy": read_array, ".npz": read_named_arrays}


def as_domain(given: DomainLike, wanted: Shape) -> Domain:
    """The domain. `wanted` is what the models say of their inputs, which settles some texts."""
    if isinstance(given, Domain):
        return given
    if not isinstance(given, str | os.PathLike):
        return _recognised(each_column(_on_the_host, given), wanted)
    read = _READERS.get(Path(given).suffix.lower())
    if read is None:
        return _recognised(given, wanted)
    with blaming(given):
        require_content(Path(given))
        return _recognised(read(Path(given)), wanted)


def named_domain(given: Any, wanted: Shape) -> Domain | None:
    """The domain of the first kind that recognises the argument, if any does."""
    answers = (recognise(given, wanted) for recognise in KINDS)
    return next((domain for domain in answers if domain is not None), None)


def _recognised(given: Any, wanted: Shape) -> Domain:
    if (domain := named_domain(given, wanted)) is not None:
        return domain
    raise InputError(
        "`domain` is bits:N, ranges as in 113x113 or 26^4, a file (.npy .npz .txt .csv .tsv) or "
        f"a dataset, not {str(given)[:60]!r}"
    )


def _on_the_host(data: Any) -> Any:
    """An array where one holds the data unchanged, and otherwise a list."""
    if is_array_api_obj(data) or hasattr(data, "__array__"):
        return to_numpy(data)
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise InputError(f"a dataset has an entry for each input, and {data!r:.60} has none")
    entries = list(data)
    if any(isinstance(entry, str | bytes | Mapping) for entry in entries):
        return entries
    try:
        array = np.array(entries)
    except ValueError:
        return entries
    # NumPy would make text of numbers beside text, and floats of integers that are too large.
    is_suspect = array.dtype.kind not in "biu"
    if is_suspect and array.tolist() != np.array(entries, dtype=object).tolist():
        return entries
    return array
