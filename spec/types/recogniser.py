"""The trained addition recogniser of appendix D.2."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

ZERO, ONE, CLS, SEP_B, SEP_Z, SCRATCH = range(6)
"""The vocabulary."""

EPSILON = 1e-5
"""What layer norm adds to the variance."""
HEADS = 2
MOST_BITS = 12
"""The split lists every pair of operands, which bounds their length."""

SUM_BIT = 0
CARRY = 1
OPERAND_SUM = slice(2, 5)
COLUMN_SUM = slice(5, 9)
"""What a scratchpad token predicts: z_k and c_(k+1) as logits, s_k and u_k as class scores."""


@dataclass(frozen=True, eq=False)
class Recogniser:
    """The weights of an encoder for operands of `bits` bits."""

    bits: int
    weights: Mapping[str, Any]
    """Arrays by name, as `weight_shapes` lists them. A matrix multiplies from the right."""


def weight_shapes(
    bits: int, layers: int = 4, width: int = 64, hidden: int = 256
) -> dict[str, tuple[int, ...]]:
    """The paper's sizes by default."""
    maps = {
        "qkv": (width, 3 * width),  # A query, a key and a value.
        "mix": (width, width),
        "up": (width, hidden),
        "down": (hidden, width),
    }
    parts: dict[str, tuple[int, ...]] = {"norm": (width,), "columns": (width, COLUMN_SUM.stop)}
    for layer in range(layers):
        for name, shape in (maps | {"norm1": (width,), "norm2": (width,)}).items():
            parts[f"layers.{layer}.{name}"] = shape
    shapes: dict[str, tuple[int, ...]] = {
        "tokens": (SCRATCH + 1, width),
        # Two operands, a scratchpad of bits + 1 tokens, CLS and two separators.
        "positions": (2 * bits + (bits + 1) + 3, width),
    }
    for name, sizes in parts.items():
        shapes |= {f"{name}.weight": sizes, f"{name}.bias": sizes[-1:]}
    return shapes


def layer_count(weights: Mapping[str, Any]) -> int:
    """The encoder's depth, read from the names of its weights."""
    return sum(name.endswith(".qkv.weight") for name in weights)
