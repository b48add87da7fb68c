"""Elementwise functions that are made of several operations."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _array, _creation, _indexing, _operations
from ._errors import ArgumentError


def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    if (x is None) != (y is None):
        raise ArgumentError("where() takes a condition alone, or with two choices")
    return _indexing.nonzero(condition) if x is None else _operations.choose(condition, x, y)


def clip(
    a: Any,
    /,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
) -> _array.Array:
    array = clipped = _creation.asarray(a)
    low, high = a_min if min is None else min, a_max if max is None else max
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    clipped = clipped if low is None else _operations.maximum(clipped, low)
    clipped = clipped if high is None else _operations.minimum(clipped, high)
    return _operations.deliver(array.copy() if clipped is array else clipped, out, "same_kind")


def round(a: Any, /, decimals: int = 0, out: Any = None) -> _array.Array:
    array, scale = _creation.asarray(a), 10.0 ** abs(decimals)
    if decimals < 0:
        rounded = _operations.convert(_operations.rint(array / scale) * scale, array.dtype)
    elif array.dtype.kind in "iu":
        rounded = array.copy()
    elif decimals == 0:
        rounded = _operations.rint(array)
    else:
        rounded = _operations.rint(array * scale) / scale
    return _operations.deliver(rounded, out)


def divmod(x1: Any, x2: Any, /) -> tuple[_array.Array, _array.Array]:
    return _operations.floor_divide(x1, x2), _operations.remainder(x1, x2)


def modf(x: Any, /) -> tuple[_array.Array, _array.Array]:
    array = _creation.asarray(x)
    array = _operations.convert(array, np.result_type(array.dtype, np.float16))
    whole = _operations.trunc(array)
    fraction = _operations.choose(_operations.isinf(array), 0, array - whole)
    return _operations.copysign(fraction, array), whole


def sinc(x: Any) -> _array.Array:
    angle = np.pi * _creation.asarray(x)
    return _operations.as_result(_operations.choose(angle == 0, 1, _operations.sin(angle) / angle))


def isposinf(x: Any) -> _array.Array:
    return _operations.equal(x, np.inf)


def isneginf(x: Any) -> _array.Array:
    return _operations.equal(x, -np.inf)


def outer(a: Any, b: Any) -> _array.Array:
    return _operations.multiply.outer(*(each.ravel() for each in _creation.as_arrays(a, b)))


def real(val: Any, /) -> _array.Array:
    array = _creation.asarray(val)
    _operations.real_type_of(array.dtype)
    return array


def imag(val: Any, /) -> _array.Array:
    array = real(val)
    return _creation.zeros(array.shape, array.dtype, device=array.device)


def nan_to_num(
    x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> _array.Array:
    array = _creation.asarray(x)
    if array.dtype.kind != "f":
        return array.copy()
    most = float(np.finfo(array.dtype).max)
    finite = _operations.choose(array == np.inf, most if posinf is None else posinf, array)
    finite = _operations.choose(array == -np.inf, -most if neginf is None else neginf, finite)
    return _operations.as_result(_operations.choose(_operations.isnan(array), nan, finite))


def isclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> _array.Array:
    first, second = _creation.as_arrays(a, b)
    second = _operations.convert(second, np.result_type(second.dtype, 1.0))
    # One of Python's numbers takes the type of the other operand.
    if type(b) in (int, float):
        second = _operations.convert(second, np.result_type(first.dtype, 1.0))
    elif type(a) in (int, float):
        first = _operations.convert(first, second.dtype)
    is_near = abs(first - second) <= atol + rtol * abs(second)
    close = (is_near & _operations.isfinite(second)) | (first == second)
    return close | (_operations.isnan(first) & _operations.isnan(second)) if equal_nan else close


def allclose(
    a: Any, b: Any, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False
) -> bool:
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    first, second = _creation.as_arrays(a1, a2)
    if first.shape != second.shape:
        return False
    same = first == second
    return bool((same | ((first != first) & (second != second)) if equal_nan else same).all())
