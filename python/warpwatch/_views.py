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


def basic_view(array: _array.Array, keys: tuple[Any, ...]) -> _array.Array:
    """By Python's integers, slices, None and an ellipsis."""
    view = array._index(keys)
    assert view is not None
    return view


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


def lay_along(line: _array.Array, axis: int, dimensions: int) -> _array.Array:
    """Its elements along one axis, so that they broadcast over the others."""
    return reshape(line, [line.size if each == axis else 1 for each in range(dimensions)])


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


def flipud(m: Any) -> _array.Array:
    return flip(m, 0)


def fliplr(m: Any) -> _array.Array:
    return flip(m, 1)


def with_dimensions(array: _array.Array, least: int) -> _array.Array:
    return array if array.ndim >= least else basic_view(array, (None,) * (least - array.ndim))


def atleast_1d(a: Any, /) -> _array.Array:
    return with_dimensions(_creation.asarray(a), 1)


def atleast_2d(a: Any, /) -> _array.Array:
    return with_dimensions(_creation.asarray(a), 2)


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


def diagonal_of(matrix: _array.Array, offset: int, is_read_only: bool) -> _array.Array:
    if matrix.ndim != 2:
        raise ArgumentError(f"a diagonal is that of a matrix, not of the shape {matrix.shape}")
    corner = basic_view(matrix, (slice(max(-offset, 0), None), slice(max(offset, 0), None)))
    return corner._view(corner._offset, (min(corner.shape),), (sum(corner._strides),), is_read_only)


def diagonal(a: Any, offset: int = 0) -> _array.Array:
    return diagonal_of(_creation.asarray(a), offset, is_read_only=True)


def unstack(x: Any, /, *, axis: SupportsIndex = 0) -> tuple[_array.Array, ...]:
    array = _creation.asarray(x)
    number = axis_of(axis, array.ndim)
    return tuple(along(array, number, index) for index in range(array.shape[number]))


def _split(ary: Any, sections: Any, axis: SupportsIndex, divide: Any) -> list[_array.Array]:
    """NumPy's own function divides the axis, if it is given a number."""
    array = _creation.asarray(ary)
    number = axis_of(axis, array.ndim)
    cuts: Iterable[int] = integers_of(sections)
    if not isinstance(sections, Iterable) or is_single(sections):
        parts = divide(np.broadcast_to(np.False_, array.shape[number]), int(sections))
        cuts = itertools.accumulate(map(len, parts[:-1]))
    ends = itertools.pairwise([0, *cuts, None])
    return [along(array, number, slice(start, stop)) for start, stop in ends]


def split(ary: Any, indices_or_sections: Any, axis: SupportsIndex = 0) -> list[_array.Array]:
    return _split(ary, indices_or_sections, axis, np.split)


def array_split(ary: Any, indices_or_sections: Any, axis: SupportsIndex = 0) -> list[_array.Array]:
    return _split(ary, indices_or_sections, axis, np.array_split)


def three_parts(shape: tuple[int, ...], first: int, end: int) -> tuple[int, int, int]:
    """The numbers of elements before, within and after a run of axes."""
    return math.prod(shape[:first]), math.prod(shape[first:end]), math.prod(shape[end:])
