"""Which of a file's first rows is its header."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from exactcert.formats.fields import folded
from exactcert.spec.types.errors import InputError

HEADER_WITHIN_LINES = 100


@dataclass(frozen=True)
class Record:
    """A row as one separator divides it."""

    cells: list[str]
    last_line: int
    separator: str = ""

    @property
    def filled(self) -> int:
        """How many cells hold anything."""
        return sum(map(bool, self.cells))


def find_header(records: Sequence[Record], wanted: Collection[str]) -> Record:
    """The first of the records that have most of the wanted names, and then most cells."""
    names = set(map(folded, wanted))

    def likeness(record: Record) -> tuple[bool, int, int]:
        matches = len(names.intersection(map(str.casefold, record.cells)))
        # Among near misses, a row of data with a cell under an unnamed column must not win.
        return record.filled > 1, matches, record.filled + (not record.cells[0])

    records = [record for record in records if record.filled]
    if not records:
        raise InputError("the file is empty")
    header = max(records, key=likeness)
    peers = [record for record in records if record.separator == header.separator]
    at = peers.index(header)
    if at > 0 and likeness(header)[1] == 0 and _lacks_only_row_names(peers[at - 1], header):
        return peers[at - 1]
    has_every_name = likeness(header)[1] == len(names) > 0
    if has_every_name and at > 0 and peers[at - 1].filled == header.filled:
        above = set(enumerate(peers[at - 1].cells))
        below = {cell for record in peers[at + 1 :] for cell in enumerate(record.cells) if cell[1]}
        if above & below:
            raise InputError(f"row {header.last_line} is the header, but there is data above it")
    return header


def _lacks_only_row_names(header: Record, row: Record) -> bool:
    """R writes a header that is one cell shorter than the rows."""

    def has_a_number(record: Record) -> bool:
        return any(map(str.isdigit, record.cells))

    is_one_shorter = 1 < header.filled == len(header.cells) == row.filled - 1
    return is_one_shorter and bool(row.cells[0]) and has_a_number(row) and not has_a_number(header)
