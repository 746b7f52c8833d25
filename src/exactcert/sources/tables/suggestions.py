"""Options that fit a table, for the message that says that some are missing.

They go by the columns' names and contents, and are only ever shown to the user.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from exactcert.formats.fields import folded
from exactcert.formats.tables import Table
from exactcert.sources.source import SourceOptions
from exactcert.sources.tables.outcomes import UNREADABLE, wrong_in
from exactcert.sources.tables.parts import named_columns

Options = dict[str, Any]

CELLS_LOOKED_AT = 200_000
_USUAL_WORDS = {
    "model": "model system hypothesis mutant solver agent checkpoint variant",
    "example": "doc_id example test killed_by question case sample problem item task id input index",
    "correct": "correct acc exact_match pass passed success ok resolved score grade outcome result",
    "wrong": "wrong incorrect error failed fail bad killed caught loss",
    "prediction": "prediction predicted pred filtered_resps output response",
    "label": "label target gold expected truth reference answer",
}
_A_THRESHOLD = 0.5
_OUTCOMES_FOR_EACH_OTHER_CELL = 2
"""A column of outcomes may also hold a second header, or a total."""


def fitting_options(table: Table, given: SourceOptions, is_one_model: bool) -> Options:
    """The given columns that exist, and the likeliest for the rest. Empty if nothing fits."""
    survey = _Survey(table, given)
    may_be_wide = not is_one_model and len(survey.outcomes) > 1 and "model" not in survey.kept
    options = _wide(survey) if may_be_wide or "ones" in given else {}
    options = options or _long(survey, is_one_model)
    if options and "population" in given:
        options["population"] = given["population"]
    return options


@dataclass(frozen=True)
class _Survey:
    """What the columns hold. They go by their titles."""

    table: Table
    given: SourceOptions

    @cached_property
    def kept(self) -> dict[str, str]:
        """The flags that name a column which exists."""
        named = named_columns(self.given)
        return {flag: name for flag, name in named.items() if self.table.has(name)}

    @cached_property
    def free(self) -> list[str]:
        """The other columns that could be named and read."""
        table = self.table
        titles = list(map(table.title, range(len(table.names))))
        uses = Counter(map(folded, [*titles, *self.kept.values()]))
        return [
            title
            for at, (title, cells) in enumerate(zip(titles, table.columns, strict=True))
            if uses[folded(title)] == 1 and cells.null_count() < len(cells)
            if table.holds_lists(at) or not cells.dtype.is_nested()
        ]

    @cached_property
    def outcomes(self) -> list[str]:
        """The free columns that say right or wrong."""
        return self.readable(self.free, threshold=None)

    def readable(self, titles: list[str], threshold: float | None) -> list[str]:
        """Those whose first cells are mostly outcomes, or with a threshold mostly scores."""
        if not titles:
            return []
        rows = CELLS_LOOKED_AT // len(titles) + 1
        top = Table(titles, [self.cells(title).head(rows) for title in titles])
        outcomes = wrong_in(top, range(len(titles)), "wrong", threshold)
        read, unread = (outcomes >= 0).sum(axis=1), (outcomes == UNREADABLE).sum(axis=1)
        verdicts = read > _OUTCOMES_FOR_EACH_OTHER_CELL * unread
        return [title for title, is_readable in zip(titles, verdicts, strict=True) if is_readable]

    def cells(self, title: str) -> pl.Series:
        return self.table.columns[self.table.find(title)]

    def repeats(self, title: str) -> bool:
        cells = self.cells(title).drop_nulls()
        return cells.n_unique() < len(cells)

    def column_for(self, flag: str, titles: Collection[str]) -> str | None:
        """The given one, or else the shortest title with the most usual of the flag's words."""
        if flag in self.kept:
            return self.kept[flag]
        spellings = {title: re.sub("(?<=[a-z])(?=[A-Z])", "_", title).lower() for title in titles}
        for word in _USUAL_WORDS[flag].split():
            pattern = re.compile(f"(?<![a-z]){word}s?(?![a-z])")
            if matches := [title for title in titles if pattern.search(spellings[title])]:
                return min(matches, key=len)
        return None


def _wide(survey: _Survey) -> Options:
    """Columns of outcomes, and one that names each row unless there is no other."""
    models = set(survey.outcomes)
    others = [title for title in survey.free if title not in models]
    unique = [title for title in others or survey.free[:1] if not survey.repeats(title)]
    example = survey.column_for("example", unique) or next(iter(unique), None)
    ones = {"ones": survey.given.get("ones", "correct")}
    if example is None and not others:
        return ones
    if example is None or survey.repeats(example):
        return {}
    options: Options = {"example": example, **ones}
    if ignored := [title for title in others if title != example]:
        options["ignore"] = ignored
    return options


def _long(survey: _Survey, is_one_model: bool) -> Options:
    """A row for each outcome, or if there seem to be none, for each error."""
    model = survey.column_for("model", survey.free)
    example = survey.column_for("example", [title for title in survey.free if title != model])
    free = [title for title in survey.free if title not in (model, example)]
    outcome = {} if "errors_only" in survey.given else _outcome(survey, free)
    # Of the first two columns with unusual names, that of the models has fewer values.
    rest = [title for title in free if title not in outcome.values() and not title.startswith("#")]
    rest = sorted(rest[:2], key=lambda title: survey.cells(title).n_unique())
    example = example or (rest.pop() if rest else None)
    if example is None:
        return {}
    if model is None and not is_one_model and (not outcome or survey.repeats(example)):
        if not rest:
            return {}
        model = rest[0]
    names = {"example": example} if model is None else {"model": model, "example": example}
    return names | (outcome or {"errors_only": True})


def _outcome(survey: _Survey, free: list[str]) -> Options:
    """The options that say who is wrong, if any column does."""
    compared = {flag: survey.column_for(flag, free) for flag in ("prediction", "label")}
    can_compare = None not in compared.values() and compared["prediction"] != compared["label"]
    if can_compare and compared.keys() & survey.kept.keys():
        return compared
    outcomes = [title for title in survey.outcomes if title in free]
    scores = survey.readable(free, _A_THRESHOLD)
    for candidates in ([], outcomes, scores):
        for flag in ("correct", "wrong"):
            if title := survey.column_for(flag, candidates):
                return _by_column(survey, flag, title)
    if can_compare:
        return compared
    # With only two columns, numbers are more likely to be names.
    candidates = outcomes or (scores if len(survey.table.names) > 2 else [])
    return _by_column(survey, "correct", candidates[-1]) if candidates else {}


def _by_column(survey: _Survey, flag: str, title: str) -> Options:
    if "threshold" in survey.given:
        return {flag: title, "threshold": survey.given["threshold"]}
    numbers = survey.table.text(survey.table.find(title)).values.cast(pl.Float64, strict=False)
    has_fractions = (numbers % 1 > 0).any()
    if has_fractions or not survey.readable([title], threshold=None):
        return {flag: title, "threshold": _A_THRESHOLD}
    return {flag: title}
