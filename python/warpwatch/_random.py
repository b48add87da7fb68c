"""warpwatch.numpy.random. A seed gives the same values on every device, but not NumPy's."""

from __future__ import annotations

import random as _seeds
from typing import Any

from numpy.typing import DTypeLike

from . import _array, _creation
from ._types import ShapeLike

_source = _seeds.Random()


def seed(seed: int | None = None) -> None:
    _source.seed(seed)


def uniform(
    low: Any = 0.0, high: Any = 1.0, size: ShapeLike = (), dtype: DTypeLike = float
) -> _array.Array:
    return _creation.uniform(size, dtype, low=low, high=high, seed=_source.getrandbits(64))


def normal(
    loc: Any = 0.0, scale: Any = 1.0, size: ShapeLike = (), dtype: DTypeLike = float
) -> _array.Array:
    return _creation.normal(size, dtype, mean=loc, deviation=scale, seed=_source.getrandbits(64))


def randint(
    low: int, high: int | None = None, size: ShapeLike = (), dtype: DTypeLike = int
) -> _array.Array:
    return uniform(0, low, size, dtype) if high is None else uniform(low, high, size, dtype)


def random(size: ShapeLike = (), dtype: DTypeLike = float) -> _array.Array:
    return uniform(size=size, dtype=dtype)


def standard_normal(size: ShapeLike = (), dtype: DTypeLike = float) -> _array.Array:
    return normal(size=size, dtype=dtype)


def rand(*size: int, dtype: DTypeLike = float) -> _array.Array:
    return random(size, dtype)


def randn(*size: int, dtype: DTypeLike = float) -> _array.Array:
    return standard_normal(size, dtype)
