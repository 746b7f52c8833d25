"""NumPy's `.npz` files: arrays by name."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.files import PathLike, write_atomically
from exactcert.spec.types.errors import InputError

MOST_BYTES = 1 << 35


def read_named_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Every array in the file. Pickled objects are refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > MOST_BYTES:
                raise ValueError(f"it unpacks to {size:,} bytes; the limit is {MOST_BYTES:,}")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot be read as .npz: {error}") from None


def write_named_arrays(path: PathLike, arrays: Mapping[str, Any]) -> None:
    """Write the arrays uncompressed."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    write_atomically(path, content.getvalue())
