"""What each example costs: from a table, from JUnit XML, or from a mapping or a list."""

import os
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from exactcert.formats.costs import WrittenCost, exact_cost, exact_costs, read_cost_table
from exactcert.formats.files import PathLike, blaming, require_content, suffix_of
from exactcert.formats.name_lists import clean_name
from exactcert.formats.numbers import Number
from exactcert.results import counted, some
from exactcert.sources.source import Source
from exactcert.spec.types.errors import InputError

Costs = PathLike | Mapping[Any, Number] | Iterable[Number]
"""A table, JUnit XML or a folder of it, a cost for each name, or one for each example in order."""


def costs_of(source: Source, needed: Sequence[int], given: Costs) -> dict[int, Fraction]:
    """The cost of the example at each of these positions. Any other costs are passed over."""
    names = {point: str(source.examples[point]) for point in needed}
    if isinstance(given, str | os.PathLike):
        with blaming(given):
            return _looked_up(names, _in_file(Path(given), source, names.values()))
    if hasattr(given, "items"):  # A pandas Series is no `Mapping`.
        entries = [(clean_name(str(name)), cost) for name, cost in given.items()]
        exact = [(name, exact_cost(cost, f"the cost of {name!r}")) for name, cost in entries]
        with blaming("`costs`"):
            return _looked_up(names, _by_name(exact))
    in_order = list(given)
    if len(in_order) != len(source.examples):
        examples = counted(len(source.examples), "example")
        raise InputError(f"`costs` lists {counted(len(in_order), 'cost')} for {examples}")
    costs = [exact_cost(cost, f"entry {at} of `costs`") for at, cost in enumerate(in_order)]
    return {point: costs[point] for point in needed}


def _in_file(path: Path, source: Source, names: Iterable[str]) -> dict[str, Fraction]:
    if path.is_dir() or suffix_of(path) == ".xml":
        return _durations(path, names)
    require_content(path)
    titles = [source.options["example"]] if "example" in source.options else []
    written = read_cost_table(path, titles)
    return _by_name(zip((cost.name for cost in written), exact_costs(written), strict=True))


def _durations(path: Path, names: Iterable[str]) -> dict[str, Fraction]:
    """A test that ran more than once, or with several parameters, costs the total."""
    from exactcert.certificates.durations import CaseFinder  # Only JUnit needs XML.
    from exactcert.formats.suites.junit import read_junit

    cases = []
    if path.is_dir():
        for file in sorted(path.glob("*.xml")):
            with blaming(file.name):
                cases += read_junit(file)
    else:
        cases = read_junit(path)
    seconds = exact_costs([WrittenCost("a testcase", case.name, case.seconds) for case in cases])
    finder = CaseFinder(cases)
    runs = {name: finder.find(name) for name in names}
    return {name: sum((seconds[at] for at in ran), Fraction()) for name, ran in runs.items() if ran}


def _by_name(entries: Iterable[tuple[str, Fraction]]) -> dict[str, Fraction]:
    costs: dict[str, Fraction] = {}
    for name, cost in entries:
        if costs.setdefault(name, cost) != cost:
            raise InputError(f"{name!r} has two different costs")
    return costs


def _looked_up(names: Mapping[int, str], costs: Mapping[str, Fraction]) -> dict[int, Fraction]:
    if missing := [name for name in names.values() if name not in costs]:
        shown = some(list(map(repr, missing)), most=3)
        raise InputError(f"there is no cost for {counted(len(missing), 'example')}: {shown}")
    return {point: costs[name] for point, name in names.items()}
