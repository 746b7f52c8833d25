"""Ports named as `A[3]` are bits of a number, whatever order a file lists them in."""

import re
from collections import defaultdict
from collections.abc import Sequence

from exactcert.formats.circuits.ports import BitOfRisingBus

_BIT = re.compile(r"(?P<bus>.+)\[(?P<index>-?[0-9]{1,18})\]")


def operand_order(names: Sequence[str]) -> list[int]:
    """The ports' positions: bus after bus as they first appear, each from its highest bit."""
    return [at for bus in _buses(names) for at in bus]


def word_order(names: Sequence[str]) -> list[int]:
    """As `operand_order`, but a lone port beside a bus that starts at bit 0 is its carry."""
    match sorted(_buses(names), key=len):
        case [[carry], bus] if not _BIT.fullmatch(names[carry]) and _has_bit_0(names, bus):
            return [carry, *bus]
    return operand_order(names)


def _has_bit_0(names: Sequence[str], bus: list[int]) -> bool:
    return any(names[at].endswith("[0]") for at in bus)


def _buses(names: Sequence[str]) -> list[list[int]]:
    buses = defaultdict[str | int, list[tuple[int, int]]](list)
    for at, name in enumerate(names):
        if bit := _BIT.fullmatch(name):
            index = int(bit["index"])
            rank = index if isinstance(name, BitOfRisingBus) else -index
            buses[bit["bus"]].append((rank, at))
        else:
            buses[at].append((0, at))
    return [[at for _, at in sorted(bus)] for bus in buses.values()]
