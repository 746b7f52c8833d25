"""The parts that the reports of several commands share."""

from collections.abc import Sequence
from typing import Any

from exactcert.formats.files import PathLike
from exactcert.impl.certificates.survival import LARGEST_POPULATION, Tally
from exactcert.reports.figures import survivor_curve
from exactcert.reports.pages import Picture, Section, Table, write_page

PARTS = 64
"""Into how many parts a picture of errors divides the domain."""


def write_report(path: PathLike, title: str, result: Any, sections: Sequence[Section]) -> None:
    """The result's plain fields, and then the sections."""
    fields = vars(result).items()
    rows = [
        (name.replace("_", " "), value)
        for name, value in fields
        if isinstance(value, str | int | float)
    ]
    summary = Table("result", "Summary", ("", "value"), rows)
    write_page(path, title, [Section("Result", tables=[summary]), *sections])


def survival_of(population: int | None, tally: Tally, marked: int = 0) -> Section:
    """The survivor curve, with one sample size marked."""
    if not population or population > LARGEST_POPULATION or not tally:
        note = "There is no curve without error counts and a population of up to 2^1000."
        return Section("Survivors", [note])
    caption = "How many hypotheses are expected to pass a random test set of each size."
    picture = Picture("survivors", caption, survivor_curve(population, tally, marked))
    return Section("Survivors", pictures=[picture])
