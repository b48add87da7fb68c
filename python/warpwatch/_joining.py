"""New arrays that are made of the elements of others."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import (
    _array,
    _core,
    _creation,
    _indexing,
    _operations,
    _reductions,
    _sorting,
    _views,
)
from ._errors import ArgumentError, UnsupportedError
from ._types import ShapeLike, shape_of

_PADDINGS = ("constant", "edge", "wrap", "reflect", "symmetric")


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
    common = np.result_type(*(part.dtype for part in parts))
    wanted = common if dtype is None else dtype
    if not np.can_cast(common, wanted, "same_kind"):
        raise ArgumentError(
            f"the arrays are {common}, which cannot be stored in {np.dtype(wanted)}"
        )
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


def vstack(tup: Iterable[Any]) -> _array.Array:
    return concatenate([_views.with_dimensions(part, 2) for part in _creation.as_arrays(*tup)])


def hstack(tup: Iterable[Any]) -> _array.Array:
    parts = [_views.with_dimensions(part, 1) for part in _creation.as_arrays(*tup)]
    return concatenate(parts, 0 if parts and parts[0].ndim == 1 else 1)


def column_stack(tup: Iterable[Any]) -> _array.Array:
    parts = _creation.as_arrays(*tup)
    return concatenate([part if part.ndim > 1 else part.reshape(-1, 1) for part in parts], 1)


def append(arr: Any, values: Any, axis: int | None = None) -> _array.Array:
    return concatenate([arr, values], axis)


def pad(
    array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0
) -> _array.Array:
    source = _creation.asarray(array)
    if mode not in _PADDINGS:
        raise UnsupportedError(f"pad() has the modes {', '.join(_PADDINGS)}")
    widths = [shape_of(pair) for pair in np.broadcast_to(pad_width, (source.ndim, 2))]
    if mode == "constant":
        return _pad_with_values(source, widths, np.broadcast_to(constant_values, (source.ndim, 2)))
    padded = source if widths else source.copy()
    for axis, (before, after) in enumerate(widths):
        length = source.shape[axis]
        places = _creation.arange(-before, length + after, device=source.device)
        padded = _indexing.take(padded, _places_inside(places, length, mode), axis)
    return padded


def _pad_with_values(
    source: _array.Array, widths: list[tuple[int, ...]], values: Any
) -> _array.Array:
    inside = [
        slice(before, before + length)
        for (before, _), length in zip(widths, source.shape, strict=True)
    ]
    shape = [part.stop + after for part, (_, after) in zip(inside, widths, strict=True)]
    padded = _creation.empty(shape, source.dtype, device=source.device)
    _indexing.assign(_views.basic_view(padded, tuple(inside)), source)
    for axis, part in enumerate(inside):
        _indexing.assign(_views.along(padded, axis, slice(part.start)), values[axis, 0])
        _indexing.assign(_views.along(padded, axis, slice(part.stop, None)), values[axis, 1])
    return padded


def _places_inside(places: _array.Array, length: int, mode: str) -> _array.Array:
    if mode == "edge":
        return places.clip(0, length - 1)
    if mode == "wrap":
        return places % max(length, 1)
    # Both go forth and back, and only "symmetric" repeats the ends.
    is_symmetric = mode == "symmetric"
    period = max(2 * length if is_symmetric else 2 * length - 2, 1)
    phase = places % period
    return _operations.minimum(phase, period - is_symmetric - phase)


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


def tile(a: Any, /, reps: ShapeLike) -> _array.Array:
    counts = shape_of(reps)
    array = _views.with_dimensions(_creation.asarray(a), len(counts))
    pairs = list(zip((1,) * (array.ndim - len(counts)) + counts, array.shape, strict=True))
    spread = _views.basic_view(array, (None, slice(None)) * array.ndim)
    repeated = _views.broadcast_to(spread, [length for pair in pairs for length in pair])
    return _core.set_shape(repeated.copy(), tuple(count * length for count, length in pairs))


def repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    array = _creation.asarray(a)
    if axis is None:
        array, axis = _views.ravel(array), 0
    number = _views.axis_of(axis, array.ndim)
    before, length, after = array.shape[:number], array.shape[number], array.shape[number + 1 :]
    if isinstance(repeats, int | np.integer):
        spread = _views.expand_dims(array, number + 1)
        repeated = _views.broadcast_to(spread, (*before, length, repeats, *after))
        return _core.set_shape(repeated.copy(), (*before, length * int(repeats), *after))
    counts = _creation.asarray(repeats, device=array.device)
    if counts.dtype.kind not in "biu" or (counts < 0).any():
        raise ArgumentError("`repeats` must be integers, and none negative")
    ends = _reductions.cumsum(_views.broadcast_to(counts, length), dtype=np.int64)
    places = _creation.arange(ends[-1] if length else 0, device=array.device)
    return _indexing.take(array, _sorting.searchsorted(ends, places, "right"), axis)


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
