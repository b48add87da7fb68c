"""Reading and writing through an index. Masks and index arrays become places in the root."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from . import _array, _core, _creation, _exchange, _joining, _operations, _views
from ._errors import ArgumentError
from ._types import ShapeLike, name_of, shape_of, to_numpy


def _is_basic(key: object) -> bool:
    return key is None or key is ... or type(key) in (int, slice)


def _key_of(key: Any, device: _core.Device) -> Any:
    if _is_basic(key):
        return key
    if isinstance(key, _array.Array) and not key.shape and key.dtype.kind in "iu":
        # It stands for the scalar that NumPy's reductions give, which selects a view.
        return int(key)
    is_host_list = isinstance(key, list | tuple) and not _creation.device_within(key, None)
    is_empty_list = is_host_list and np.size(key) == 0
    has_shape = hasattr(key, "shape") or isinstance(key, list | tuple | range | bool)
    if isinstance(key, np.integer) or (not has_shape and hasattr(key, "__index__")):
        return int(operator.index(key))
    array = has_shape and _creation.asarray(key, int if is_empty_list else None, device=device)
    if array is False or array.dtype.kind not in "biu":
        raise IndexError(
            f"an index is an integer, a slice, a mask or an array of integers: {key!r}"
        )
    return array


def _read_index(array: _array.Array, index: object) -> tuple[tuple[Any, ...], _array.Array | None]:
    """The keys, and their view unless there are masks or arrays of indices among them."""
    keys = index if isinstance(index, tuple) else (index,)
    view = array._index(keys)
    if view is None:
        keys = tuple(_key_of(key, array.device) for key in keys)
        view = array._index(keys)
    return keys, view


def _is_mask(key: object) -> bool:
    return isinstance(key, _array.Array) and key.dtype == bool


def flatnonzero(a: Any) -> _array.Array:
    mask = _operations.convert(_creation.asarray(a), bool)
    return _core.select_where(mask) if mask.size else _creation.empty(0, int, device=mask.device)


def _coordinates_of(places: _array.Array, shape: tuple[int, ...]) -> tuple[_array.Array, ...]:
    coordinates = []
    for length in shape[:0:-1]:
        coordinates.append(places % max(length, 1))
        places = places // max(length, 1)
    return (places, *reversed(coordinates))


def nonzero(a: Any, /) -> tuple[_array.Array, ...]:
    array = _creation.asarray(a)
    if array.ndim == 0:
        raise ArgumentError("nonzero() needs an array with dimensions")
    return _coordinates_of(flatnonzero(array), array.shape)


def argwhere(a: Any) -> _array.Array:
    return _joining.stack(nonzero(a), axis=1)


def unravel_index(indices: Any, shape: ShapeLike) -> tuple[_array.Array, ...]:
    places, lengths = _creation.asarray(indices), shape_of(shape)
    if places.dtype.kind not in "iu" or ((places < 0) | (places >= math.prod(lengths))).any():
        raise ArgumentError(f"an index is not that of an element of the shape {lengths}")
    return _coordinates_of(_operations.convert(places, np.int64), lengths)


def _checked_index(index: _array.Array, length: int) -> _array.Array:
    """From 0 to below the length."""
    if ((index < -length) | (index >= length)).any():
        raise IndexError(f"an index is outside an axis of length {length}")
    wide = _operations.convert(index, np.int64)
    return _operations.choose(wide < 0, wide + length, wide)


def _expand_ellipsis(keys: tuple[Any, ...], used_axes: int, dimensions: int) -> tuple[Any, ...]:
    """With full slices for all the axes that are not named."""
    places = [place for place, key in enumerate(keys) if key is ...]
    if len(places) > 1:
        raise IndexError("an index can have only one ellipsis")
    if used_axes > dimensions:
        raise IndexError(f"{used_axes} indices are too many for {dimensions} dimensions")
    place = places[0] if places else len(keys)
    return (*keys[:place], *[slice(None)] * (dimensions - used_axes), *keys[place + 1 :])


def _split_keys(array: _array.Array, keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """The view by the basic keys, and an array of indices for some of its axes, by their number."""
    counts = [key.ndim if _is_mask(key) else key is not None and key is not ... for key in keys]
    basic: list[Any] = []
    indices: dict[int, _array.Array] = {}
    lengths = iter(array.shape)
    for key in _expand_ellipsis(keys, sum(counts), array.ndim):
        if _is_mask(key):
            if any(given not in (next(lengths), 0) for given in key.shape):
                raise IndexError(f"the mask's shape {key.shape} does not suit {array.shape}")
            for found in nonzero(key if key.ndim else key[None]):
                indices[len(basic)] = found
                basic.append(slice(None) if key.ndim else None)
            continue
        length = 1 if key is None else next(lengths)
        is_index = key is not None and not isinstance(key, slice)
        if is_index:
            indices[len(basic)] = _checked_index(
                _creation.asarray(key, device=array.device), length
            )
        basic.append(slice(None) if is_index else key)
    return _views.basic_view(array, tuple(basic)), indices


def _places_of(array: _array.Array, keys: tuple[Any, ...]) -> _array.Array:
    """As in NumPy, the index arrays' axes stay in place if they are neighbours, or else lead."""
    view, indices = _split_keys(array, keys)
    try:
        np.broadcast_shapes(*(index.shape for index in indices.values()))
    except ValueError as error:
        raise IndexError(str(error)) from None
    places: Any = view._offset
    for axis, index in indices.items():
        places = places + index * view._strides[axis]
    positions = [place for place, key in enumerate(keys) if isinstance(key, _array.Array | int)]
    before = min(indices) if positions[-1] - positions[0] < len(positions) else 0
    others = [axis for axis in range(view.ndim) if axis not in indices]
    index_axes = places.ndim
    places = _core.set_shape(places, (*places.shape, *[1] * (len(others) - before)))
    for number, axis in enumerate(others):
        steps = _creation.arange(view.shape[axis], device=array.device) * view._strides[axis]
        later_axes = len(others) - 1 - number + (index_axes if number < before else 0)
        places = places + _core.set_shape(steps, (steps.size, *[1] * later_axes))
    result: _array.Array = places
    return result


def _covers_all(array: _array.Array, keys: tuple[Any, ...]) -> bool:
    return len(keys) == 1 and _is_mask(keys[0]) and keys[0].shape == array.shape and array.size > 0


def get_item(array: _array.Array, index: object) -> Any:
    keys, view = _read_index(array, index)
    if view is not None:
        return view if view.shape or ... in keys else view.numpy()[()]
    if _covers_all(array, keys):
        return array._with_own_type(_core.select_where(keys[0], array))
    return _operations.element_at(array, _places_of(array, keys))


def _source_of(value: Any, target: _array.Array) -> Any:
    """An Array on the target's device, or else one of NumPy's with the target's dtype."""
    _exchange.refuse_mask(value, "value")
    if isinstance(value, list | tuple) and _creation.device_within(value, target.dtype):
        value = _creation.asarray(value, target.dtype, device=target.device)
    elif not isinstance(value, (_array.Array, np.ndarray, np.generic, int, float)):
        shared = _exchange.from_library(value, "value", target.device)
        value = value if shared is None else shared
    if isinstance(value, _array.Array):
        if isinstance(target._element, int) or (
            value.shape == target.shape and value.dtype == target.dtype
        ):
            return _creation.asarray(value, device=target.device)
        # No device converts or broadcasts structs and complex numbers.
        value = value.numpy()
    if not isinstance(value, np.ndarray | np.generic):
        return to_numpy(value, target.dtype, "value")
    are_real = value.dtype.kind in "biufO" and isinstance(target._element, int)
    if not are_real and not np.can_cast(value.dtype, target.dtype, "same_kind"):
        raise ArgumentError(f"the value is {value.dtype}, which {target.dtype} cannot hold")
    with np.errstate(over="ignore"):
        return np.asarray(value, target.dtype)


def _check_shape(source: Any, shape: tuple[int, ...]) -> Any:
    """Without leading axes that have one element."""
    while source.ndim > len(shape) and source.shape[0] == 1:
        source = source[0, ...]
    lengths = zip(reversed(source.shape), reversed(shape), strict=False)
    if source.ndim > len(shape) or any(given not in (1, wanted) for given, wanted in lengths):
        raise ArgumentError(f"the value has the shape {source.shape}, not {shape}")
    return source


def _root_of(array: _array.Array) -> _array.Array:
    return array if array.base is None else array.base


def _is_same_view(first: _array.Array, second: _array.Array) -> bool:
    def describe(array: _array.Array) -> tuple[object, ...]:
        return id(_root_of(array)), array._offset, array.shape, array._strides

    return describe(first) == describe(second)


def _assign_number(target: _array.Array, number: float) -> None:
    if target._is_contiguous:
        _core.fill(target, number)
    else:
        _operations.conversion_to(target._element)._apply(((number, target._element),), target)


def assign(target: _array.Array, value: object) -> None:
    if target._is_read_only:
        raise ArgumentError("the array is read-only")
    if isinstance(value, int | float) and name_of(target._element) == "bfloat16":
        # NumPy may have no such dtype to convert it to.
        value = _creation.asarray(float(value), device=target.device)
    source = _check_shape(_source_of(value, target), target.shape)
    is_real = isinstance(target._element, int)
    is_on_host = isinstance(source, np.ndarray)
    if is_on_host and is_real and source.size == 1:
        _assign_number(target, source.item())
        return
    if is_on_host and target._is_contiguous and (not is_real or source.size == target.size):
        host = np.ascontiguousarray(np.broadcast_to(source, target.shape))
        # DLPack lets NumPy see into the target.
        overlaps = abs(host.ctypes.data - target._address) < host.nbytes
        target._write(host.copy() if overlaps else host)
        return
    source = _creation.asarray(source, device=target.device)
    if _is_same_view(source, target):
        return
    if is_real:
        _core.assign(target, source)
    else:
        _core.copy(target, source.copy())


def set_item(array: _array.Array, index: object, value: object) -> None:
    if array._is_scalar:
        raise ArgumentError("a scalar cannot be assigned to\n  make an array of it with asarray()")
    if index is ... or (type(index) is slice and index == slice(None) and array.ndim):
        assign(array, value)
        return
    keys, view = _read_index(array, index)
    if view is not None:
        assign(view, value)
        return
    source = _source_of(value, array)
    if _covers_all(array, keys) and source.ndim == 0:
        scalar = (
            source[()]
            if isinstance(source, np.ndarray)
            else _operations.convert(source, array.dtype)
        )
        _core.assign(array, _operations.choose(keys[0], scalar, array))
        return
    places = _places_of(array, keys)
    source = _creation.asarray(_check_shape(source, places.shape), array.dtype, device=array.device)
    has_indices = any(isinstance(key, _array.Array) and not _is_mask(key) for key in keys)
    if places.size:
        values = _views.broadcast_to(source, places.shape).copy()
        _core.scatter(array, places, values, has_indices and source.size > 1)


def combine_at(
    operation: _operations.Operation, reduction: str, array: Any, index: object, value: object
) -> None:
    """As a ufunc's at(). The values for one place are reduced first, in their order."""
    if not isinstance(array, _array.Array):
        raise ArgumentError(f"at() changes an Array, and would copy to the host for {type(array)}")
    keys, view = _read_index(array, index)
    if view is not None:
        assign(view, operation(view, value))
        return
    places = _places_of(array, keys)
    if places.size == 0:
        return
    given = _creation.asarray(value, device=array.device)
    if given.dtype.kind == "f" and array.dtype.kind != "f":
        raise ArgumentError(f"the values are {given.dtype}, which {array.dtype} cannot hold")
    given = _operations.convert(given, np.result_type(given.dtype, array.dtype))
    values = _views.broadcast_to(given, places.shape).copy()
    # A narrow key is sorted in fewer passes.
    places = _operations.convert(places, np.min_scalar_type(_root_of(array).size))
    places, values = _core.sort_by_key("places", "values", places=places, values=values)
    places, totals = _core.reduce_by_key(
        "places", "values", reduction, places=places, values=values
    )
    totals = _operations.convert(totals, given.dtype)
    combined = operation(_operations.element_at(array, places), totals)
    _core.scatter(array, places, _operations.convert(combined, array.dtype), False)


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    is_number = type(src) in (int, float) and isinstance(dst, _array.Array)
    dtype = np.result_type(dst.dtype, src) if is_number else None
    source = _creation.asarray(src, dtype, device=_creation.device_of(dst))
    _operations.deliver_where(source, dst, casting, where)


def fill_diagonal(a: _array.Array, val: Any) -> None:
    assign(_views.diagonal_of(a, 0, is_read_only=False), val)


def take(a: Any, indices: Any, axis: int | None = None) -> Any:
    array = _creation.asarray(a)
    if axis is None:
        array, axis = _views.ravel(array), 0
    key = _key_of(indices, array.device)
    key = _operations.convert(key, int) if _is_mask(key) else key
    taken = get_item(array, (*[slice(None)] * _views.axis_of(axis, array.ndim), key))
    return taken.copy() if _is_basic(key) else taken


def take_along_axis(arr: Any, indices: Any, /, axis: int | None = -1) -> Any:
    array, chosen = _creation.as_arrays(arr, indices)
    if axis is None:
        array, axis = _views.ravel(array), 0
    if chosen.ndim != array.ndim:
        raise ArgumentError("the indices must have as many dimensions as the array")
    keys = [
        _core.set_shape(
            _creation.arange(length, device=array.device), (length, *[1] * (array.ndim - 1 - each))
        )
        for each, length in enumerate(array.shape)
    ]
    keys[_views.axis_of(axis, array.ndim)] = chosen
    return get_item(array, tuple(keys))
