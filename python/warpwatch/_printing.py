"""Arrays as text. Of a large one, only the elements that are shown come to the host."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _array
from ._types import name_of


def _edges(array: _array.Array, count: int) -> NDArray[Any]:
    """`count` elements from each end of each axis, with one between them for the gap."""
    has_gap = len(array) > 2 * count
    parts = [array[: count + 1], array[len(array) - count :]] if has_gap else [array]
    if array.ndim == 1:
        return np.concatenate([part.numpy() for part in parts])
    return np.stack([_edges(row, count) for part in parts for row in part])


def _is_large(array: _array.Array) -> bool:
    return array.ndim > 0 and array.size > np.get_printoptions()["threshold"]


def _elements(array: _array.Array, **style: Any) -> str:
    if not _is_large(array):
        return np.array2string(array.numpy(), **style)
    return np.array2string(_edges(array, np.get_printoptions()["edgeitems"]), threshold=0, **style)


def repr_of(array: _array.Array) -> str:
    facts = f"shape={array.shape}, dtype={name_of(array._element)}, device='{array.device}'"
    unpadded = {"int": str} if _is_large(array) else None
    try:
        elements = _elements(array, separator=", ", prefix="Array(", formatter=unpadded)
    except NotImplementedError:
        return f"Array({facts})"
    return f"Array({elements}, {facts})"


def str_of(array: _array.Array) -> str:
    try:
        return _elements(array) if array.ndim else str(array.numpy())
    except NotImplementedError:
        return repr_of(array)
