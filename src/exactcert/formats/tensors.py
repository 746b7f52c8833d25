"""Our safetensors files: arrays, and one metadata entry that says what they are. Never a pickle."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from exactcert.formats.files import PathLike, require_content, write_atomically
from exactcert.spec.types.errors import InputError

VERSION = 1
_BEYOND_NUMPY = ("BF16", "F8", "F6", "F4")


@dataclass(frozen=True, eq=False)
class Tensors:
    kind: str
    fields: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def field(self, name: str, kind: type[Any]) -> Any:
        if not isinstance(self.fields.get(name), kind):
            raise InputError(f"its metadata lacks {name!r}")
        return self.fields[name]


def write_tensors(
    path: PathLike, kind: str, fields: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    # One entry, since the library writes several in an order that changes from run to run.
    metadata = {"exactcert": json.dumps({"kind": kind, "version": VERSION, **fields})}
    write_atomically(path, save({k: np.asarray(v, order="C") for k, v in arrays.items()}, metadata))


def read_tensors(path: Path, *kinds: str) -> Tensors:
    require_content(path)
    try:
        with safe_open(path, framework="numpy") as file:
            fields = from_json((file.metadata() or {}).get("exactcert", "null"))
            if not isinstance(fields, dict) or fields.get("kind") not in kinds:
                raise InputError(
                    f"this is not an exactcert {' or '.join(kinds)}; weights alone do not say what "
                    "a model computes, so give other models as a callable or as ONNX"
                )
            if fields.get("version") != VERSION:
                raise InputError(
                    f"format version {fields.get('version')!r} needs a newer exactcert"
                )
            for name in file.offset_keys():
                if (dtype := file.get_slice(name).get_dtype()).startswith(_BEYOND_NUMPY):
                    raise InputError(f"{name!r} is stored as {dtype}; save it as float32")
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
            return Tensors(fields["kind"], fields, arrays)
    except InputError:
        raise
    except (SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"cannot be read as safetensors: {error}") from None
