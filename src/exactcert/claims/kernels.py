"""Someone else's kernels, fitted to the places where the differential properties call ours."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from exactcert.formats.bits import as_text
from exactcert.impl.certificates.error_sets import ErrorSets, as_frozensets
from exactcert.models.python import folder_of, import_module, importing_from
from exactcert.spec.types.certificates import Cover
from exactcert.spec.types.errors import InputError

Kernel = Callable[..., Any]


def _field(result: Any, name: str) -> Any:
    """A kernel may return our result object, or just the part that matters."""
    return getattr(result, name, result)


def _simulate(evaluate: Kernel, circuit: Any, rows: Any) -> Any:
    result: Any = evaluate(circuit, list(map(as_text, rows)))
    return np.array([list(map(int, text)) for text in _field(result, "outputs")])


def _trace(trace: Kernel, model: Any, tokens: Any) -> Any:
    result = trace(model, tokens)
    return np.asarray(result.states), np.asarray(result.logits)


def _solve(certify: Kernel, errors: ErrorSets, mistakes: int, batch: int) -> Cover:
    rows = [
        [x in e for x in range(errors.width)]
        for e in as_frozensets(errors)
        if len(e) > mistakes or not e
    ]
    result: Any = certify(np.array(rows, dtype=bool).reshape(len(rows), errors.width))
    examples = tuple(map(int, _field(result, "examples")))
    return Cover(examples, getattr(result, "lower_bound", len(examples)))


def _unchanged(kernel: Kernel, *arguments: Any) -> Any:
    return kernel(*arguments)


KERNELS: dict[str, tuple[str, Kernel]] = {
    "truncate": ("fast_truncate", _unchanged),
    "evaluate": ("simulate", _simulate),
    "trace": ("fast_trace", _trace),
    "certify": ("solve", _solve),
    "expected_survivors": ("survivors", _unchanged),
}
"""For each public function, the keyword under which the properties take it, and its adapter."""


def kernels_in(home: str, folder: Path) -> dict[str, Kernel]:
    module = import_module(home, folder)
    with_neighbours = importing_from(folder_of(home, folder))
    found = {
        part: partial(adapter, with_neighbours(getattr(module, name)))
        for name, (part, adapter) in KERNELS.items()
        if callable(getattr(module, name, None))
    }
    if not found:
        raise InputError(f"{home} defines none of the kernels: {', '.join(KERNELS)}")
    return dict(found)
