"""Evenly spaced values with NumPy's roundings, and grids of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _creation, _joining, _operations, _views
from ._creation import DeviceLike
from ._errors import ArgumentError
from ._types import ShapeLike, number_of, shape_of


def arange(
    start: Any = 0,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> _array.Array:
    values = _creation.arange(start, stop, step, dtype, device=device)
    first, stride = 0 if stop is None else number_of(start, "start"), number_of(step, "step")
    if values.dtype.kind != "f" or values.size < 2 or (first, stride) == (0, 1):
        return values
    # NumPy steps by the difference of the first two, as they are rounded.
    ends = np.array([first, first + stride], values.dtype)
    ends = ends.astype(np.result_type(values.dtype, np.float32))
    steps = _creation.arange(values.size, device=device).astype(ends.dtype)
    stepped = _operations.choose(steps == 1, ends[1], ends[0] + steps * (ends[1] - ends[0]))
    return _operations.convert(stepped, values.dtype)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Any:
    (count,) = shape_of(num)
    computed = np.result_type(start, stop, 1.0)
    first, last = computed.type(float(start)), computed.type(float(stop))
    intervals = count - 1 if endpoint else count
    step = (last - first) / intervals if intervals > 0 else np.nan
    wanted = np.dtype(computed if dtype is None else dtype)
    if computed == np.float64:
        stored = wanted if wanted.kind == "f" else computed
        points = count if endpoint else count + 1
        values = _creation.linspace(first, last, points, stored, device=device)
        values = values if endpoint else values[:count].copy()
    else:
        steps = _creation.arange(count, device=device)
        values = steps.astype(computed) * (step if intervals > 0 else 0) + first
        values = _operations.choose(steps == intervals, last, values) if intervals > 0 else values
    values = _operations.convert(
        _operations.floor(values) if wanted.kind in "iu" else values, wanted
    )
    return (values, step) if retstep else values


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> _array.Array:
    values = _operations.power(base, linspace(start, stop, num, endpoint, device=device))
    return values if dtype is None else _operations.convert(values, dtype)


def meshgrid(*xi: Any, indexing: str = "xy", sparse: bool = False) -> tuple[_array.Array, ...]:
    if indexing not in ("xy", "ij"):
        raise ArgumentError("`indexing` is 'xy' or 'ij'")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    lines = tuple(
        _views.lay_along(line, axis, len(xi))
        for line, axis in zip(_creation.as_arrays(*xi), axes, strict=True)
    )
    return tuple(grid.copy() for grid in (lines if sparse else _views.broadcast_arrays(*lines)))


def indices(dimensions: ShapeLike, dtype: DTypeLike = int, sparse: bool = False) -> Any:
    lines = [arange(length, dtype=dtype) for length in shape_of(dimensions)]
    grids = meshgrid(*lines, indexing="ij", sparse=sparse)
    return grids if sparse else _joining.stack(grids)


def fromfunction(
    function: Callable[..., Any], shape: ShapeLike, *, dtype: DTypeLike = float, **options: Any
) -> Any:
    return function(*indices(shape, dtype), **options)


class _Grid:
    """Indexed by slices. Their lines are short, and NumPy computes them."""

    def __init__(self, is_sparse: bool) -> None:
        self._is_sparse = is_sparse

    def __getitem__(self, key: Any) -> Any:
        lines = np.ogrid[key]
        if isinstance(key, slice):
            return _creation.asarray(lines)
        grids = meshgrid(*lines, indexing="ij", sparse=self._is_sparse)
        return grids if self._is_sparse else _joining.stack(grids)


mgrid, ogrid = _Grid(is_sparse=False), _Grid(is_sparse=True)
