"""JSON Lines: an object a line, read as columns of text so that 7, "007" and true can mix."""

import io
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl
from pydantic_core import from_json

from exactcert.formats.files import ENCODING, numbered_lines
from exactcert.formats.name_lists import PADDING
from exactcert.spec.types.errors import InputError

_STRING_OR_NAN = re.compile(rb'("(?:[^"\\\n]|\\.)*+")|NaN|-?Infinity')
_FLOAT = re.compile(rb":\s*-?\d++[.eE]")
_LEAST_HUGE = 2.0**63
_AS_SPELLED = json.JSONDecoder(parse_float=str, parse_int=str)


def read_json_lines(path: Path, names: Collection[str], values: Collection[str]) -> pl.DataFrame:
    """Columns of `names` and of `values` keep their lists. A name keeps its spelling: 1.1 is not 1.10."""
    content = path.read_text(encoding=ENCODING).encode()
    # Python's own json module writes these, though JSON has no such numbers.
    if b"NaN" in content or b"Infinity" in content:
        content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
    try:
        schema = pl.scan_ndjson(io.BytesIO(content), infer_schema_length=None).collect_schema()
        frame = pl.read_ndjson(io.BytesIO(content), schema=dict.fromkeys(schema, pl.String))
    except pl.exceptions.PolarsError:
        _blame_a_line(path)
        raise
    name_keys, value_keys = set(map(_folded, names)), set(map(_folded, values))
    altered = []
    for key, kind in schema.items():
        is_name = _folded(key) in name_keys
        is_read = is_name or _folded(key) in value_keys
        if not is_read or kind in (pl.Int64, pl.Boolean):
            continue
        if _may_be_altered(frame[key], content, is_name):
            altered.append(key)
    if not altered:
        return frame
    return frame.with_columns(_as_written(content, altered))


def _folded(key: str) -> str:
    return key.strip(PADDING).casefold()


def _may_be_altered(cells: pl.Series, content: bytes, is_name: bool) -> bool:
    """Polars turns a list or a record into text, rounds a huge integer, and respells a float."""
    if cells.str.contains(r"^[\[{]").any():
        return True
    numbers = cells.cast(pl.Float64, strict=False).drop_nulls()
    if (numbers.abs() >= _LEAST_HUGE).any():
        return True
    return is_name and not numbers.is_empty() and _FLOAT.search(content) is not None


def _as_written(content: bytes, keys: list[str]) -> list[pl.Series]:
    """The columns by Python's parser, which is slower. Beside a list, one value is a list of one."""
    columns: dict[str, list[Any]] = {key: [] for key in keys}
    for number, line in enumerate(io.BytesIO(content), 1):
        if line.isspace():
            continue
        record = _AS_SPELLED.decode(line.decode())
        for key, cells in columns.items():
            cell = record.get(key)
            if isinstance(cell, list):
                cells.append([_plain(value, number, key) for value in cell])
            else:
                cells.append(_plain(cell, number, key))
    return [_series(key, cells) for key, cells in columns.items()]


def _plain(value: object, line: int, key: str) -> object:
    if isinstance(value, list | dict):
        raise InputError(f"line {line}: {key!r} holds a record or a list of lists, not a value")
    return json.dumps(value) if isinstance(value, bool) else value


def _series(key: str, cells: list[Any]) -> pl.Series:
    if not any(isinstance(cell, list) for cell in cells):
        return pl.Series(key, cells, dtype=pl.String)
    lists = [[cell] if isinstance(cell, str) else cell for cell in cells]
    return pl.Series(key, lists, dtype=pl.List(pl.String))


def _blame_a_line(path: Path) -> None:
    for number, line in numbered_lines(path):
        try:
            record = from_json(line)
        except ValueError as error:
            raise InputError(f"line {number}: {str(error).replace('line 1 ', '')}") from None
        if not isinstance(record, dict):
            raise InputError(f"line {number}: expected one JSON object a line")
