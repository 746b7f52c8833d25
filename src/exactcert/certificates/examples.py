"""Examples that the user names: in a list, in a file with a name a line, or in a certificate."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from exactcert.formats.certificates import is_certificate, read_certificate
from exactcert.formats.files import PathLike, blaming
from exactcert.formats.name_lists import clean_name, read_names
from exactcert.names import positions
from exactcert.sources.source import Source
from exactcert.spec.types.certificates import CertificateFields, Name
from exactcert.spec.types.errors import InputError

Examples = PathLike | Iterable[Name] | CertificateFields
"""A saved certificate, a file with a name a line, the names themselves, or a result of `certify`."""

Readings = Mapping[str, Sequence[str]]
"""For each place, such as `line 3`, the names that its text may stand for."""


def named_examples(source: Source, given: Examples, argument: str) -> list[Name]:
    """The examples, each once, in the order given and as the source spells them.

    A name that the source lacks is refused, unless the source leaves out examples without errors.
    `argument` is the caller's name for `given`, as in `keep`.
    """
    if isinstance(given, CertificateFields):
        given = given.examples
    if not isinstance(given, str | os.PathLike):
        return _examples_meant(source, _entries(given, f" of `{argument}`"))
    with blaming(given):
        return _examples_meant(source, _readings_in(Path(given)))


def files_among(*arguments: object) -> list[Path]:
    """Those that name a file, which a result must then not be written over."""
    return [Path(given) for given in arguments if isinstance(given, str | os.PathLike)]


def lists_only_errors(source: Source) -> bool:
    """Whether the source leaves out the examples that every hypothesis gets right."""
    return source.population != len(source.examples)


def _readings_in(path: Path) -> Readings:
    if is_certificate(path):
        return _entries(read_certificate(path).examples, "")
    return {f"line {number}": texts for number, texts in read_names(path)}


def _entries(names: Iterable[Name], of_what: str) -> Readings:
    return {f"entry {at}{of_what}": [clean_name(str(name))] for at, name in enumerate(names)}


def _examples_meant(source: Source, readings: Readings) -> list[Name]:
    """For each place, the one of its readings that is an example."""
    readings = {place: _spelled(source, place, texts) for place, texts in readings.items()}
    every_text = list(dict.fromkeys(text for texts in readings.values() for text in texts))
    source = source.including(list(filter(None, every_text)))
    found = positions(source.examples, every_text)
    headers = {"", clean_name(source.options.get("example", "")).casefold()}
    names: list[Name] = []
    for place, texts in readings.items():
        matches = [text for text in texts if text in found]
        if len(matches) > 1:
            raise InputError(
                f"{place} may mean {matches[0]!r} or {matches[1]!r}; both are examples"
            )
        if matches:
            names.append(source.examples[found[matches[0]]])
        elif texts[0].casefold() in headers:
            continue
        elif lists_only_errors(source):
            names.append(texts[0])
        else:
            raise InputError(f"{place}: the source has no example {texts[0]!r}")
    return list(dict.fromkeys(names))


def _spelled(source: Source, place: str, texts: Sequence[str]) -> list[str]:
    """The names in the readings of a line, which may hold more, such as the expected outputs."""
    names, refusals = [], []
    for text in texts:
        try:
            names.append(source.example_in(text))
        except InputError as refusal:
            refusals.append(refusal)
    if not names:
        raise InputError(f"{place}: {refusals[0]}")
    return list(dict.fromkeys(names))
