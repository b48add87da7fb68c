"""Sorting, and what rests on it. Every sort is stable."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import _array, _core, _creation, _indexing, _operations, _reductions, _views
from ._errors import ArgumentError


def _sort(a: Any, axis: int | None, is_descending: bool, gives_indices: bool) -> _array.Array:
    array = _creation.asarray(a)
    if axis is None:
        array, axis = _views.ravel(array), 0
    number = _views.axis_of(axis, array.ndim)
    length = array.shape[number]
    if array.size == 0:
        return _creation.empty(
            array.shape, int if gives_indices else array.dtype, device=array.device
        )
    if length == array.size:
        result = _core.set_shape(_core.sort_all(array, is_descending, gives_indices), array.shape)
        return result if gives_indices else array._with_own_type(result)
    # All elements are sorted together, and then by their rows, which keeps that order within each.
    rows = _views.swapaxes(array, number, -1).copy()
    order = _core.sort_all(rows, is_descending, True)
    row_numbers = _operations.convert(order // length, np.min_scalar_type(array.size // length))
    order = _operations.element_at(order, _core.sort_all(row_numbers, False, True))
    result = order % length if gives_indices else _operations.element_at(rows, order)
    result = _core.set_shape(result, rows.shape)
    return result if number == array.ndim - 1 else _views.swapaxes(result, number, -1).copy()


def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> _array.Array:
    del kind, stable
    return _sort(a, axis, descending, False)


def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> _array.Array:
    del kind, stable
    return _sort(a, axis, descending, True)


def _starts_of_runs(ordered: _array.Array, equal_nan: bool) -> _array.Array:
    starts = _creation.full(ordered.size, True, device=ordered.device)
    earlier, later = ordered[:-1], ordered[1:]
    differs = earlier != later
    starts[1:] = differs & ~_operations.isnan(earlier) if equal_nan else differs
    return starts


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Any:
    array = _creation.asarray(ar)
    flat = _views.ravel(array)
    if return_index or return_inverse:
        order = argsort(flat)
        ordered = flat[order]
    else:
        ordered = sort(flat)
    starts = _starts_of_runs(ordered, equal_nan)
    results = [ordered[starts]]
    if return_index:
        results.append(order[starts])
    if return_inverse:
        inverse = _creation.empty(flat.size, int, device=array.device)
        inverse[order] = _reductions.cumsum(starts) - 1
        results.append(_core.set_shape(inverse, array.shape))
    if return_counts:
        firsts = _indexing.flatnonzero(starts)
        ends = _creation.full(firsts.size, flat.size, device=array.device)
        ends[:-1] = firsts[1:]
        results.append(ends - firsts)
    return tuple(results) if len(results) > 1 else results[0]


class UniqueAll(NamedTuple):
    values: _array.Array
    indices: _array.Array
    inverse_indices: _array.Array
    counts: _array.Array


class UniqueCounts(NamedTuple):
    values: _array.Array
    counts: _array.Array


class UniqueInverse(NamedTuple):
    values: _array.Array
    inverse_indices: _array.Array


def unique_all(x: Any, /) -> UniqueAll:
    return UniqueAll(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Any, /) -> UniqueCounts:
    return UniqueCounts(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any, /) -> UniqueInverse:
    return UniqueInverse(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Any, /) -> Any:
    return unique(x, equal_nan=False)


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> _array.Array:
    ordered, sought = _creation.as_arrays(a, v)
    if ordered.ndim != 1 or side not in ("left", "right"):
        raise ArgumentError("searchsorted() takes one dimension, and the side 'left' or 'right'")
    ordered = ordered if sorter is None else ordered[sorter]
    dtype = np.result_type(ordered.dtype, sought.dtype)
    table = ordered.astype(dtype, copy=ordered.base is not None)
    search = _operations.count_before if side == "left" else _operations.count_up_to
    return search(table.size, table, _operations.convert(sought, dtype))


def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False
) -> _array.Array:
    del assume_unique
    sought, known = _creation.as_arrays(element, test_elements)
    if {sought.dtype.kind, known.dtype.kind} == {"i", "u"}:
        # Their common type may be a float, in which large integers run together.
        limits = np.iinfo(sought.dtype)
        known = known[(known >= limits.min) & (known <= limits.max)].astype(sought.dtype)
    known = sort(known, axis=None)
    is_known = searchsorted(known, sought) < searchsorted(known, sought, "right")
    is_known = is_known & ~_operations.isnan(sought)
    return ~is_known if invert else is_known
