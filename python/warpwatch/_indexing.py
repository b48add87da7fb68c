"""Reading and writing through an index. Masks and index arrays become places in the root."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from . import _array, _core, _creation, _exchange, _operations, _views
from ._errors import ArgumentError
from ._types import name_of, to_numpy


def _is_basic(key: object) -> bool:
    if key is None or key is ... or isinstance(key, slice):
        return True
    return isinstance(key, int | np.integer) and not isinstance(key, bool)


def _key_of(key: Any, device: _core.Device) -> Any:
    if _is_basic(key):
        return key
    if isinstance(key, _array.Array) and not key.shape and key.dtype.kind in "iu":
        # It stands for the scalar that NumPy's reductions give, which selects a view.
        return int(key)
    is_empty_list = isinstance(key, list | tuple) and np.size(key) == 0
    has_shape = hasattr(key, "shape") or isinstance(key, list | tuple | range | bool)
    if not has_shape and hasattr(key, "__index__"):
        return operator.index(key)
    array = has_shape and _creation.asarray(key, int if is_empty_list else None, device=device)
    if array is False or array.dtype.kind not in "biu":
        raise IndexError(
            f"an index is an integer, a slice, a mask or an array of integers: {key!r}"
        )
    return array


def _keys_of(array: _array.Array, index: object) -> tuple[Any, ...]:
    keys = index if isinstance(index, tuple) else (index,)
    return tuple(_key_of(key, array.device) for key in keys)


def _is_mask(key: object) -> bool:
    return isinstance(key, _array.Array) and key.dtype == bool


def flatnonzero(a: Any) -> _array.Array:
    mask = _operations.convert(_creation.asarray(a), bool)
    return _core.select_where(mask) if mask.size else _creation.empty(0, int, device=mask.device)


def nonzero(a: Any, /) -> tuple[_array.Array, ...]:
    array = _creation.asarray(a)
    if array.ndim == 0:
        raise ArgumentError("nonzero() needs an array with dimensions")
    rest, coordinates = flatnonzero(array), []
    for length in array.shape[:0:-1]:
        coordinates.append(rest % max(length, 1))
        rest = rest // max(length, 1)
    return (rest, *reversed(coordinates))


def _checked_index(index: _array.Array, length: int) -> _array.Array:
    """From 0 to below the length."""
    if ((index < -length) | (index >= length)).any():
        raise IndexError(f"an index is outside an axis of length {length}")
    wide = _operations.convert(index, np.int64)
    return _operations.choose(wide < 0, wide + length, wide)


def _split_keys(array: _array.Array, keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """The view by the basic keys, and an array of indices for some of its axes, by their number."""
    counts = [key.ndim if _is_mask(key) else key is not None and key is not ... for key in keys]
    basic: list[Any] = []
    indices: dict[int, _array.Array] = {}
    lengths = iter(array.shape)
    for key in _views.expand_ellipsis(keys, sum(counts), array.ndim):
        if key is ...:
            continue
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
    positions = [
        place for place, key in enumerate(keys) if isinstance(key, _array.Array | int | np.integer)
    ]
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
    keys = _keys_of(array, index)
    if all(map(_is_basic, keys)):
        view = _views.basic_view(array, keys)
        return view if view.shape or any(key is ... for key in keys) else view.numpy()[()]
    if _covers_all(array, keys):
        return array._with_own_type(_core.select_where(keys[0], array))
    places = _places_of(array, keys)
    if places.size == 0:
        return _creation.empty(places.shape, array.dtype, device=array.device)
    _operations.real_type_of(array.dtype)
    return _core.set_shape(_core.visit_indices(array, places), places.shape)


def _source_of(value: Any, target: _array.Array) -> Any:
    """An Array on the target's device, or else one of NumPy's with the target's dtype."""
    _exchange.refuse_mask(value, "value")
    if not isinstance(value, _array.Array | np.ndarray | np.generic):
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


def _is_same_view(first: _array.Array, second: _array.Array) -> bool:
    def describe(array: _array.Array) -> tuple[object, ...]:
        root = array if array.base is None else array.base
        return id(root), array._offset, array.shape, array._strides

    return describe(first) == describe(second)


def assign(target: _array.Array, value: object) -> None:
    if target._is_read_only:
        raise ArgumentError("the array is read-only")
    if name_of(target._element) == "bfloat16" and isinstance(value, int | float):
        # NumPy may have no such dtype to convert it to.
        value = _creation.asarray(float(value), device=target.device)
    source = _check_shape(_source_of(value, target), target.shape)
    is_real = isinstance(target._element, int)
    if isinstance(source, np.ndarray) and target._is_contiguous:
        if is_real and source.size == 1:
            _core.fill(target, source.item())
            return
        if not is_real or source.size == target.size:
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
    keys = _keys_of(array, index)
    if all(map(_is_basic, keys)):
        is_whole = all(key is ... or key == slice(None) for key in keys) and len(keys) == 1
        assign(array if is_whole and array.ndim else _views.basic_view(array, keys), value)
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
    if places.size:
        _core.visit_indices(array, places, _views.broadcast_to(source, places.shape).copy())


def take(a: Any, indices: Any, /, axis: int | None = None) -> Any:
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
