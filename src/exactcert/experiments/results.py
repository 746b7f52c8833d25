"""What an experiment hands to the page."""

from dataclasses import dataclass

from exactcert.reports.pages import Cell, Section


@dataclass(frozen=True)
class Comparison:
    quantity: str
    published: Cell
    ours: Cell
    agrees: bool | None
    """None where the two are not meant to be equal: the source prints nothing, or ran other seeds."""


def compared(quantity: str, published: Cell, ours: Cell) -> Comparison:
    return Comparison(quantity, published, ours, published == ours)


Outcome = tuple[Section, list[Comparison]]
