"""From the name of a class and a target to a source. Nothing slow happens here."""

from typing import Any

from exactcert.classes.description import (
    HypothesisClass,
    can_list,
    parse_class,
    too_large_to_list,
)
from exactcert.formats.bits import as_text, function_name
from exactcert.impl.runtime.deadline import Deadline
from exactcert.models.loading import FunctionLike, file_of, files_of, load_function
from exactcert.models.tables import truth_table_of
from exactcert.results import shown
from exactcert.sources.classes.listed import ListedClass
from exactcert.sources.source import Source, SourceOptions
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

MOST_LISTED_INPUTS = 16
MOST_SOLVER_INPUTS = 10
"""No circuit class on more inputs is small enough to list, either."""


def read_class(name: str, options: SourceOptions) -> Source:
    """The source, which lists no member yet."""
    members = parse_class(
        name, options.get("gates"), options.get("depth"), options.get("max_weight")
    )
    if "target" not in options:
        raise InputError(f"{name}: say which member to certify, with `target`")
    most_inputs = MOST_LISTED_INPUTS if members.budget is None else MOST_SOLVER_INPUTS
    if members.inputs > most_inputs:
        raise InputError(
            f"{too_large_to_list(members)}, and a solver takes tc0 and ac0 to "
            f"{MOST_SOLVER_INPUTS} inputs"
        )
    fields = _fields(members, options)
    if members.budget is None or _is_quickly_known_to_fit(members):
        return ListedClass(**fields)
    from exactcert.sources.classes.solved import SolvedClass  # Loads Z3.

    return SolvedClass(budget=members.budget, **fields)


def _is_quickly_known_to_fit(members: HypothesisClass) -> bool:
    """The orbits of a base circuit class take a moment, and say how many members it has."""
    return not members.is_enlarged and can_list(members.orbits(Deadline()))


def _fields(members: HypothesisClass, options: SourceOptions) -> dict[str, Any]:
    n, target = members.inputs, options["target"]
    function = load_function(target)
    labels = truth_table_of(function, n)
    if labels is None:
        raise InputError(f"a target in {members} has {n} inputs, one output bit and no don't-cares")
    table = as_text(labels)
    return {
        "examples": [f"{x:0{n}b}" for x in range(2**n)],
        "population": 2**n,
        "title": f"{_name_of(target, table)} in {members}",
        "files": files_of(target, function),
        # Code is saved as its truth table, so that `verify` never runs it.
        "options": options | {"target": str(file_of(target) or f"table:{table}")},
        "members": members,
        "target": table,
        "circuit": function if isinstance(function, Circuit) else None,
    }


def _name_of(target: FunctionLike, table: str) -> str:
    if not isinstance(target, str) and file_of(target) is None:
        return "the target"
    if str(target).startswith("table:"):
        return function_name(table)
    return shown(str(target))
