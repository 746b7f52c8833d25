"""Costs as people write them: exact decimals, alone or in a table with a name and a cost a row."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from exactcert.formats.numbers import Number, exact_number
from exactcert.spec.types.errors import InputError

NAME_TITLES = ("name", "example", "test", "id")
COST_TITLES = ("cost", "seconds", "duration", "time", "price", "weight")
MOST_DIGITS = 40
"""On each side of the point."""

_TOO_LARGE = 10**MOST_DIGITS
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DECIMAL_COMMA = re.compile(r"([1-9]\d{0,2}(\.\d{3})+|\d+),\d+([eE][-+]?\d+)?")
_POINT_OR_GROUP = re.compile(r"[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class WrittenCost:
    """A cost, with where it stands for a refusal to name."""

    place: str
    name: str
    text: str


def exact_cost(value: Number, what: str) -> Fraction:
    """A number that is 0 or more. `what` names it in a refusal."""
    cost = exact_number(value, what)
    if cost.numerator < 0:
        raise InputError(f"{what} must be 0 or more, not {value}")
    if cost.numerator >= _TOO_LARGE * cost.denominator or cost.denominator > _TOO_LARGE:
        raise InputError(f"{what} has more than {MOST_DIGITS} digits before or after its point")
    return cost


def exact_costs(written: Sequence[WrittenCost]) -> list[Fraction]:
    """The costs of one file, whose other numbers say what the comma in 1,250 means."""
    texts = [cost.text for cost in written]
    with_comma = [text for text in texts if _DECIMAL_COMMA.fullmatch(text)]
    has_decimal_commas = not all(map(_GROUPED.fullmatch, with_comma))
    has_decimal_points = any("." in text for text in texts) and not has_decimal_commas
    costs = []
    for cost in written:
        text, what = cost.text, f"{cost.place}: the cost of {cost.name!r}"
        if has_decimal_commas and _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(".", "").replace(",", ".")
        elif has_decimal_points and _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        elif (_POINT_OR_GROUP if has_decimal_commas else _GROUPED).fullmatch(text):
            raise InputError(f"{what} is {text}, which may be thousands or decimals; write 1250.5")
        costs.append(exact_cost(text, what))
    return costs


def as_exact_text(cost: Fraction) -> str:
    """The cost as a decimal if it has one, and otherwise as a fraction."""
    for places in range(cost.denominator.bit_length()):
        if 10**places % cost.denominator == 0:
            return format(Decimal(f"{cost * 10**places}e-{places}"), "f")
    return str(cost)


def as_number(cost: Fraction) -> int | float:
    """The nearest number that JSON holds. It prints as the cost itself up to 15 digits."""
    return int(cost) if cost.denominator == 1 else float(cost)


def read_cost_table(path: Path, name_titles: Collection[str]) -> list[WrittenCost]:
    """Two columns are a name and a cost, with or without a header. More must be told by their titles."""
    from exactcert.formats.tables import read_table  # Loads Polars.

    names = [*name_titles, *NAME_TITLES]
    table = read_table(path, names, COST_TITLES, ignored=())
    coded = [table.text(at) for at in range(len(table.names))]
    columns = [column.values.gather(column.codes).to_list() for column in coded]
    filled = [at for at, cells in enumerate(columns) if any(cells) or table.names[at]]
    name_at, cost_at = _name_and_cost([title.casefold() for title in table.names], filled, names)
    rows = zip(columns[name_at], columns[cost_at], strict=True)
    costs = [WrittenCost(f"row {table.row(at)}", *row) for at, row in enumerate(rows) if all(row)]
    if table.names[cost_at].lstrip("+-.")[:1].isdigit() and path.suffix.lower() != ".npy":
        costs.insert(0, WrittenCost("the first row", table.names[name_at], table.names[cost_at]))
    return costs


def _name_and_cost(titles: list[str], filled: list[int], names: list[str]) -> tuple[int, int]:
    def first_of(wanted: Collection[str]) -> int | None:
        return next((titles.index(t) for t in map(str.casefold, wanted) if t in titles), None)

    name_at, cost_at = first_of(names), first_of(COST_TITLES)
    if name_at is not None and cost_at is not None:
        return name_at, cost_at
    if len(filled) != 2:
        found = ", ".join(repr(titles[at][:40]) for at in filled[:8])
        raise InputError(f"expected two columns, or two named 'name' and 'cost'; found {found}")
    first, second = filled
    return (second, first) if cost_at == first or name_at == second else (first, second)
