"""Our own JSON files. Each says what it is and which version of that format it follows."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from exactcert.formats.files import ENCODING, require_content
from exactcert.spec.types.errors import InputError

Document = TypeVar("Document")


def read_any_version(path: Path, kind: str, shapes: Mapping[int, type[Document]]) -> Document:
    """The file in the shape of its own version."""
    version, fields = read_fields(path, kind, shapes)
    return validated(fields, shapes[version])


def read_fields(path: Path, kind: str, versions: Collection[int]) -> tuple[int, dict[str, Any]]:
    """The file's version, and its other fields as they were parsed."""
    from pydantic_core import from_json  # Slow to load, and most commands need none.

    require_content(path)
    text = path.read_text(encoding=ENCODING)
    try:
        fields = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"invalid JSON: {error}") from None
    if not isinstance(fields, dict) or fields.pop("format", None) != kind:
        raise InputError(f'this is not an {kind}: it lacks "format": "{kind}"')
    version = fields.pop("version", None)
    if not isinstance(version, int) or version not in versions:
        raise InputError(
            f"format version {version!r} is unknown here; this release reads up to "
            f"version {max(versions)}, so a newer exactcert may be needed"
        )
    return version, fields


def validated(
    fields: Mapping[str, Any], shape: type[Document], extra: Literal["allow", "forbid"] = "forbid"
) -> Document:
    """Parsed JSON in a shape, with no value converted. `extra` is for keys that the shape lacks."""
    from pydantic import TypeAdapter, ValidationError
    from pydantic_core import to_json

    try:
        return TypeAdapter(shape).validate_json(to_json(fields), strict=True, extra=extra)
    except ValidationError as error:
        first = error.errors()[0]
        place = f"at {'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        raise InputError(place + first["msg"].removeprefix("Value error, ")) from None
