"""Someone else's kernels, fitted to the places where the differential properties call ours."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from exactcert.formats.bits import as_text
from exactcert.impl.certificates.error_sets import ErrorSets, as_frozensets
from exactcert.models.isolation import Namespace
from exactcert.spec.types.certificates import Cover
from exactcert.spec.types.errors import InputError

Kernel = Callable[..., Any]
"""A user's own version of one of our public functions."""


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
    # A kernel takes no tolerance, so the hypotheses within it are given no errors.
    sets = [points if len(points) > mistakes else () for points in as_frozensets(errors)]
    rows = [[x in points for x in range(errors.width)] for points in sets]
    result: Any = certify(np.array(rows, dtype=bool).reshape(len(rows), errors.width))
    examples = tuple(map(int, _field(result, "examples")))
    return Cover(examples, getattr(result, "lower_bound", len(examples)))


def _unchanged(kernel: Kernel, *arguments: Any) -> Any:
    return kernel(*arguments)


class _Place(NamedTuple):
    """The keyword under which the checks take a kernel, and how to call it as they do."""

    keyword: str
    adapter: Callable[..., Any]


PLACES = {
    "truncate": _Place("fast_truncate", _unchanged),
    "evaluate": _Place("simulate", _simulate),
    "trace": _Place("fast_trace", _trace),
    "certify": _Place("solve", _solve),
    "expected_survivors": _Place("survivors", _unchanged),
}
"""For each public function that a user can replace."""


def kernels_in(home: str, folder: Path) -> dict[str, Callable[..., Any]]:
    """The kernels of a file or a module, adapted, by the keywords of the checks."""
    namespace = Namespace(home, folder)
    module = namespace.load()

    def call(name: str, *arguments: Any, **keywords: Any) -> Any:
        with namespace:
            return PLACES[name].adapter(getattr(module, name), *arguments, **keywords)

    with namespace:
        defined = [name for name in PLACES if callable(getattr(module, name, None))]
    if not defined:
        raise InputError(f"{home} defines none of the kernels: {', '.join(PLACES)}")
    return {PLACES[name].keyword: partial(call, name) for name in defined}
