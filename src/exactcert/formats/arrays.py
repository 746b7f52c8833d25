"""NumPy's `.npy` files."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactcert.formats.files import PathLike, write_atomically
from exactcert.spec.types.errors import InputError


def read_array(path: Path) -> NDArray[Any]:
    """The array, mapped and read-only."""
    try:
        # Mapping the file checks its length against its header, and refuses pickled objects.
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, OverflowError) as error:
        raise InputError(f"cannot be read as .npy: {error}") from None


def write_array(path: PathLike, array: NDArray[Any]) -> None:
    """Write it atomically, and never as a pickle."""
    content = io.BytesIO()
    np.save(content, array, allow_pickle=False)
    write_atomically(path, content.getvalue())
