"""Options that fit a table, for the message that says that some are missing.

They go by the columns' names and contents, and are only ever shown to the user.
"""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from exactcert.formats.tables import Table
from exactcert.sources.source import SourceOptions
from exactcert.sources.tables.outcomes import BLANK, wrong_in
from exactcert.sources.tables.parts import named_columns

Options = dict[str, Any]

ROWS_LOOKED_AT = 10_000
_USUAL_WORDS = {
    "model": "model system hypothesis mutant solver agent checkpoint variant",
    "example": "doc_id example test killedby question case sample problem item task id input index",
    "correct": "correct acc exact_match pass passed success ok resolved score grade outcome result",
    "wrong": "wrong incorrect error failed fail bad killed caught loss",
    "prediction": "prediction predicted pred filtered_resps output response",
    "label": "label target gold expected truth reference answer",
}
_A_THRESHOLD = 0.5
_LEAST_SHARE_OF_OUTCOMES = 0.7
"""A column of outcomes may also hold a second header, or a total."""


def fitting_options(table: Table, given: SourceOptions, is_one_model: bool) -> Options:
    """The given columns that exist, and the likeliest for the rest. Empty if nothing fits."""
    kept = {flag: name for flag, name in named_columns(given).items() if table.has(name)}
    titles = list(map(table.title, range(len(table.names))))
    taken = {table.title(table.find(name)) for name in kept.values()}
    free = [title for title in titles if title not in taken and _is_usable(table, title, titles)]
    outcomes = [title for title in free if _holds_outcomes(table, title)]
    options = _wide(table, kept, given, free, outcomes)
    if "ones" not in given and (
        is_one_model or not options or len(outcomes) < 2 or "model" in kept
    ):
        options = _long(table, kept, given, free, is_one_model)
    if options and "population" in given:
        options["population"] = given["population"]
    return options


def _wide(
    table: Table, kept: Options, given: SourceOptions, free: list[str], outcomes: list[str]
) -> Options:
    """A column that names each row, and outcomes beside it."""
    unique = [title for title in free if not _repeats(table, title)]
    unique.sort(key=lambda title: title in outcomes)
    example = kept.get("example") or _usual("example", unique) or next(iter(unique), None)
    if example is None or _repeats(table, example):
        return {}
    options = {"example": example, "ones": given.get("ones", "correct")}
    if ignored := [title for title in free if title not in outcomes and title != example]:
        options["ignore"] = ignored
    return options


def _long(
    table: Table, kept: Options, given: SourceOptions, free: list[str], is_one_model: bool
) -> Options:
    names = {flag: kept.get(flag) or _usual(flag, free) for flag in ("model", "example")}
    if names["model"] == names["example"]:
        names["example"] = _usual("example", [title for title in free if title != names["model"]])
    free = [title for title in free if title not in names.values()]
    outcome = {} if "errors_only" in given else _outcome(table, kept, given, free)
    # Of the columns with unusual names, that of the models has fewer values.
    rest = [title for title in free if title not in outcome.values() and not title.startswith("#")]
    rest = sorted(rest[:2], key=lambda title: _cells(table, title).n_unique())
    if names["example"] is None and rest:
        names["example"] = rest.pop()
    if names["example"] is None:
        return {}
    needs_models = not is_one_model and (not outcome or _repeats(table, names["example"]))
    if names["model"] is None and needs_models:
        if not rest:
            return {}
        names["model"] = rest[0]
    return {flag: name for flag, name in names.items() if name} | (outcome or {"errors_only": True})


def _outcome(table: Table, kept: Options, given: SourceOptions, free: list[str]) -> Options:
    """The options that say who is wrong, if any column does."""

    def by(flag: str, title: str) -> Options:
        if "threshold" not in given and _holds_outcomes(table, title):
            return {flag: title}
        return {flag: title, "threshold": given.get("threshold", _A_THRESHOLD)}

    compared = {flag: kept.get(flag) or _usual(flag, free) for flag in ("prediction", "label")}
    can_compare = None not in compared.values() and compared["prediction"] != compared["label"]
    outcomes = [title for title in free if _holds_outcomes(table, title)]
    scores = [title for title in free if _holds_outcomes(table, title, _A_THRESHOLD)]
    for flag in ("correct", "wrong"):
        if flag in kept:
            return by(flag, kept[flag])
    if can_compare and compared.keys() & kept.keys():
        return compared
    for candidates in (outcomes, scores):
        for flag in ("correct", "wrong"):
            if title := _usual(flag, candidates):
                return by(flag, title)
        if can_compare:
            return compared
        if candidates and len(table.names) > 2:
            return by("correct", candidates[-1])
    return by("correct", outcomes[-1]) if outcomes else {}


def _usual(flag: str, titles: Sequence[str]) -> str | None:
    """The shortest title that has the most usual of the flag's words in it."""
    for word in _USUAL_WORDS[flag].split():
        pattern = re.compile(f"(?<![a-z]){word}s?(?![a-z])")
        if matches := [title for title in titles if pattern.search(title.casefold())]:
            return min(matches, key=len)
    return None


def _cells(table: Table, title: str) -> pl.Series:
    return table.columns[table.find(title)].drop_nulls()


def _is_usable(table: Table, title: str, titles: list[str]) -> bool:
    if titles.count(title) > 1:
        return False
    cells = _cells(table, title)
    return len(cells) > 0 and (not cells.dtype.is_nested() or table.holds_lists(table.find(title)))


def _repeats(table: Table, title: str) -> bool:
    cells = _cells(table, title)
    return cells.n_unique() < len(cells)


def _holds_outcomes(table: Table, title: str, threshold: float | None = None) -> bool:
    top = Table([title], [_cells(table, title).head(ROWS_LOOKED_AT)])
    outcomes = wrong_in(top, [0], "wrong", threshold)
    readable, filled = (outcomes >= 0).sum(), (outcomes != BLANK).sum()
    if threshold is None and (top.text(0).values.cast(pl.Float64, strict=False) % 1 > 0).any():
        return False
    return bool(readable > _LEAST_SHARE_OF_OUTCOMES * filled)
