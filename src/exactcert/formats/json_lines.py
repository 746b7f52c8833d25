"""JSON Lines: an object a line, read as columns of text so that 7, "007" and true can mix."""

import io
import re
from pathlib import Path

import polars as pl
from pydantic_core import from_json

from exactcert.formats.files import ENCODING, numbered_lines
from exactcert.spec.types.errors import InputError

_STRING_OR_NAN = re.compile(rb'("(?:[^"\\\n]|\\.)*+")|NaN|-?Infinity')


def read_json_lines(path: Path) -> pl.DataFrame:
    content = path.read_text(encoding=ENCODING).encode()
    # Python's own json module writes these, though JSON has no such numbers.
    if b"NaN" in content or b"Infinity" in content:
        content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
    try:
        keys = pl.scan_ndjson(io.BytesIO(content), infer_schema_length=None).collect_schema()
        return pl.read_ndjson(io.BytesIO(content), schema=dict.fromkeys(keys, pl.String))
    except pl.exceptions.PolarsError:
        _blame_a_line(path)
        raise


def _blame_a_line(path: Path) -> None:
    for number, line in numbered_lines(path):
        try:
            record = from_json(line)
        except ValueError as error:
            raise InputError(f"line {number}: {str(error).replace('line 1 ', '')}") from None
        if not isinstance(record, dict):
            raise InputError(f"line {number}: expected one JSON object a line")
