"""A class and a target in it, as a source of error sets."""

from dataclasses import replace

import numpy as np

from exactcert.classes.description import HypothesisClass, can_list, too_large_to_list
from exactcert.formats.bits import as_text, function_name
from exactcert.impl.certificates.error_sets import PackedErrors, from_lists
from exactcert.impl.classes.orbits import Orbits
from exactcert.impl.runtime.arrays import Words, count_bits, pack, unpack
from exactcert.impl.runtime.deadline import Deadline
from exactcert.models.loading import FunctionLike, file_of, load_function
from exactcert.models.tables import truth_table_of
from exactcert.names import LazyNames
from exactcert.sources.source import Source, Unlisted
from exactcert.spec.circuits.functions import from_table
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

MOST_SOLVER_INPUTS = 10


def _table_names(errors: PackedErrors, target: Words) -> LazyNames:
    """Members are named as the built-in `table:` functions."""

    def name_of(row: int) -> str:
        return f"table:{as_text(unpack(errors.words[[row]] ^ target, errors.width)[0])}"

    def position_of(name: str) -> int:
        bits = np.resize([mark == "1" for mark in name.removeprefix("table:")], (1, errors.width))
        [wanted] = pack(bits.astype(bool)) ^ target
        rows = np.flatnonzero(errors.words[:, 0] == wanted[0])
        return int(rows[(errors.words[rows] == wanted).all(axis=1).argmax()])

    return LazyNames(len(errors), "tables", name_of, position_of)


def class_source(hypotheses: HypothesisClass, target: FunctionLike) -> Source:
    """The errors of every member but the target. A class too large to list is left to the solver."""
    n, function = hypotheses.inputs, load_function(target)
    orbits = None if hypotheses.is_enlarged or n > 16 else hypotheses.orbits(Deadline())
    is_listed = orbits is not None and can_list(orbits)
    if not is_listed and (hypotheses.budget is None or n > MOST_SOLVER_INPUTS):
        raise InputError(
            f"{too_large_to_list(hypotheses)}, and a solver takes tc0 and ac0 to 10 inputs"
        )
    table = truth_table_of(function, n)
    if table is None:
        raise InputError(
            f"a target in {hypotheses} has {n} inputs, one output bit and no don't-cares"
        )
    outputs = as_text(table)
    name = target if isinstance(target, str) or file_of(target) else "the target"
    source = Source(
        errors=from_lists([], 2**n),
        hypotheses=[],
        examples=[f"{x:0{n}b}" for x in range(2**n)],
        population=2**n,
        title=f"{function_name(outputs) if str(name).startswith('table:') else name} in {hypotheses}",
        target=outputs,
    )
    if orbits is not None and is_listed:
        return _listed(source, orbits)
    assert hypotheses.budget is not None
    circuit = function if isinstance(function, Circuit) else from_table(table)
    return replace(source, unlisted=Unlisted(hypotheses.budget, circuit))


def listed_anyway(source: Source) -> Source:
    """The source with every hypothesis in it, for the jobs that no solver can stand in for."""
    if source.unlisted is None:
        return source
    budget = source.unlisted.budget
    hypotheses = HypothesisClass(budget.family, budget.inputs, budget)
    if not hypotheses.is_enlarged:
        raise too_large_to_list(hypotheses)
    return _listed(source, hypotheses.orbits(Deadline()))


def _listed(source: Source, orbits: Orbits) -> Source:
    target = pack(np.array([[mark == "1" for mark in str(source.target)]]))
    words = orbits.members()
    words ^= target
    is_other = count_bits(words) > 0
    if is_other.all():
        raise outside_the_class(source)
    errors = PackedErrors(words[is_other], len(source.examples))
    return replace(source, errors=errors, hypotheses=_table_names(errors, target), unlisted=None)


def outside_the_class(source: Source) -> InputError:
    return InputError(f"there is no certificate for {source.title}: the target is not a member")
