"""Functions that make arrays."""

from __future__ import annotations

import math
import operator
import secrets
import sys
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _array, _core, _exchange, _joining, _operations
from ._errors import ArgumentError, OutOfMemoryError
from ._types import ShapeLike, dtype_of, element_of, layout_of, number_of, shape_of, to_numpy

DeviceLike: TypeAlias = _core.Device | str | None
Real: TypeAlias = float | np.integer[Any] | np.floating[Any]


def empty(shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None) -> _array.Array:
    """An Array whose elements are not set."""
    return _core.allocate(device, layout_of(element_of(dtype, "dtype"), shape_of(shape)))


def zeros(shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None) -> _array.Array:
    array = empty(shape, dtype, device=device)
    array.fill(0 if isinstance(array._element, int) else np.zeros((), dtype))
    return array


def full(
    shape: ShapeLike,
    value: complex | np.generic,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> _array.Array:
    """The dtype is by default the value's."""
    array = empty(shape, np.asarray(value).dtype if dtype is None else dtype, device=device)
    array.fill(value)
    return array


def arange(
    start: Real,
    stop: Real | None = None,
    step: Real = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> _array.Array:
    """From `start` to before `stop`, or from 0 to before a single number."""
    first = 0 if stop is None else number_of(start, "start")
    end = number_of(start if stop is None else stop, "stop")
    stride = number_of(step, "step")
    if stride == 0 or not math.isfinite((end - first) / stride):
        raise ArgumentError(f"steps of {stride} never lead from {first} to {end}")
    if isinstance(first + end + stride, int):
        count, default = int(-((first - end) // stride)), "int64"
    else:
        count, default = math.ceil((end - first) / stride), "float64"
    array = empty(max(count, 0), default if dtype is None else dtype, device=device)
    _core.sequence(array, first, stride)
    return array


def linspace(
    first: Real,
    last: Real,
    count: SupportsIndex,
    dtype: DTypeLike = float,
    *,
    device: DeviceLike = None,
) -> _array.Array:
    """Evenly spaced floats, with both ends included."""
    array = empty([count], dtype, device=device)
    _core.linspace(array, number_of(first, "first"), number_of(last, "last"))
    return array


def seed_of(seed: SupportsIndex | None) -> int:
    number = secrets.randbits(64) if seed is None else operator.index(seed)
    if not 0 <= number < 2**64:
        raise ArgumentError(f"`seed` must be from 0 to 2**64 - 1, not {number}")
    return number


def uniform(
    shape: ShapeLike,
    dtype: DTypeLike = float,
    *,
    low: Real = 0,
    high: Real = 1,
    seed: SupportsIndex | None = None,
    device: DeviceLike = None,
) -> _array.Array:
    """Random values from `low` to below `high`. A seed gives the same ones on every device."""
    array = empty(shape, dtype, device=device)
    _core.uniform(array, number_of(low, "low"), number_of(high, "high"), seed_of(seed))
    return array


def normal(
    shape: ShapeLike,
    dtype: DTypeLike = float,
    *,
    mean: Real = 0,
    deviation: Real = 1,
    seed: SupportsIndex | None = None,
    device: DeviceLike = None,
) -> _array.Array:
    """Normally distributed floats. A seed gives the same ones on every device, but for rounding."""
    array = empty(shape, dtype, device=device)
    _core.normal(array, number_of(mean, "mean"), number_of(deviation, "deviation"), seed_of(seed))
    return array


def device_within(
    items: list[Any] | tuple[Any, ...], dtype: DTypeLike | None
) -> _core.Device | None:
    """That of the first Array in nested lists, unless they are to become structs."""
    if {list, tuple, _array.Array}.isdisjoint(map(type, items)):
        return None
    if dtype is not None and not isinstance(element_of(dtype, "dtype"), int):
        return None
    nested = (device_within(item, None) for item in items if isinstance(item, list | tuple))
    return device_of(*items) or next(filter(None, nested), None)


def asarray(
    data: object, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> _array.Array:
    """An Array of the data.

    An Array, or another library's GPU array, keeps its memory unless `dtype` or `device` differs.
    Host data is always copied.
    """
    if type(data) is _array.Array and dtype is None and device is None:
        return data
    target = None if device is None else _core.get_device(device)
    if isinstance(data, list | tuple) and (known := device_within(data, dtype)):
        return _joining.stack([asarray(part, dtype, device=target or known) for part in data])
    is_ours = isinstance(data, _array.Array)
    if not isinstance(data, _array.Array | np.ndarray):
        shared = _exchange.from_library(data, "data", target)
        data = data if shared is None else shared
    if isinstance(data, _array.Array) and (is_ours or data.device.kind == "cuda"):
        target = target or data.device
        if target is data.device and (dtype is None or np.dtype(dtype) == data.dtype):
            return data
        if target is data.device and dtype is not None:
            elements = data._element, element_of(dtype, "dtype")
            if all(isinstance(each, int) for each in elements):
                return _operations.convert(data, dtype)
    _exchange.refuse_mask(data, "data")
    host = to_numpy(data, dtype, "data")
    element = element_of(host.dtype.newbyteorder("="), "data")
    array = _core.allocate(target, layout_of(element, host.shape))
    array._write(np.ascontiguousarray(host, dtype_of(element)))
    return array


# Pickles hold this name, so it is the public one.
asarray.__module__ = "warpwatch"


def device_of(*values: object) -> _core.Device | None:
    """That of the first Array among them."""
    return next((each.device for each in values if isinstance(each, _array.Array)), None)


def as_arrays(*values: object) -> list[_array.Array]:
    """Host data goes where the Arrays are."""
    device = device_of(*values)
    return [
        each if isinstance(each, _array.Array) else asarray(each, device=device) for each in values
    ]


def from_dlpack(data: object, /) -> _array.Array:
    """An Array in the memory of another library's array, on the GPU or on the CPU."""
    _exchange.refuse_mask(data, "data")
    array = _exchange.from_library(data, "data", None)
    if array is None:
        raise ArgumentError(f"{type(data).__name__} does not offer DLPack")
    return array


def pinned(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None
) -> NDArray[Any]:
    """A NumPy array of zeros in page-locked memory, which kernels use in place."""
    lengths, known = shape_of(shape), dtype_of(element_of(dtype, "dtype"))
    size_bytes = math.prod(lengths) * known.itemsize
    if size_bytes > sys.maxsize:
        raise OutOfMemoryError(f"no host holds {size_bytes} bytes")
    array: NDArray[Any] = np.ndarray(
        lengths, known, memoryview(_core.PinnedMemory(device, size_bytes))
    )
    array[...] = np.zeros((), known)
    return array
