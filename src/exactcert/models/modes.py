"""The settings of JAX and PyTorch that change what a model computes."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Mode:
    """One setting. Each function takes the library's module."""

    library: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], object]
    default: Callable[[Any], Any]


def _of_jax(option: str, default: Callable[[str | None], Any]) -> Mode:
    """JAX takes each default from the environment variable of the same name."""
    return Mode(
        "jax",
        lambda jax: jax.config.values[option],
        lambda jax, value: jax.config.update(option, value),
        lambda jax: default(os.environ.get(option.upper())),
    )


def _of_torch(reader: str, writer: str, default: Callable[[Any], Any], *device: str) -> Mode:
    return Mode(
        "torch",
        lambda torch: getattr(torch, reader)(*device),
        lambda torch, value: getattr(torch, writer)(*device, value),
        default,
    )


MODES = [
    _of_jax(
        "jax_enable_x64", lambda text: str(text).lower() in ("1", "y", "yes", "t", "true", "on")
    ),
    _of_jax("jax_default_matmul_precision", lambda text: text),
    _of_torch("get_default_dtype", "set_default_dtype", lambda torch: torch.float32),
    _of_torch("is_grad_enabled", "set_grad_enabled", lambda torch: True),
    _of_torch("is_autocast_enabled", "set_autocast_enabled", lambda torch: False, "cpu"),
    _of_torch("is_autocast_enabled", "set_autocast_enabled", lambda torch: False, "cuda"),
    _of_torch("get_autocast_dtype", "set_autocast_dtype", lambda torch: torch.bfloat16, "cpu"),
    _of_torch("get_autocast_dtype", "set_autocast_dtype", lambda torch: torch.float16, "cuda"),
]

Modes = dict[Mode, Any]


def current_modes() -> Modes:
    """The settings of the libraries that are loaded."""
    return {
        mode: mode.read(sys.modules[mode.library]) for mode in MODES if _is_loaded(mode.library)
    }


def switch_modes(wanted: Modes) -> Modes:
    """Set them, and return what they were. A library that was loaded since gets its defaults."""
    before = current_modes()
    for mode, value in before.items():
        library = sys.modules[mode.library]
        new = wanted[mode] if mode in wanted else mode.default(library)
        if new != value:
            mode.write(library, new)
    return before


def _is_loaded(library: str) -> bool:
    """Another thread may be half way through importing it."""
    module = sys.modules.get(library)
    return module is not None and not getattr(module.__spec__, "_initializing", False)
