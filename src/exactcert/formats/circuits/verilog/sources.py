"""A Verilog file and those that it includes, copied for Yosys under names of our own."""

import re
from contextlib import suppress
from pathlib import Path

from exactcert.formats.files import ENCODING
from exactcert.formats.yosys import FOLDER
from exactcert.spec.types.errors import InputError

MOST_BYTES = 10_000_000
MOST_INCLUDE_DEPTH = 32
INCLUDED_SUFFIXES = (".v", ".vh", ".sv", ".svh", ".h", ".inc")

_COMMENT_OR_STRING = r'//[^\n]*|/\*.*?(?:\*/|\Z)|\\\S+|"(?:\\.|[^"\\\n])*+"'
_INCLUDE = re.compile(rf'`include\s*"(?P<name>[^"\n]*)"|{_COMMENT_OR_STRING}', re.DOTALL)
_PLACE = re.compile(rf"{FOLDER}/source(?P<number>[0-9]+)\.v(?::(?P<line>[0-9]+)[-.0-9]*)?")


def copy_name(number: int) -> str:
    """What Yosys calls a file. The first is the one that was given."""
    return f"source{number}.v"


class Copies:
    """The files' contents, in which each `include names a copy. Yosys can open nothing else."""

    def __init__(self, path: Path) -> None:
        self.paths: list[Path] = []
        self.contents: dict[str, bytes] = {}
        self._numbers: dict[Path, int] = {}
        self._bytes = 0
        self._add(path, depth=0)

    def with_own_names(self, message: str) -> str:
        """The message, with each place in a copy as the place in the user's file."""

        def place(found: re.Match[str]) -> str:
            number = int(found["number"])
            if number >= len(self.paths):
                return found[0]
            if not found["line"]:
                return str(self.paths[number])
            return f"line {found['line']}" + (f" of {self.paths[number]}" if number else "")

        return _PLACE.sub(place, message)

    def _add(self, path: Path, depth: int) -> int:
        if (known := self._numbers.get(path.resolve())) is not None:
            if copy_name(known) not in self.contents:
                raise InputError(f"{path.name} includes itself")
            return known
        if depth > MOST_INCLUDE_DEPTH:
            raise InputError(f"its includes nest deeper than the limit of {MOST_INCLUDE_DEPTH}")
        number = self._numbers[path.resolve()] = len(self.paths)
        self.paths.append(path)

        def redirected(found: re.Match[str]) -> str:
            if not (found["name"] or "").lower().endswith(INCLUDED_SUFFIXES):
                return found[0]
            included = path.parent / found["name"]
            # One that is missing may lie under an `ifdef. If it is needed, Yosys says so.
            if not included.is_file():
                return found[0]
            return f'`include "{FOLDER}/{copy_name(self._add(included, depth + 1))}"'

        text = _INCLUDE.sub(redirected, self._text_of(path))
        self.contents[copy_name(number)] = text.encode(errors="surrogateescape")
        return number

    def _text_of(self, path: Path) -> str:
        self._bytes += path.stat().st_size
        if self._bytes > MOST_BYTES:
            raise InputError(f"it has more Verilog than the limit of {MOST_BYTES:,} bytes")
        # Comments are often in some other encoding, and do not matter.
        text = path.read_text(ENCODING, errors="surrogateescape")
        if "\0" in text:
            raise InputError(f"{path.name} is not UTF-8 text; save it as UTF-8")
        return text


def files_of(path: Path) -> list[Path]:
    """The file and all that it includes. One that cannot be read is refused when it is loaded."""
    with suppress(InputError, OSError):
        return Copies(path).paths
    return [path]
