"""New arrays that are made of the elements of others."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _core, _creation, _indexing, _operations, _reductions, _sorting, _views
from ._errors import ArgumentError
from ._types import ShapeLike, shape_of


def concatenate(
    arrays: Iterable[Any], /, axis: int | None = 0, *, dtype: DTypeLike | None = None
) -> _array.Array:
    parts = _creation.as_arrays(*arrays)
    if axis is None:
        parts, axis = [_views.ravel(part) for part in parts], 0
    if not parts:
        raise ArgumentError("there is no array to join")
    number = _views.axis_of(axis, parts[0].ndim)
    rests = {(part.ndim, part.shape[:number], part.shape[number + 1 :]) for part in parts}
    if len(rests) > 1:
        shapes = [part.shape for part in parts]
        raise ArgumentError(f"the shapes {shapes} differ in another axis than {number}")
    shape = list(parts[0].shape)
    shape[number] = sum(part.shape[number] for part in parts)
    wanted = np.result_type(*(part.dtype for part in parts)) if dtype is None else dtype
    joined = _creation.empty(shape, wanted, device=parts[0].device)
    start = 0
    for part in parts:
        end = start + part.shape[number]
        _indexing.assign(_views.along(joined, number, slice(start, end)), part)
        start = end
    return joined


def stack(arrays: Iterable[Any], /, axis: int = 0) -> _array.Array:
    return concatenate(
        [_views.expand_dims(part, axis) for part in _creation.as_arrays(*arrays)], axis
    )


def _with_dimensions(array: _array.Array, least: int) -> _array.Array:
    return _views.basic_view(array, (*[None] * (least - array.ndim), ...))


def vstack(tup: Iterable[Any]) -> _array.Array:
    return concatenate([_with_dimensions(part, 2) for part in _creation.as_arrays(*tup)])


def hstack(tup: Iterable[Any]) -> _array.Array:
    parts = [_with_dimensions(part, 1) for part in _creation.as_arrays(*tup)]
    return concatenate(parts, 0 if parts and parts[0].ndim == 1 else 1)


def roll(a: Any, /, shift: Any, axis: Any = None) -> _array.Array:
    array = _creation.asarray(a)
    if axis is None:
        return _core.set_shape(roll(_views.ravel(array), shift, 0), array.shape)
    rolled = array
    for distance, each in np.broadcast(shift, axis):
        number = _views.axis_of(each, array.ndim)
        cut = -operator.index(distance) % max(array.shape[number], 1)
        parts = (_views.along(rolled, number, part) for part in (slice(cut, None), slice(cut)))
        rolled = concatenate(parts, number)
    return array.copy() if rolled is array else rolled


def tile(a: Any, reps: ShapeLike, /) -> _array.Array:
    counts = shape_of(reps)
    array = _with_dimensions(_creation.asarray(a), len(counts))
    pairs = list(zip((1,) * (array.ndim - len(counts)) + counts, array.shape, strict=True))
    spread = _views.basic_view(array, (None, slice(None)) * array.ndim)
    repeated = _views.broadcast_to(spread, [length for pair in pairs for length in pair])
    return _core.set_shape(repeated.copy(), tuple(count * length for count, length in pairs))


def repeat(a: Any, repeats: Any, /, axis: int | None = None) -> Any:
    array, counts = _creation.as_arrays(a, repeats)
    if axis is None:
        array, axis = _views.ravel(array), 0
    length = array.shape[_views.axis_of(axis, array.ndim)]
    if counts.dtype.kind not in "biu" or (counts < 0).any():
        raise ArgumentError("`repeats` must be integers, and none negative")
    ends = _reductions.cumsum(_views.broadcast_to(counts, length), dtype=np.int64)
    places = _creation.arange(ends[-1] if length else 0, device=array.device)
    sources = (
        places // int(counts.item() or 1)
        if counts.size == 1
        else _sorting.searchsorted(ends, places, "right")
    )
    return _indexing.take(array, sources, axis)


def diff(
    a: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None
) -> _array.Array:
    array = _creation.asarray(a)
    number = _views.axis_of(axis, array.ndim)
    if n < 0:
        raise ArgumentError(f"the order of a difference cannot be {n}")
    if n > 0 and (prepend is not None or append is not None):
        edge = (*array.shape[:number], 1, *array.shape[number + 1 :])
        parts = _creation.as_arrays(
            *(part for part in (prepend, array, append) if part is not None)
        )
        array = concatenate(
            [part if part.ndim else _views.broadcast_to(part, edge) for part in parts], number
        )
    difference = _operations.not_equal if array.dtype == bool else _operations.subtract
    for _ in range(n):
        array = difference(
            _views.along(array, number, slice(1, None)), _views.along(array, number, slice(-1))
        )
    return array


def meshgrid(*xi: Any, indexing: str = "xy", sparse: bool = False) -> tuple[_array.Array, ...]:
    if indexing not in ("xy", "ij"):
        raise ArgumentError("`indexing` is 'xy' or 'ij'")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    lines = tuple(
        _views.reshape(line, [-1 if each == axis else 1 for each in range(len(xi))])
        for line, axis in zip(_creation.as_arrays(*xi), axes, strict=True)
    )
    return tuple(grid.copy() for grid in (lines if sparse else _views.broadcast_arrays(*lines)))
