"""Statistics that rest on sorting and counting, and those that leave out NaNs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _creation, _joining, _operations, _reductions, _sorting, _views
from ._errors import ArgumentError, UnsupportedError
from ._views import Axes


def _sorted_along(a: Any, axis: Axes | None, keepdims: bool) -> _array.Array:
    """In floats, with the axes joined as the last one."""
    array = _creation.asarray(a)
    axes = _views.axes_of(axis, array.ndim)
    length = _reductions.count_along(array, axes)
    if length == 0:
        raise ArgumentError("an axis with no elements has no median or quantile")
    rows = _views.moveaxis(array, axes, range(array.ndim - len(axes), array.ndim))
    rows = rows.reshape(*_reductions.shape_without(array.shape, axes, keepdims), length)
    return _operations.convert(_sorting.sort(rows), np.result_type(array.dtype, 1.0))


def _unless_nan(ordered: _array.Array, result: _array.Array) -> _array.Array:
    last = ordered[..., -1]
    return _operations.as_result(_operations.choose(_operations.isnan(last), last, result))


def median(a: Any, axis: Axes | None = None, *, keepdims: bool = False) -> _array.Array:
    ordered = _sorted_along(a, axis, keepdims)
    length = ordered.shape[-1]
    middle = ordered[..., (length - 1) // 2 : length // 2 + 1]
    return _unless_nan(ordered, _reductions.mean(middle, -1))


def quantile(
    a: Any, q: Any, axis: Axes | None = None, *, method: str = "linear", keepdims: bool = False
) -> _array.Array:
    if method != "linear":
        raise UnsupportedError("quantiles have the method 'linear' alone")
    shares = np.asarray(q)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ArgumentError("a quantile is from 0 to 1, and a percentile from 0 to 100")
    ordered = _sorted_along(a, axis, keepdims)
    dtype = np.result_type(ordered.dtype, q if type(q) in (int, float) else shares)
    results = []
    for share in shares.ravel().tolist():
        part, whole = math.modf(share * (ordered.shape[-1] - 1))
        below, above = ordered[..., int(whole)], ordered[..., int(whole) + (part > 0)]
        gap = _operations.convert(above - below, dtype)
        between = below + gap * part if part < 0.5 else above - gap * (1 - part)
        results.append(_unless_nan(ordered, between))
    if shares.ndim == 0:
        return results[0]
    return _joining.stack(results).reshape(shares.shape + ordered.shape[:-1])


def percentile(a: Any, q: Any, axis: Axes | None = None, **options: Any) -> _array.Array:
    shares = q / 100 if type(q) in (int, float) else np.asarray(q) / 100
    return quantile(a, shares, axis, **options)


def average(
    a: Any, axis: Axes | None = None, weights: Any = None, *, keepdims: bool = False
) -> _array.Array:
    if weights is None:
        return _reductions.mean(a, axis, keepdims=keepdims)
    array, given = _creation.as_arrays(a, weights)
    if given.shape != array.shape:
        axes = _views.axes_of(axis, array.ndim)
        if len(axes) != 1 or given.shape != (array.shape[axes[0]],):
            raise ArgumentError("the weights need the shape of the array, or of its one `axis`")
        given = _views.lay_along(given, axes[0], array.ndim)
    least = [] if array.dtype.kind == "f" else [np.float64]
    given = _operations.convert(given, np.result_type(array.dtype, given.dtype, *least))
    total_weight = _reductions.sum(given, axis, keepdims=keepdims)
    if (total_weight == 0).any():
        raise ZeroDivisionError("the weights add up to zero")
    return _reductions.sum(array * given, axis, keepdims=keepdims) / total_weight


def _totals_in_bins(bins: _array.Array, count: int, weights: Any) -> _array.Array:
    if weights is not None and np.shape(weights) != bins.shape:
        raise ArgumentError(f"the weights have the shape {np.shape(weights)}, not {bins.shape}")
    totals = _creation.zeros(count, int if weights is None else float, device=bins.device)
    _operations.add.at(totals, bins, 1 if weights is None else weights)
    return totals


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> _array.Array:
    numbers = _creation.asarray(x)
    if numbers.ndim != 1 or numbers.dtype.kind not in "biu" or (numbers < 0).any():
        raise ArgumentError("bincount() takes one dimension of integers, and none negative")
    count = max(int(numbers.max()) + 1 if numbers.size else 0, minlength)
    return _totals_in_bins(_operations.convert(numbers, np.int64), count, weights)


def digitize(x: Any, bins: Any, right: bool = False) -> _array.Array:
    values, edges = _creation.as_arrays(x, bins)
    side = "left" if right else "right"
    if (edges[1:] >= edges[:-1]).all():
        return _sorting.searchsorted(edges, values, side)
    if (edges[1:] <= edges[:-1]).all():
        return edges.size - _sorting.searchsorted(edges[::-1], values, side)
    raise ArgumentError("the bins must rise or fall throughout")


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[_array.Array, _array.Array]:
    if isinstance(bins, str):
        raise UnsupportedError("histogram() takes a number of bins, or their edges")
    values = _creation.asarray(a)
    needs_extremes = range is None and np.ndim(bins) == 0 and values.size > 0
    extremes = np.array(
        [values.min().item(), values.max().item()] if needs_extremes else [], values.dtype
    )
    on_host = np.histogram_bin_edges(
        extremes, np.asarray(bins) if np.ndim(bins) else int(bins), range
    )
    edges = _creation.asarray(on_host, device=values.device)
    # The first and the last of these are for the values outside.
    places = _sorting.searchsorted(edges, values, "right") - (values == on_host[-1])
    counts = _totals_in_bins(places, edges.size + 1, weights)[1:-1]
    if density:
        return counts / _operations.convert(_joining.diff(edges), float) / counts.sum(), edges
    return counts.astype(int if weights is None else _creation.asarray(weights).dtype), edges


def _replace_nans(a: Any, value: Any) -> _array.Array:
    array = _creation.asarray(a)
    return (
        _operations.choose(_operations.isnan(array), value, array)
        if array.dtype.kind == "f"
        else array
    )


def _count_numbers(array: _array.Array, axis: Axes | None, keepdims: bool) -> _array.Array:
    return _reductions.sum(~_operations.isnan(array), axis, keepdims=keepdims)


def nansum(
    a: Any, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> _array.Array:
    return _reductions.sum(_replace_nans(a, 0), axis, dtype, keepdims=keepdims)


def nanmin(a: Any, axis: Axes | None = None, *, keepdims: bool = False) -> _array.Array:
    array = _creation.asarray(a)
    least = _reductions.min(_replace_nans(array, np.inf), axis, keepdims=keepdims)
    return _nan_without_numbers(least, array, axis, keepdims)


def nanmax(a: Any, axis: Axes | None = None, *, keepdims: bool = False) -> _array.Array:
    array = _creation.asarray(a)
    greatest = _reductions.max(_replace_nans(array, -np.inf), axis, keepdims=keepdims)
    return _nan_without_numbers(greatest, array, axis, keepdims)


def _nan_without_numbers(
    result: _array.Array, array: _array.Array, axis: Axes | None, keepdims: bool
) -> _array.Array:
    if array.dtype.kind != "f":
        return result
    return _operations.as_result(
        _operations.choose(_count_numbers(array, axis, keepdims) > 0, result, np.nan)
    )


def nanmean(a: Any, axis: Axes | None = None, *, keepdims: bool = False) -> _array.Array:
    values, wanted = _reductions.for_statistics(a, None)
    mean = nansum(values, axis, keepdims=keepdims) / _count_numbers(values, axis, keepdims)
    return _operations.convert(mean, wanted)


def nanvar(
    a: Any, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False
) -> _array.Array:
    values, wanted = _reductions.for_statistics(a, None)
    squares = _operations.square(values - nanmean(values, axis, keepdims=True))
    squares = _operations.choose(_operations.isnan(values), 0, squares)
    freedom = _count_numbers(values, axis, keepdims) - ddof
    total = _reductions.sum(squares, axis, keepdims=keepdims)
    return _operations.convert(total / _operations.choose(freedom > 0, freedom, np.nan), wanted)


def nanstd(
    a: Any, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False
) -> _array.Array:
    return _operations.sqrt(nanvar(a, axis, ddof=ddof, keepdims=keepdims))
