"""Values on their way into and out of a user's model. They arrive unchanged, or are refused."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from array_api_compat import is_array_api_obj
from numpy.typing import DTypeLike, NDArray

from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.runtime.backends import to_numpy
from exactcert.spec.types.errors import InputError


class Unfit(InputError):
    """A value cannot be passed on as it is. The message is a clause that says why."""


def as_outputs(returned: Any) -> Outputs:
    """A copy of what a model returned, since it may use the same memory again."""
    if isinstance(returned, Mapping) and "logits" in returned:
        returned = returned["logits"]
    returned = getattr(returned, "logits", returned)
    if isinstance(returned, np.ma.MaskedArray):
        if np.ma.is_masked(returned):
            raise Unfit("a value is masked")
        returned = returned.data
    if is_array_api_obj(returned) or hasattr(returned, "__array__"):
        values = np.array(to_numpy(returned))
    else:
        values = np.array(_unwrapped(returned), dtype=object)
    if values.dtype.kind in "OT":
        values = _of_one_type(values)
    dtype = str(getattr(returned, "dtype", values.dtype)).removeprefix("torch.")
    if values.dtype.kind == "U":
        dtype = "str"  # NumPy's name for it tells only the longest text of one batch.
    if values.dtype.kind not in "biufU":
        raise Unfit(f"{values.dtype} is neither a real number nor text")
    return Outputs(values, dtype, str(getattr(returned, "device", "cpu")))


def _unwrapped(value: Any) -> Any:
    """Lists of plain numbers and texts, in place of any arrays among them."""
    if isinstance(value, list | tuple):
        return list(map(_unwrapped, value))
    if isinstance(value, str | int | float) or not hasattr(value, "__array__"):
        return value
    return as_outputs(value).values.tolist()


def _of_one_type(objects: NDArray[Any]) -> NDArray[Any]:
    """Left to itself, NumPy would turn 1 beside "1" into text, and 2^63 beside −1 into a float."""
    entries = _unwrapped(objects.ravel().tolist())
    if any(isinstance(entry, list) for entry in entries):
        raise Unfit("the rows differ in length")
    values = np.array(entries)
    if values.dtype == object:
        kinds = sorted({type(entry).__name__ for entry in entries})
        raise Unfit(f"an object ({', '.join(kinds)}) is neither text nor a number of up to 64 bits")
    for entry, value in zip(entries, values.tolist(), strict=True):
        is_nan = entry != entry
        if value != entry and not is_nan:
            raise Unfit(f"{entry!r} cannot be held beside the other values without changing it")
    return values.reshape(objects.shape)


def exactly_as(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """The same values in another type."""
    if array.dtype == dtype:
        return array
    with np.errstate(all="ignore"):
        converted = array.astype(dtype)
        if array.dtype.kind in "iu" and _holds_whole_numbers(converted.dtype, array):
            return converted
        # Both ways, since comparing an int64 with a float would round it.
        is_same = (converted == array) & (converted.astype(array.dtype) == array)
    is_changed = ~is_same & (array == array)
    if is_changed.any():
        raise Unfit(f"{array[is_changed][0]} does not fit its input's type, {converted.dtype}")
    return converted


def _holds_whole_numbers(dtype: np.dtype[Any], array: NDArray[Any]) -> bool:
    """A quick test, for the common case of small integers into a float."""
    if dtype.kind != "f" or not array.size:
        return False
    all_bits = int(np.bitwise_or.reduce(array, axis=None))
    return 0 <= all_bits <= 2 ** (np.finfo(dtype).nmant + 1)


def in_batches_of(size: int, run: Runner) -> Runner:
    """For an export that takes batches of exactly one size. A short batch is filled with itself."""

    def run_in_parts(batch: Batch) -> Outputs:
        count = len(batch)
        if count == size:
            return run(batch)
        parts = []
        for start in range(0, count, size):
            places = np.arange(start, min(start + size, count))
            outputs = run(batch.take(np.resize(places, size)))
            if size == 1:
                outputs = with_batch_axis(outputs)
            parts.append(outputs.values[: len(places)])
        return replace(outputs, values=np.concatenate(parts))

    return run_in_parts


def with_batch_axis(outputs: Outputs) -> Outputs:
    """The outputs for one input, whether or not the model squeezed its batch away."""
    if outputs.values.shape[:1] == (1,):
        return outputs
    return replace(outputs, values=outputs.values[None])


def called_with(function: Callable[..., Any], inputs: Any) -> Any:
    """Named inputs are keyword arguments."""
    return function(**inputs) if isinstance(inputs, Mapping) else function(inputs)
