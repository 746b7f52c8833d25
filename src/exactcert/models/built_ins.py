"""The functions that have names, such as `or:5`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from exactcert.formats.precision import parse_format
from exactcert.models.circuit import CircuitModel
from exactcert.models.protocols import BuiltInOptions, Model
from exactcert.models.random_transformers import random_transformer
from exactcert.models.transformer import TransformerModel
from exactcert.spec.ceiling.ladder import majority_transformer
from exactcert.spec.circuits import arithmetic, functions
from exactcert.spec.recogniser import addition
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

MOST_TABLE_INPUTS = 16
MOST_INPUTS = 100_000
MOST_OPERAND_BITS = 4_096
MOST_FACTOR_BITS = 256

Build = Callable[[int, BuiltInOptions], Model]


@dataclass(frozen=True)
class ArithmeticModel(CircuitModel):
    """`sum:N` or `product:N`. Its ports have no names, but each has its place in a number."""

    signed_circuit: Callable[[], Circuit]

    def in_twos_complement(self) -> "ArithmeticModel":
        """The same operation on signed operands."""
        return replace(self, circuit=self.signed_circuit())


def _arithmetic(build: Callable[[int, bool], Circuit]) -> Build:
    return lambda n, options: ArithmeticModel(build(n, False), partial(build, n, True))


def _circuit(build: Callable[[int], Circuit]) -> Build:
    return lambda n, options: CircuitModel(build(n))


def _majority_transformer(n: int, options: BuiltInOptions) -> Model:
    return TransformerModel(majority_transformer(n, parse_format(options.fmt)))


def _random_transformer(n: int, options: BuiltInOptions) -> Model:
    return TransformerModel(random_transformer(n, options.fmt, seed=options.seed))


BUILT_INS: dict[str, tuple[Build, int]] = {
    "or": (_circuit(functions.any_of), MOST_INPUTS),
    "and": (_circuit(functions.all_of), MOST_INPUTS),
    "zero": (_circuit(functions.zero), MOST_INPUTS),
    "parity": (_circuit(functions.parity), MOST_INPUTS),
    "majority": (_circuit(functions.majority), MOST_INPUTS),
    "addition": (_circuit(addition.recogniser), MOST_OPERAND_BITS),
    "sum": (_arithmetic(arithmetic.adder), MOST_OPERAND_BITS),
    "product": (_arithmetic(arithmetic.multiplier), MOST_FACTOR_BITS),
    "ahat-majority": (_majority_transformer, MOST_INPUTS),
    "ahat-random": (_random_transformer, MOST_INPUTS),
}
"""For each name, how to build it, and the largest N that it takes."""

LIKELY_MODULES = ("table", "sum", "product")
"""A user's own module may well have such a name, as in `product:predict`."""


def recognise(given: object, options: BuiltInOptions) -> Model | None:
    """`name:N`, or a truth table as in `table:0111`."""
    if not isinstance(given, str):
        return None
    name, _, argument = given.lower().partition(":")
    if name in LIKELY_MODULES and argument.isidentifier():
        return None
    if name == "table":
        return CircuitModel(_from_table(argument))
    if name not in BUILT_INS:
        return None
    build, largest = BUILT_INS[name]
    return build(size_in(given, largest), options)


def size_in(text: str, largest: int) -> int:
    """The N of `name:N`."""
    name, _, size = text.partition(":")
    if not re.fullmatch(r"[0-9]{1,18}", size) or not 1 <= int(size) <= largest:
        raise InputError(f"{text[:40]}: expected {name}:N with N from 1 to {largest:,}")
    return int(size)


def _from_table(outputs: str) -> Circuit:
    is_a_table = not outputs.strip("01") and len(outputs).bit_count() == 1
    if not is_a_table or len(outputs) > 2**MOST_TABLE_INPUTS:
        raise InputError(
            f"table:{outputs[:40]}: expected 2^n outputs, each 0 or 1, with n up to {MOST_TABLE_INPUTS}"
        )
    return functions.from_table(tuple(map(int, outputs)))
