"""Views: the same elements under another shape, offset and strides."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from . import _array, _core, _creation
from ._errors import ArgumentError
from ._types import ShapeLike, integers_of, is_single, shape_of

Axes = SupportsIndex | Iterable[SupportsIndex]


def axis_of(axis: SupportsIndex, dimensions: int) -> int:
    number = operator.index(axis)
    if not -dimensions <= number < dimensions:
        # NumPy 1.24 has its exceptions at the top.
        raise getattr(np, "exceptions", np).AxisError(number, dimensions)
    return number % dimensions


def axes_of(axes: Axes | None, dimensions: int) -> tuple[int, ...]:
    """All of them for None."""
    if axes is None:
        return tuple(range(dimensions))
    numbers = tuple(axis_of(each, dimensions) for each in integers_of(axes))
    if len(set(numbers)) < len(numbers):
        raise ArgumentError(f"an axis is repeated in {axes}")
    return numbers


def _pick_axes(array: _array.Array, axes: Iterable[int]) -> _array.Array:
    pairs = [(array.shape[axis], array._strides[axis]) for axis in axes]
    shape, strides = zip(*pairs, strict=True) if pairs else ((), ())
    return array._view(array._offset, shape, strides)


def expand_ellipsis(keys: tuple[Any, ...], used_axes: int, dimensions: int) -> tuple[Any, ...]:
    """With full slices for all the axes that are not named. An ellipsis stays before its own."""
    places = [place for place, key in enumerate(keys) if key is ...]
    if len(places) > 1:
        raise IndexError("an index can have only one ellipsis")
    if used_axes > dimensions:
        raise IndexError(f"{used_axes} indices are too many for {dimensions} dimensions")
    place = places[0] + 1 if places else len(keys)
    return (*keys[:place], *[slice(None)] * (dimensions - used_axes), *keys[place:])


def basic_view(array: _array.Array, keys: tuple[Any, ...]) -> _array.Array:
    """By integers, slices, None and an ellipsis."""
    used_axes = sum(key is not None and key is not ... for key in keys)
    axes = zip(array.shape, array._strides, strict=True)
    offset, shape, strides = array._offset, [], []
    for key in expand_ellipsis(keys, used_axes, array.ndim):
        if key is ...:
            continue
        length, stride = (1, 0) if key is None else next(axes)
        if key is None or isinstance(key, slice):
            taken = range(length)[key or slice(None)]
            shape.append(len(taken))
            strides.append(stride * taken.step if len(taken) > 1 else 0)
            offset += stride * taken.start
        elif -length <= (index := operator.index(key)) < length:
            offset += stride * (index % length)
        else:
            raise IndexError(f"the index {index} is outside an axis of length {length}")
    return array._view(offset, tuple(shape), tuple(strides))


def _strides_for(array: _array.Array, shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """Those that give the same elements in the same order, if there are any."""
    if array.size == 0:
        return (0,) * len(shape)
    old = [pair for pair in zip(array.shape, array._strides, strict=True) if pair[0] > 1]
    strides = []
    remaining, stride = 1, 1
    for length in reversed(shape):
        while remaining % length:
            outer_length, outer_stride = old.pop()
            if remaining == 1:
                stride = outer_stride
            elif outer_stride != stride * remaining:
                return None
            remaining *= outer_length
        strides.append(stride)
        remaining, stride = remaining // length, stride * length
    return tuple(reversed(strides))


def reshape(a: Any, /, shape: ShapeLike, *, copy: bool | None = None) -> _array.Array:
    """A view where the strides allow one. One length may be -1, for the rest."""
    array = _creation.asarray(a)
    stand_in: Any = np.broadcast_to(np.False_, array.size)
    try:
        lengths = stand_in.reshape(integers_of(shape)).shape
    except ValueError as error:
        raise ArgumentError(str(error)) from None
    strides = None if copy else _strides_for(array, lengths)
    if strides is not None:
        return array._view(array._offset, lengths, strides)
    if copy is False:
        raise ArgumentError(f"these strides cannot give the shape {lengths} without a copy")
    return _core.set_shape(array.copy(), lengths)


def ravel(a: Any) -> _array.Array:
    array = _creation.asarray(a)
    return reshape(array, -1, copy=None if array._is_contiguous else True)


def transpose(a: Any, /, axes: Axes | None = None) -> _array.Array:
    array = _creation.asarray(a)
    order = axes_of(axes, array.ndim)
    if len(order) != array.ndim:
        raise ArgumentError(f"{axes} is not an order of {array.ndim} axes")
    return _pick_axes(array, order[::-1] if axes is None else order)


def swapaxes(a: Any, axis1: SupportsIndex, axis2: SupportsIndex) -> _array.Array:
    array = _creation.asarray(a)
    order = list(range(array.ndim))
    first, second = axis_of(axis1, array.ndim), axis_of(axis2, array.ndim)
    order[first], order[second] = second, first
    return _pick_axes(array, order)


def matrix_transpose(x: Any, /) -> _array.Array:
    return swapaxes(x, -1, -2)


def moveaxis(a: Any, /, source: Axes, destination: Axes) -> _array.Array:
    array = _creation.asarray(a)
    moved, places = axes_of(source, array.ndim), axes_of(destination, array.ndim)
    order = [axis for axis in range(array.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return _pick_axes(array, order)


def squeeze(a: Any, /, axis: Axes | None = None) -> _array.Array:
    array = _creation.asarray(a)
    single = {each for each, length in enumerate(array.shape) if length == 1}
    dropped = single if axis is None else set(axes_of(axis, array.ndim))
    if not dropped <= single:
        raise ArgumentError(f"only axes of length 1 can be squeezed out of {array.shape}")
    return _pick_axes(array, (each for each in range(array.ndim) if each not in dropped))


def expand_dims(a: Any, /, axis: Axes = 0) -> _array.Array:
    array = _creation.asarray(a)
    dimensions = array.ndim + (len(axis) if isinstance(axis, tuple | list) else 1)
    added = axes_of(axis, dimensions)
    keys = (None if each in added else slice(None) for each in range(dimensions))
    return basic_view(array, tuple(keys))


def flip(m: Any, /, axis: Axes | None = None) -> _array.Array:
    array = _creation.asarray(m)
    flipped = axes_of(axis, array.ndim)
    keys = (slice(None, None, -1 if each in flipped else 1) for each in range(array.ndim))
    return basic_view(array, tuple(keys))


def along(array: _array.Array, axis: int, key: object) -> _array.Array:
    """The view by one axis's integer or slice."""
    return basic_view(array, (*[slice(None)] * axis, key))


def broadcast_to(array: Any, /, shape: ShapeLike) -> _array.Array:
    """A read-only view."""
    source, lengths = _creation.asarray(array), shape_of(shape)
    if np.broadcast_shapes(source.shape, lengths) != lengths:
        raise ArgumentError(f"the shape {source.shape} cannot be broadcast to {lengths}")
    pairs = zip(source.shape, source._strides, strict=True)
    strides = (*[0] * (len(lengths) - source.ndim), *(step * (count > 1) for count, step in pairs))
    return source._view(source._offset, lengths, strides, True)


def broadcast_arrays(*arrays: Any) -> tuple[_array.Array, ...]:
    sources = _creation.as_arrays(*arrays)
    shape = np.broadcast_shapes(*(each.shape for each in sources))
    return tuple(each if each.shape == shape else broadcast_to(each, shape) for each in sources)


def diagonal(a: Any, offset: int = 0) -> _array.Array:
    """A read-only view, of a matrix."""
    matrix = _creation.asarray(a)
    if matrix.ndim != 2:
        raise ArgumentError(f"diagonal() takes a matrix, not the shape {matrix.shape}")
    corner = basic_view(matrix, (slice(max(-offset, 0), None), slice(max(offset, 0), None)))
    return corner._view(corner._offset, (min(corner.shape),), (sum(corner._strides),), True)


def unstack(x: Any, /, *, axis: SupportsIndex = 0) -> tuple[_array.Array, ...]:
    array = _creation.asarray(x)
    number = axis_of(axis, array.ndim)
    return tuple(along(array, number, index) for index in range(array.shape[number]))


def split(ary: Any, indices_or_sections: Any, axis: SupportsIndex = 0) -> list[_array.Array]:
    array = _creation.asarray(ary)
    number = axis_of(axis, array.ndim)
    cuts: Iterable[int] = integers_of(indices_or_sections)
    if not isinstance(indices_or_sections, Iterable) or is_single(indices_or_sections):
        parts = np.split(np.broadcast_to(np.False_, array.shape[number]), int(indices_or_sections))
        cuts = itertools.accumulate(map(len, parts[:-1]))
    ends = itertools.pairwise([0, *cuts, None])
    return [along(array, number, slice(start, stop)) for start, stop in ends]


def three_parts(shape: tuple[int, ...], first: int, end: int) -> tuple[int, int, int]:
    """The numbers of elements before, within and after a run of axes."""
    return math.prod(shape[:first]), math.prod(shape[first:end]), math.prod(shape[end:])
