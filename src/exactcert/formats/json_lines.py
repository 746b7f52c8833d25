"""JSON Lines and JSON records as columns, in which 7, "007" and true can mix.

Polars reads the file, or else its batches of lines, where each wanted field keeps one plain type.
Python's slower parser reads all else, and keeps every number as it is spelled.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from exactcert.formats.columns import end_to_end
from exactcert.formats.fields import Steps, Wanted, blank, dotted, from_records, steps_to
from exactcert.formats.files import (
    MEGABYTE,
    MOST_DOCUMENT_BYTES,
    open_utf8,
    require_at_most,
    suffix_of,
)
from exactcert.spec.types.errors import InputError

BYTES_AT_ONCE = 4 * MEGABYTE
_LEAST_ROUNDED = 2.0**53
# Python's own json module writes NaN and Infinity, though JSON has no such numbers.
_AS_SPELLED = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
_TWO_LINES_OF_OBJECTS = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")


def read_json(path: Path, wanted: Wanted) -> list[pl.Series]:
    """Either form. People save each under the other's ending, so the content decides if it can."""
    with open_utf8(path) as file:
        with _rewinding(file):
            opening = file.read(MEGABYTE).lstrip()
        is_named_as_lines = suffix_of(path) != ".json" and not opening.startswith(b"[")
        if is_named_as_lines or _TWO_LINES_OF_OBJECTS.match(opening):
            return _read_lines(file, wanted)
        with _rewinding(file):
            require_at_most(file.seek(0, io.SEEK_END), MOST_DOCUMENT_BYTES)
        return _read_records(file.read().decode(), wanted)


def _read_lines(file: BinaryIO, wanted: Wanted) -> list[pl.Series]:
    """An object a line."""
    texts = pl.Categorical(pl.Categories.random())
    if columns := _plain(file, wanted, texts):
        return columns
    batches, line = [], 1
    for content in _batches(file):
        columns = _plain(io.BytesIO(content), wanted, texts)
        batches.append(columns or _as_spelled(content, wanted, line))
        line += content.count(b"\n")
        if wanted.is_preview:
            break
    return _joined([columns for columns in batches if columns])


def _read_records(text: str, wanted: Wanted) -> list[pl.Series]:
    """A list of objects, which may be the one such list in an object."""
    records = _parsed(text, line=1)
    if isinstance(records, dict):
        keys = [key for key, value in records.items() if _are_records(value)]
        if len(keys) > 1:
            raise InputError(f"both {keys[0]!r} and {keys[1]!r} may be the list of results")
        records = records[keys[0]] if keys else None
    if not _are_records(records):
        raise InputError("expected a list of objects, one for each row")
    return from_records(records, wanted, range(1, len(records) + 1))


def _are_records(value: object) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {dict}


def _batches(file: BinaryIO) -> Iterator[bytes]:
    while content := file.read(BYTES_AT_ONCE):
        yield content + file.readline()


def _joined(batches: list[list[pl.Series]]) -> list[pl.Series]:
    by_name = [{column.name: column for column in columns} for columns in batches]
    heights = [len(columns[0]) for columns in batches]

    def whole(name: str) -> pl.Series:
        pairs = zip(by_name, heights, strict=True)
        parts = [batch[name] if name in batch else blank(name, rows) for batch, rows in pairs]
        return end_to_end(parts).alias(name)

    return list(map(whole, dict.fromkeys(name for batch in by_name for name in batch)))


def _parsed(text: str, line: int) -> Any:
    try:
        return _AS_SPELLED.decode(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{place}: invalid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"line {line}: its lists or objects are nested too deeply") from None


def _as_spelled(content: bytes, wanted: Wanted, first_line: int) -> list[pl.Series]:
    records, numbers = [], []
    for number, line in enumerate(content.splitlines(), first_line):
        # Files that were joined may each begin with a byte order mark.
        if text := line.decode().lstrip("\ufeff").strip():
            records.append(_parsed(text, number))
            numbers.append(number)
            if not isinstance(records[-1], dict):
                raise InputError(f"line {number}: expected one JSON object a line")
    return from_records(records, wanted, numbers)


def _plain(file: BinaryIO, wanted: Wanted, texts: pl.Categorical) -> list[pl.Series] | None:
    """The columns, if each has throughout the plain type that it has on the first line."""
    try:
        with _rewinding(file):
            first = json.loads(file.readline().decode())
    except (ValueError, RecursionError):
        return None
    if wanted.is_preview or not isinstance(first, dict):
        return None
    kinds = _kinds(first, wanted, texts)
    if not kinds:
        return None
    try:
        if wanted.others and _keys_in(file) != set(first):
            return None
        with _rewinding(file):
            frame = pl.read_ndjson(file, schema=_schema(kinds))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    columns = {key: blank(key, len(frame)) for key in first}
    for steps, kind in kinds.items():
        column = frame[str(steps[0])]
        for step in steps[1:]:
            column = column.struct.field(str(step))
        if kind == pl.Float64 and (column.abs() >= _LEAST_ROUNDED).any():
            return None
        columns[dotted(steps)] = column.alias(dotted(steps))
    return list(columns.values())


def _kinds(first: dict[str, Any], wanted: Wanted, texts: pl.Categorical) -> dict[Steps, Any]:
    """The type of each field to read, or none at all if one of them is not plain.

    Polars would respell a number in a column of strings, but refuses it in a categorical one.
    """
    of_names = {str: texts, bool: pl.Boolean, int: pl.Int64}
    of_values = of_names | {int: pl.Float64, float: pl.Float64}
    names = [steps_to(first, name) for name in wanted.names]
    values = [steps_to(first, name) for name in wanted.values]
    if wanted.others:
        ignored = [steps_to(first, name) for name in wanted.ignored]
        values += [(key,) for key in first if (key,) not in ignored]
    kinds = {}
    for steps in [*names, *values]:
        if steps is None or any(isinstance(step, int) for step in steps):
            return {}
        cell: Any = first
        for step in steps:
            cell = cell[step]
        kinds[steps] = (of_names if steps in names else of_values).get(type(cell))
    return {} if any(kind is None for kind in kinds.values()) else kinds


@contextmanager
def _rewinding(file: BinaryIO) -> Iterator[None]:
    start = file.tell()
    try:
        yield
    finally:
        file.seek(start)


def _keys_in(file: BinaryIO) -> set[str]:
    with _rewinding(file):
        return set(pl.scan_ndjson(file, infer_schema_length=None).collect_schema())


def _schema(kinds: dict[Steps, Any]) -> dict[str, Any]:
    schema = {}
    for key in dict.fromkeys(steps[0] for steps in kinds):
        if (key,) in kinds:
            schema[str(key)] = kinds[key,]
        else:
            inner = {steps[1:]: kind for steps, kind in kinds.items() if steps[0] == key}
            schema[str(key)] = pl.Struct(_schema(inner))
    return schema
