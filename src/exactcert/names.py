"""The names of examples and hypotheses, however many there are."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from exactcert.spec.types.certificates import Name


@dataclass(frozen=True, eq=False)
class LazyNames(Sequence[str]):
    """Too many names to list: each is spelled out, or looked up, when it is asked for."""

    length: int
    description: str
    name_of: Callable[[int], str]
    position_of: Callable[[str], int]
    """Raises ValueError for a stranger."""

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, at: Any) -> Any:
        chosen = range(self.length)[at]
        return list(map(self.name_of, chosen)) if isinstance(at, slice) else self.name_of(chosen)

    def index(self, value: Any, start: int = 0, stop: int = 0) -> int:
        """Where the name stands, without a scan."""
        return self.position_of(value)


def positions(names: Sequence[Name], wanted: Collection[Name]) -> dict[Name, int]:
    """Where each wanted name stands, if it does. 7 and "7" are one name, and "007" another."""
    texts = set(map(str, wanted))
    found: dict[str, int] = {}
    if isinstance(names, list):
        found = {text: at for at, text in enumerate(map(str, names)) if text in texts}
    else:
        for text in texts:
            with suppress(ValueError):
                at = names.index(int(text) if isinstance(names, range) else text)
                found[str(names[at])] = at
    return {name: found[str(name)] for name in wanted if str(name) in found}
