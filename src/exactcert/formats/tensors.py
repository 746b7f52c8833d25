"""Our safetensors files: arrays, and one metadata entry that says what they are. Never a pickle."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from exactcert.formats.destinations import FileKind
from exactcert.formats.files import PathLike, require_content, write_atomically
from exactcert.spec.types.errors import InputError

VERSION = 1
_BEYOND_NUMPY = ("BF16", "F8", "F6", "F4")


@dataclass(frozen=True, eq=False)
class Tensors:
    """The content of one file: what it is, its notes, and its arrays by name."""

    kind: str
    fields: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def field(self, name: str, kind: type[Any]) -> Any:
        """The note of this name, which must be of this type."""
        if not isinstance(self.fields.get(name), kind):
            raise InputError(f"its metadata lacks {name!r}")
        return self.fields[name]


def write_tensors(
    path: PathLike, kind: str, fields: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write the arrays atomically, with the fields as notes."""
    # One entry, since the library writes several in an order that changes from run to run.
    metadata = {"exactcert": json.dumps({"kind": kind, "version": VERSION, **fields})}
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_atomically(path, save(contiguous, metadata))


def read_tensors(path: Path, *kinds: str) -> Tensors:
    """A file of ours, which must be of one of these kinds."""
    require_content(path)
    try:
        with safe_open(path, framework="numpy") as file:
            fields = _fields_in(file.metadata() or {}, kinds)
            names = file.keys()
            for name in names:
                dtype = file.get_slice(name).get_dtype()
                if dtype.startswith(_BEYOND_NUMPY):
                    raise InputError(f"{name!r} is stored as {dtype}; save it as float32")
            return Tensors(fields["kind"], fields, {name: file.get_tensor(name) for name in names})
    except InputError:
        raise
    except (SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"cannot be read as safetensors: {error}") from None


def _fields_in(metadata: Mapping[str, str], kinds: tuple[str, ...]) -> dict[str, Any]:
    from pydantic_core import from_json  # Slow to load, and most commands read no weights.

    fields = from_json(metadata.get("exactcert", "null"))
    if not isinstance(fields, dict) or fields.get("kind") not in kinds:
        raise InputError(
            f"this is not an exactcert {' or '.join(kinds)}; weights alone do not say what "
            "a model computes, so give other models as a callable or as ONNX"
        )
    if fields.get("version") != VERSION:
        raise InputError(f"format version {fields.get('version')!r} needs a newer exactcert")
    return fields


def file_kind(kind: str) -> FileKind:
    """How a destination tells a file of this kind: by its metadata, which opens the file."""
    entry = json.dumps({"kind": kind}).strip("{}")
    quoted_again = json.dumps(entry)[1:-1]
    return FileKind(f"an exactcert {kind}", mark=quoted_again.encode())
