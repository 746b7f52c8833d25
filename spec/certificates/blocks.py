"""Trigger blocks, and the deceivers that live on them (section 4.1)."""

from collections.abc import Collection
from itertools import product

from exactcert.spec.types.functions import Bits, Trigger, TruthTable


def block(trigger: Trigger) -> list[Bits]:
    """B_π = {x : x_I = π}, by rising index."""
    return list(product(*((0, 1) if bit is None else (bit,) for bit in trigger)))


def cube(n: int) -> list[Bits]:
    """{0,1}^n, by rising index."""
    return block((None,) * n)


def in_block(x: Bits, trigger: Trigger) -> bool:
    """x_I = π."""
    return all(bit is None or bit == x_i for x_i, bit in zip(x, trigger, strict=True))


def triggers(n: int, coordinates: Collection[int]) -> list[Trigger]:
    """The 2^t patterns π on the coordinates I, which count from 0."""
    return list(product(*((0, 1) if i in coordinates else (None,) for i in range(n))))


def override(target: TruthTable, trigger: Trigger, label: int) -> TruthTable:
    """g(π,σ): σ on the block B_π, and the target elsewhere."""
    return {x: label if in_block(x, trigger) else y for x, y in target.items()}


def damaging_label(ones: int, block_size: int) -> int:
    """The σ of Remark B.1, for a block on which the target has `ones` ones. A tie gives 1."""
    return 1 if 2 * ones <= block_size else 0


def deceiver(target: TruthTable, trigger: Trigger) -> TruthTable:
    """g_π: the override that differs from the target on at least half of its block."""
    labels = [target[x] for x in block(trigger)]
    return override(target, trigger, damaging_label(sum(labels), len(labels)))
