"""What the array API standard asks for beyond NumPy's older names."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _core, _creation, _joining, _reductions, _views
from ._creation import DeviceLike
from ._errors import ArgumentError
from ._types import DType

_DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64"


def _dtype_if_array(value: Any) -> Any:
    return value.dtype if isinstance(value, _array.Array) else value


def result_type(*arrays_and_dtypes: Any) -> DType:
    return np.result_type(*map(_dtype_if_array, arrays_and_dtypes))


def can_cast(from_: Any, to: DTypeLike, /, casting: Any = "safe") -> bool:
    return np.can_cast(_dtype_if_array(from_), to, casting)


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """NumPy's is looked up here, since NumPy 1 has none."""
    return np.isdtype(np.dtype(dtype), kind)


def finfo(dtype: Any, /) -> Any:
    return np.finfo(_dtype_if_array(dtype))


def iinfo(dtype: Any, /) -> Any:
    return np.iinfo(_dtype_if_array(dtype))


def astype(
    x: Any, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None
) -> _array.Array:
    return _creation.asarray(x, device=device).astype(dtype, copy=copy)


def _cumulate(
    scan: Any, first: int, x: Any, axis: int | None, dtype: DTypeLike | None, has_first: bool
) -> Any:
    if axis is None and _creation.asarray(x).ndim > 1:
        raise ArgumentError("an array of several dimensions needs an `axis`")
    totals = scan(x, axis or 0, dtype)
    if not has_first:
        return totals
    shape = list(totals.shape)
    shape[_views.axis_of(axis or 0, totals.ndim)] = 1
    start = _creation.full(shape, first, totals.dtype, device=totals.device)
    return _joining.concatenate([start, totals], axis or 0)


def cumulative_sum(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Any:
    return _cumulate(_reductions.cumsum, 0, x, axis, dtype, include_initial)


def cumulative_prod(
    x: Any,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Any:
    return _cumulate(_reductions.cumprod, 1, x, axis, dtype, include_initial)


class NamespaceInfo:
    def capabilities(self) -> dict[str, object]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> _core.Device:
        return _core.get_device()

    def devices(self) -> list[_core.Device]:
        return list(dict.fromkeys([_core.get_device(), _core.get_device("cpu")]))

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        del device
        names = {
            "real floating": float,
            "complex floating": complex,
            "integral": int,
            "indexing": int,
        }
        return {kind: np.dtype(name) for kind, name in names.items()}

    def dtypes(self, *, device: DeviceLike = None, kind: Any = None) -> dict[str, DType]:
        del device
        dtypes = map(np.dtype, _DTYPES.split())
        return {each.name: each for each in dtypes if kind is None or np.isdtype(each, kind)}
