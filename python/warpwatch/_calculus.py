"""Slopes, integrals and interpolation of sampled functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _array, _creation, _joining, _operations, _reductions, _sorting, _views
from ._errors import ArgumentError, UnsupportedError
from ._views import Axes


def _slope_along(values: _array.Array, axis: int, spacing: Any) -> _array.Array:
    if np.ndim(spacing) > 0:
        raise UnsupportedError("gradient() takes an even spacing, as one number for each axis")
    if values.shape[axis] < 2:
        raise ArgumentError("a gradient needs two elements along each axis")

    def part(start: int | None, stop: int | None) -> _array.Array:
        return _views.along(values, axis, slice(start, stop))

    slopes = [
        (part(1, 2) - part(0, 1)) / spacing,
        (part(2, None) - part(None, -2)) / (2.0 * spacing),
        (part(-1, None) - part(-2, -1)) / spacing,
    ]
    return _joining.concatenate(slopes, axis, dtype=values.dtype)


def gradient(f: Any, *varargs: Any, axis: Axes | None = None) -> Any:
    array = _creation.asarray(f)
    values = _operations.convert(array, np.result_type(array.dtype, 1.0))
    axes = _views.axes_of(axis, array.ndim)
    spacings = varargs if len(varargs) > 1 else (varargs or (1.0,)) * len(axes)
    if len(spacings) != len(axes):
        raise ArgumentError(f"there are {len(spacings)} spacings for {len(axes)} axes")
    slopes = tuple(_slope_along(values, *pair) for pair in zip(axes, spacings, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> _array.Array:
    values = _creation.asarray(y)
    number = _views.axis_of(axis, values.ndim)
    if x is not None:
        places = _creation.asarray(x, device=values.device)
        if places.ndim == 1:
            places = _views.lay_along(places, number, values.ndim)
        dx = _joining.diff(places, axis=axis)
    later, earlier = (_views.along(values, number, part) for part in (slice(1, None), slice(-1)))
    return _reductions.sum(dx * (later + earlier) / 2.0, axis)


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> _array.Array:
    sought, places, values = (each.astype(np.float64) for each in _creation.as_arrays(x, xp, fp))
    if places.ndim != 1 or places.shape != values.shape or places.size == 0:
        raise ArgumentError("`xp` and `fp` need one dimension, one length, and some elements")
    passed = _sorting.searchsorted(places, sought, "right")
    before, after = _operations.maximum(passed - 1, 0), _operations.minimum(passed, places.size - 1)
    start, end = _operations.element_at(places, before), _operations.element_at(places, after)
    first, last = _operations.element_at(values, before), _operations.element_at(values, after)
    slope = (last - first) / (end - start)
    result = slope * (sought - start) + first
    # A step from an infinite value makes a NaN of that, and NumPy then tries from the other end.
    from_end = slope * (sought - end) + last
    result = _operations.choose(_operations.isnan(result), from_end, result)
    result = _operations.choose(
        (sought == start) | ((first == last) & ~_operations.isnan(sought)), first, result
    )
    result = _operations.choose(sought < start, first if left is None else left, result)
    return _operations.as_result(
        _operations.choose(sought > end, last if right is None else right, result)
    )
