"""What an experiment is given, and what it hands to the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exactcert.experiments.population import Population
from exactcert.impl.runtime.progress import Progress
from exactcert.reports.pages import Cell, Section, Table


@dataclass(frozen=True)
class Comparison:
    """One figure of ours beside the source's."""

    quantity: str
    published: Cell
    ours: Cell
    agrees: bool | None
    """None where the two are not meant to be equal: the source prints nothing, or ran other seeds."""


def compared(quantity: str, published: Cell, ours: Cell) -> Comparison:
    """Two figures that ought to be equal."""
    return Comparison(quantity, published, ours, agrees=published == ours)


class Outcome(NamedTuple):
    """An experiment's part of the page, and its figures beside the source's."""

    section: Section
    comparisons: list[Comparison]


@dataclass(frozen=True)
class Setting:
    """What one call of `reproduce` chose. Its experiments share the trained population."""

    seed: int
    full: bool
    population: Population
    progress: Progress


@dataclass(frozen=True)
class Experiment:
    """One result of the sources. It says beforehand what it writes, so that no work is wasted."""

    name: str
    run: Callable[[Setting], Outcome]
    tables: Sequence[Table]
    """Those that it will fill."""
    has_figure: bool = True
    """The figure has the experiment's name."""
    trains: bool = False
