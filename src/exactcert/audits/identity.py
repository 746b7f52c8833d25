"""Recognise a function again, so that an audit is never resumed with another one."""

import hashlib
import inspect
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numpy as np
from array_api_compat import is_array_api_obj
from numpy.typing import NDArray

from exactcert.audits.folders import Identity, Manifest
from exactcert.audits.shards import Job
from exactcert.domains.parsing import domain_text
from exactcert.impl.audit.domains import Domain, GivenRows, Sample
from exactcert.impl.runtime.backends import to_numpy
from exactcert.models.loading import Function, is_users
from exactcert.models.onnx import OnnxModel
from exactcert.models.python import PythonFunction, script_of
from exactcert.spec.types.recogniser import Recogniser

MOST_PROBE_VALUES = 4096
DEEPEST = 4


def identity_of(function: Function, probe: NDArray[Any] | None) -> Identity:
    """A digest of the function's code and weights, and its outputs on the probing inputs."""
    digest = hashlib.sha256()
    if isinstance(function, Recogniser):
        parts = _parts(dict(sorted(function.weights.items())), DEEPEST)
    else:
        parts = _parts(function, DEEPEST) if is_users(function) else iter([repr(function).encode()])
    for part in parts:
        digest.update(part)
    if probe is None:
        return Identity(digest.hexdigest(), [])
    numbers = np.unique(probe, return_inverse=True)[1] if probe.dtype.kind == "U" else probe
    return Identity(
        digest.hexdigest(),
        np.nan_to_num(numbers.astype(float).ravel()[:MOST_PROBE_VALUES]).tolist(),
    )


def _parts(value: Any, depth: int, with_scalars: bool = True) -> Iterator[bytes]:
    """What can be seen of a callable without running it: its file, its constants and its arrays."""
    if isinstance(value, int | float | str):
        yield repr(value).encode() if with_scalars else b""
    elif is_array_api_obj(value):
        is_quantised = getattr(value, "is_quantized", False)
        yield to_numpy(cast(Any, value).dequantize() if is_quantised else value).tobytes()
    elif isinstance(value, OnnxModel):
        yield value.path.read_bytes()
    elif isinstance(value, PythonFunction):
        yield value.name.encode()
        file = getattr(inspect.getmodule(value.function), "__file__", None)
        path = script_of(value.home, value.folder) or (file and Path(file))
        yield path.read_bytes() if path else b""
        yield from _parts(value.function, depth)
    elif depth:
        for inner, scalars_count in _inside(value):
            yield from _parts(inner, depth - 1, with_scalars and scalars_count)
        yield value.co_code if isinstance(value, CodeType) else b""


def _inside(value: Any) -> list[tuple[Any, bool]]:
    """Each thing that a value holds, and whether its plain numbers and strings define the model."""
    if inspect.isfunction(value):
        seen = inspect.getclosurevars(value)
        own = [value.__code__, value.__defaults__, *seen.nonlocals.values()]
        # A global number may be a counter or a setting; one that matters shows in the file or the probe.
        shared = [(x, False) for x in seen.globals.values()]
        return [(x, not isinstance(x, list)) for x in own] + shared
    if inspect.ismethod(value):
        return [(value.__func__, True), (value.__self__, True)]
    if isinstance(value, CodeType):
        held = [*value.co_consts, *value.co_names]
    elif isinstance(value, partial):
        held = [value.func, *value.args, *value.keywords.values()]
    elif isinstance(value, dict | list | tuple):
        held = list(value.values() if isinstance(value, dict) else value)
    elif inspect.ismodule(value) or inspect.isclass(value):
        held = []
    elif hasattr(value, "state_dict"):
        held = list(value.state_dict().values())
    else:
        held = list(getattr(value, "__dict__", {}).values())
    return [(x, True) for x in held]


def manifest_of(job: Job, domain: Domain, probes: list[NDArray[Any] | None]) -> Manifest:
    options: dict[str, Any] = {"decisions": list(map(vars, job.decisions))}
    if isinstance(job.points, Sample):
        drawn = hashlib.sha256(
            job.points.rows(0, job.points.block_size)[:1024].tobytes()
        ).hexdigest()
        options |= {"samples": job.points.size, "first_draws": drawn}
    rows = None
    if isinstance(domain, GivenRows):
        rows = hashlib.sha256(np.ascontiguousarray(domain.table).data).hexdigest()
    model = identity_of(job.model, probes[0])
    target = identity_of(job.target, probes[1])
    return Manifest(
        model,
        target,
        domain_text(domain),
        rows,
        domain.width,
        job.points.size,
        job.shard_size,
        options,
    )
