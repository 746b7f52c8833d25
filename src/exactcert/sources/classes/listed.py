"""A class whose truth tables fit in memory. It is listed when first needed, within the time limit."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from exactcert.classes.description import can_list, too_large_to_list
from exactcert.impl.certificates.error_sets import PackedErrors
from exactcert.impl.runtime.arrays import Words, pack
from exactcert.impl.runtime.deadline import Deadline
from exactcert.names import LazyNames
from exactcert.sources.classes.common import ClassSource
from exactcert.sources.source import Listing
from exactcert.spec.certificates import two_gates
from exactcert.spec.classes import enumeration
from exactcert.spec.types.certificates import Name
from exactcert.spec.types.functions import Bits


def _from_numbers(members: Callable[[int], frozenset[int]], n: int) -> Words:
    return np.fromiter(members(n), dtype=np.uint64)[:, None]


def _from_columns(members: Callable[[int], frozenset[Bits]], n: int) -> Words:
    return pack(np.array(list(members(n)), dtype=bool))


BY_THE_SPEC: dict[str, tuple[Callable[[int], Words], int]] = {
    "tc0": (partial(_from_numbers, two_gates.threshold_class), 5),
    "ac0": (partial(_from_numbers, two_gates.and_or_class), 6),
    "ltf": (partial(_from_columns, enumeration.threshold_functions), 4),
    "monomials": (partial(_from_columns, enumeration.monomials), 7),
    "monotone-monomials": (
        partial(_from_columns, partial(enumeration.monomials, literals=(1,))),
        9,
    ),
    "singletons": (partial(_from_columns, enumeration.singletons), 10),
}
"""How the spec lists each class, and up to how many inputs it does so in well under a second."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ListedClass(ClassSource):
    """Every member's errors are its truth table less the target's."""

    _listings: list[Listing] = field(default_factory=list, repr=False)
    """Holds the listing once it is made."""

    def known(self, deadline: Deadline) -> Listing:
        """Every member but the target."""
        if not self._listings:
            self._listings.append(list_class(self, deadline))
        return self._listings[0]

    def rederived(self, hypotheses: Collection[Name]) -> Listing:
        """The class as the spec enumerates it, if that is feasible."""
        enumerate_members, most_inputs = BY_THE_SPEC[self.members.name]
        trusts = self.trusts_for_the_target()
        if self.members.inputs > most_inputs:
            trusts += (f"the fast listing of {self.members}",)
            return replace(self.listed(), trusts=trusts)
        return replace(_listing(self, enumerate_members(self.members.inputs)), trusts=trusts)


def list_class(source: ClassSource, deadline: Deadline) -> Listing:
    """Every member but the target, by the fast code."""
    orbits = source.members.orbits(deadline)
    if not can_list(orbits):
        raise too_large_to_list(source.members)
    return _listing(source, orbits.members(deadline))


def _listing(source: ClassSource, tables: Words) -> Listing:
    """This overwrites the tables, since they may take half a gigabyte."""
    target = _packed(source.target)
    tables ^= target
    try:
        own_row = _row_of(np.zeros_like(target[0]), tables)
    except ValueError:
        raise source.outside_the_class() from None
    # In one dimension, NumPy moves what overlaps without a copy.
    words, step = tables.reshape(-1), tables.shape[1]
    words[own_row * step : -step] = words[(own_row + 1) * step :]
    errors = PackedErrors(words[:-step].reshape(-1, step), len(source.examples))
    return Listing(errors, _table_names(errors, target), source.examples)


def _row_of(wanted: Words, tables: Words) -> int:
    """A ValueError if there is none."""
    alike = np.flatnonzero(tables[:, 0] == wanted[0])
    [row] = alike[(tables[alike] == wanted).all(axis=1)]
    return int(row)


def _packed(table: str) -> Words:
    return pack(np.array([[mark == "1" for mark in table]]))


def _table_names(errors: PackedErrors, target: Words) -> LazyNames:
    def name_of(row: int) -> str:
        outputs = int.from_bytes((errors.words[row] ^ target).astype("<u8").tobytes(), "little")
        return "table:" + f"{outputs:0{errors.width}b}"[::-1]

    def position_of(name: str) -> int:
        table = name.removeprefix("table:")
        if len(table) != errors.width:
            raise ValueError(name)
        [wanted] = _packed(table) ^ target
        return _row_of(wanted, errors.words)

    return LazyNames(len(errors), "tables", name_of, position_of)
