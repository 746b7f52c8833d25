"""Our own JSON files. Each says what it is and which version of that format it follows."""

from pathlib import Path
from typing import TypeVar

from pydantic_core import from_json, to_json

from exactcert.formats.files import ENCODING, require_content
from exactcert.spec.types.errors import InputError

Document = TypeVar("Document")


def read_document(path: Path, kind: str, version: int, shape: type[Document]) -> Document:
    from pydantic import TypeAdapter, ValidationError  # Slow to load, and most commands need none.

    require_content(path)
    text = path.read_text(encoding=ENCODING)
    try:
        fields = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"invalid JSON: {error}") from None
    if not isinstance(fields, dict) or fields.get("format") != kind:
        raise InputError(f'this is not an {kind}: it lacks "format": "{kind}"')
    if fields.get("version") != version:
        raise InputError(
            f"format version {fields.get('version')!r} is unknown here; this release reads "
            f"version {version}, so a newer exactcert may be needed"
        )
    content = {key: value for key, value in fields.items() if key not in ("format", "version")}
    try:
        return TypeAdapter(shape).validate_json(to_json(content), strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        place = f"at {'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        raise InputError(place + first["msg"].removeprefix("Value error, ")) from None
