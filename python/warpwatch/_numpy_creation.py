"""NumPy's functions that make arrays, where warpwatch's own take other arguments or are absent."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _core, _creation, _indexing, _operations, _views
from ._creation import DeviceLike
from ._errors import ArgumentError
from ._types import ShapeLike, shape_of


def _dtype_or_float(dtype: DTypeLike | None) -> DTypeLike:
    return float if dtype is None else dtype


def asarray(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> _array.Array:
    converted = _creation.asarray(a, dtype, device=device)
    is_host_data = not hasattr(a, "__dlpack__") or isinstance(a, np.ndarray)
    if copy is False and (is_host_data or (isinstance(a, _array.Array) and converted is not a)):
        raise ArgumentError("the data cannot become such an Array without a copy")
    if converted._is_scalar:
        return _views.basic_view(converted, ())
    return converted.copy() if copy and not is_host_data else converted


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    ndmin: int = 0,
    device: DeviceLike = None,
) -> _array.Array:
    return _views.with_dimensions(asarray(object, dtype, device=device, copy=copy), ndmin)


def ascontiguousarray(a: Any, dtype: DTypeLike | None = None) -> _array.Array:
    converted = asarray(a, dtype)
    converted = converted if converted.ndim else converted.reshape(1)
    return converted if converted._is_contiguous else converted.copy()


def copy(a: Any) -> _array.Array:
    return array(a)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> _array.Array:
    shared = x[...] if isinstance(x, _array.Array) else _creation.from_dlpack(x)
    return asarray(shared, device=device, copy=copy)


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> _array.Array:
    if dtype is None:
        dtype = (fill_value if hasattr(fill_value, "dtype") else np.asarray(fill_value)).dtype
    made = _creation.empty(shape, dtype, device=device or _creation.device_of(fill_value))
    made[...] = fill_value
    return made


def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> _array.Array:
    return _creation.empty(shape, _dtype_or_float(dtype), device=device)


def zeros(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> _array.Array:
    return _creation.zeros(shape, _dtype_or_float(dtype), device=device)


def ones(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> _array.Array:
    return full(shape, 1, _dtype_or_float(dtype), device=device)


def empty_like(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> _array.Array:
    model = a if isinstance(a, _array.Array | np.ndarray) else asarray(a)
    lengths = model.shape if shape is None else shape
    return empty(
        lengths,
        model.dtype if dtype is None else dtype,
        device=device or _creation.device_of(model),
    )


def full_like(
    a: Any,
    /,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> _array.Array:
    made = empty_like(a, dtype, shape=shape, device=device)
    made[...] = fill_value
    return made


def zeros_like(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> _array.Array:
    return full_like(a, 0, dtype, shape=shape, device=device)


def ones_like(
    a: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> _array.Array:
    return full_like(a, 1, dtype, shape=shape, device=device)


def _diagonal_numbers(rows: int, columns: int, device: DeviceLike) -> _array.Array:
    row_numbers = _core.set_shape(_creation.arange(rows, device=device), (rows, 1))
    return _creation.arange(columns, device=device) - row_numbers


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> _array.Array:
    rows, columns = shape_of((N, N if M is None else M))
    on_diagonal = _diagonal_numbers(rows, columns, device) == operator.index(k)
    return _operations.convert(on_diagonal, _dtype_or_float(dtype))


def identity(n: int, dtype: DTypeLike | None = None) -> _array.Array:
    return eye(n, dtype=dtype)


def diag(v: Any, k: int = 0) -> _array.Array:
    array = asarray(v)
    if array.ndim != 1:
        return _views.diagonal(array, k)
    matrix = zeros_like(array, shape=(array.size + abs(k),) * 2)
    _indexing.assign(_views.diagonal_of(matrix, k, is_read_only=False), array)
    return matrix


def _triangle(m: Any, comparison: _operations.Operation, k: int) -> _array.Array:
    matrices = asarray(m)
    rows, columns = (matrices.shape * 2)[-2:]
    is_kept = comparison(_diagonal_numbers(rows, columns, matrices.device), k)
    return _operations.choose(is_kept, matrices, False)


def tril(m: Any, /, k: int = 0) -> _array.Array:
    return _triangle(m, _operations.less_equal, k)


def triu(m: Any, /, k: int = 0) -> _array.Array:
    return _triangle(m, _operations.greater_equal, k)
