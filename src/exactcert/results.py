"""What every command returns: frozen data that can tell its own story."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any

RESUMABLE = "Stopped early; the same command carries on."


class Status(IntEnum):
    """The exit statuses of the command line."""

    DONE = 0
    DOES_NOT_HOLD = 1
    BAD_INPUT = 2
    UNDECIDED = 3


class Result(ABC):
    """A dataclass whose fields are a command's JSON keys, and whose `str` is the command's text."""

    @abstractmethod
    def lines(self) -> Iterator[str]:
        """The result in words."""

    @property
    def exit_status(self) -> Status:
        """The status with which the command ends."""
        return Status.DONE

    def json_fields(self) -> dict[str, Any]:
        """What `--json` prints."""
        return vars(self)

    def __str__(self) -> str:
        return "\n".join(map(shown, self.lines()))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Notebooks call this, and so show the text."""
        printer.text(str(self))


class Judgement(Result):
    """A result that is true only if what was asked holds, so that it can be asserted."""

    def __bool__(self) -> bool:
        return self.exit_status == Status.DONE


def shown(text: str) -> str:
    """The text with control characters spelled out, so that a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def some(names: Sequence[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + rest


def counted(number: int, one: str, many: str | None = None) -> str:
    """The number with its noun, as in `1 example` or `2,000 examples`."""
    noun = one if number == 1 else many or f"{one}s"
    return f"{number:,} {noun}"
