"""Reductions and running totals along axes. A pending input is fused into them."""

from __future__ import annotations

import builtins
import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _core, _creation, _operations, _views
from ._errors import ArgumentError
from ._types import DType
from ._views import Axes

# A ww_reduction, and for a custom one its operation and identity.
Reduction = tuple[int, str | None, str | None]
_SUM, _MIN, _MAX, _ARGMIN, _ARGMAX = ((number, None, None) for number in range(5))
_PRODUCT = (5, "left * right", "1")


def shape_without(shape: tuple[int, ...], axes: Collection[int], keepdims: bool) -> tuple[int, ...]:
    kept = (1 if each in axes else length for each, length in enumerate(shape))
    return tuple(length for each, length in enumerate(kept) if keepdims or each not in axes)


def _reduce(
    array: _array.Array, reduction: Reduction, axis: Axes | None, keepdims: bool, empty: Any = None
) -> _array.Array:
    """`empty` is the result for no elements, if there is one."""
    axes = sorted(_views.axes_of(axis, array.ndim))
    shape = shape_without(array.shape, axes, keepdims)
    if array.size == 0:
        if empty is None and builtins.any(array.shape[each] == 0 for each in axes):
            raise ArgumentError("an axis with no elements has no least or greatest one")
        dtype = np.int64 if reduction in (_ARGMIN, _ARGMAX) else array.dtype
        return _operations.as_result(_creation.full(shape, empty or 0, dtype, device=array.device))
    first = axes[0] if axes else 0
    if axes != list(range(first, first + len(axes))):
        first = array.ndim - len(axes)
        array = _views.moveaxis(array, axes, range(first, array.ndim))
    parts = _views.three_parts(array.shape, first, first + len(axes))
    return _core.set_shape(_core.reduce_along(array, reduction, parts), shape)


def _total_dtype(array: _array.Array, dtype: DTypeLike | None, out: Any) -> DType:
    if dtype is not None:
        return np.dtype(dtype)
    own = np.dtype(
        {"b": np.int64, "i": np.int64, "u": np.uint64}.get(array.dtype.kind, array.dtype)
    )
    return np.result_type(own, out.dtype) if isinstance(out, _array.Array) else own


def _terms(array: _array.Array, dtype: DType, reduction: Reduction) -> _array.Array:
    """A product of integers wraps, which C allows only for unsigned ones."""
    terms = _operations.convert(array, dtype)
    wraps = reduction is _PRODUCT and dtype.kind in "iu"
    return _operations.convert(terms, np.uint64) if wraps else terms


def _total(
    a: Any,
    reduction: Reduction,
    axis: Axes | None,
    dtype: DTypeLike | None,
    out: Any,
    keepdims: bool,
) -> _array.Array:
    array = _creation.asarray(a)
    wanted = _total_dtype(array, dtype, out)
    empty = int(reduction is _PRODUCT)
    total = _reduce(_terms(array, wanted, reduction), reduction, axis, keepdims, empty)
    return _operations.deliver(_operations.convert(total, wanted), out)


def sum(
    a: Any,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> _array.Array:
    return _total(a, _SUM, axis, dtype, out, keepdims)


def prod(
    a: Any,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> _array.Array:
    return _total(a, _PRODUCT, axis, dtype, out, keepdims)


def min(a: Any, axis: Axes | None = None, out: Any = None, keepdims: bool = False) -> _array.Array:
    array = _creation.asarray(a)
    return _operations.deliver(array._with_own_type(_reduce(array, _MIN, axis, keepdims)), out)


def max(a: Any, axis: Axes | None = None, out: Any = None, keepdims: bool = False) -> _array.Array:
    array = _creation.asarray(a)
    return _operations.deliver(array._with_own_type(_reduce(array, _MAX, axis, keepdims)), out)


def argmin(
    a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> _array.Array:
    return _operations.deliver(_reduce(_creation.asarray(a), _ARGMIN, axis, keepdims), out)


def argmax(
    a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> _array.Array:
    return _operations.deliver(_reduce(_creation.asarray(a), _ARGMAX, axis, keepdims), out)


def any(a: Any, axis: Axes | None = None, out: Any = None, keepdims: bool = False) -> _array.Array:
    mask = _operations.convert(_creation.asarray(a), bool)
    return _operations.deliver(_reduce(mask, _MAX, axis, keepdims, False), out)


def all(a: Any, axis: Axes | None = None, out: Any = None, keepdims: bool = False) -> _array.Array:
    mask = _operations.convert(_creation.asarray(a), bool)
    return _operations.deliver(_reduce(mask, _MIN, axis, keepdims, True), out)


def count_nonzero(a: Any, axis: Axes | None = None, *, keepdims: bool = False) -> _array.Array:
    return sum(_operations.convert(_creation.asarray(a), bool), axis, keepdims=keepdims)


def ptp(a: Any, axis: Axes | None = None, out: Any = None, keepdims: bool = False) -> _array.Array:
    span = max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims)
    return _operations.deliver(span, out)


def for_statistics(a: Any, dtype: DTypeLike | None) -> tuple[_array.Array, DType]:
    """The values in the type to compute in, and the result's type."""
    array = _creation.asarray(a)
    default = np.float64 if array.dtype.kind in "biu" else array.dtype
    wanted = np.dtype(default if dtype is None else dtype)
    return _operations.convert(array, np.float32 if wanted.itemsize == 2 else wanted), wanted


def count_along(array: _array.Array, axis: Axes | None) -> int:
    return math.prod(array.shape[each] for each in _views.axes_of(axis, array.ndim))


def mean(
    a: Any,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> _array.Array:
    values, wanted = for_statistics(a, dtype)
    result = sum(values, axis, keepdims=keepdims) / count_along(values, axis)
    return _operations.deliver(_operations.convert(result, wanted), out)


def var(
    a: Any,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> _array.Array:
    values, wanted = for_statistics(a, dtype)
    squares = _operations.square(values - mean(values, axis, keepdims=True))
    freedom = builtins.max(count_along(values, axis) - (ddof or correction), 0)
    result = sum(squares, axis, keepdims=keepdims) / float(freedom)
    return _operations.deliver(_operations.convert(result, wanted), out)


def std(
    a: Any,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float = 0,
) -> _array.Array:
    variance = var(a, axis, dtype, None, ddof, keepdims, correction=correction)
    return _operations.deliver(_operations.sqrt(variance), out)


def _scan(
    array: _array.Array, reduction: Reduction, axis: int | None, dtype: DType
) -> _array.Array:
    if array.ndim == 0:
        array = _views.ravel(array)
    last = array.ndim - 1
    number = last if axis is None else _views.axis_of(axis, array.ndim)
    rows = array if number == last else _views.swapaxes(array, number, last)
    shape = (rows.size,) if axis is None else rows.shape
    if rows.size == 0:
        totals = _creation.empty(shape, dtype, device=array.device)
    else:
        totals = _core.scan_along(_terms(rows, dtype, reduction), reduction, (0, shape[-1], 0))
    totals = _operations.convert(_core.set_shape(totals, shape), dtype)
    return totals if number == last else _views.swapaxes(totals, number, last).copy()


def cumsum(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> _array.Array:
    array = _creation.asarray(a)
    return _operations.deliver(_scan(array, _SUM, axis, _total_dtype(array, dtype, out)), out)


def cumprod(
    a: Any, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> _array.Array:
    array = _creation.asarray(a)
    return _operations.deliver(_scan(array, _PRODUCT, axis, _total_dtype(array, dtype, out)), out)


def cummin(a: Any, axis: int | None = None) -> _array.Array:
    array = _creation.asarray(a)
    return _scan(array, _MIN, axis, array.dtype)


def cummax(a: Any, axis: int | None = None) -> _array.Array:
    array = _creation.asarray(a)
    return _scan(array, _MAX, axis, array.dtype)
