"""warpwatch.numpy.random. A seed gives the same values on every device, but not NumPy's."""

from __future__ import annotations

import math
import operator
import random as _seeds
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _creation, _operations, _reductions, _sorting
from ._errors import ArgumentError
from ._types import ShapeLike, shape_of

__all__ = [
    "Generator",
    "choice",
    "default_rng",
    "exponential",
    "lognormal",
    "normal",
    "permutation",
    "rand",
    "randint",
    "randn",
    "random",
    "seed",
    "shuffle",
    "standard_normal",
    "uniform",
]

Size = ShapeLike | None


def _shape_for(size: Size, *parameters: Any) -> tuple[int, ...]:
    needed = np.broadcast_shapes(*map(np.shape, parameters))
    shape = needed if size is None else shape_of(size)
    if np.broadcast_shapes(needed, shape) != shape:
        raise ArgumentError(f"parameters of the shape {needed} do not suit the size {shape}")
    return shape


def _check_scale(scale: Any) -> None:
    if np.any(np.less(scale, 0)):
        raise ArgumentError("the scale cannot be negative")


class Generator:
    """A stream of random arrays on the default device."""

    def __init__(self, seed: SupportsIndex | None = None) -> None:
        self._source = _seeds.Random()
        self._restart(seed)

    def _restart(self, seed: SupportsIndex | None = None) -> None:
        self._source.seed(_creation.seed_of(seed))

    def _draw(
        self, fill: Callable[..., _array.Array], size: Size, dtype: DTypeLike, **limits: Any
    ) -> _array.Array:
        drawn = fill(_shape_for(size), dtype, seed=self._source.getrandbits(64), **limits)
        return _operations.as_result(drawn)

    def random(self, size: Size = None, dtype: DTypeLike = float) -> _array.Array:
        return self._draw(_creation.uniform, size, dtype)

    def standard_normal(self, size: Size = None, dtype: DTypeLike = float) -> _array.Array:
        return self._draw(_creation.normal, size, dtype)

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> _array.Array:
        shape = _shape_for(size, low, high)
        if np.shape(low) == np.shape(high) == () and low < high:
            return self._draw(_creation.uniform, shape, dtype, low=low, high=high)
        return _operations.convert(self.random(shape, dtype) * np.subtract(high, low) + low, dtype)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> _array.Array:
        _check_scale(scale)
        standard = self.standard_normal(_shape_for(size, loc, scale), dtype)
        return _operations.convert(standard * scale + loc, dtype)

    def lognormal(
        self, mean: Any = 0.0, sigma: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> _array.Array:
        return _operations.exp(self.normal(mean, sigma, size, dtype))

    def exponential(
        self, scale: Any = 1.0, size: Size = None, dtype: DTypeLike = float
    ) -> _array.Array:
        _check_scale(scale)
        standard = -_operations.log1p(-self.random(_shape_for(size, scale), dtype))
        return _operations.convert(standard * scale, dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
        endpoint: bool = False,
    ) -> _array.Array:
        if np.dtype(dtype).kind not in "biu":
            raise ArgumentError(f"random integers cannot be {np.dtype(dtype)}")
        first, last = map(operator.index, (0, low) if high is None else (low, high))
        return self._draw(_creation.uniform, size, dtype, low=first, high=last + endpoint)

    def permutation(self, x: Any) -> _array.Array:
        if np.ndim(x) == 0:
            return _sorting.argsort(self.random(x))
        array = _creation.asarray(x)
        permuted: _array.Array = array[self.permutation(len(array)).to_device(array.device)]
        return permuted

    def shuffle(self, x: _array.Array) -> None:
        if not isinstance(x, _array.Array):
            raise ArgumentError(f"shuffle() changes an Array in place, not a {type(x).__name__}")
        x[...] = self.permutation(x)

    def choice(self, a: Any, size: Size = None, replace: bool = True, p: Any = None) -> Any:
        length = operator.index(a) if np.ndim(a) == 0 else len(a)
        shape = _shape_for(size)
        chances = None if p is None else _creation.asarray(p, float)
        if chances is not None and (
            chances.shape != (length,) or (chances < 0).any() or not abs(chances.sum() - 1) < 1e-4
        ):
            raise ArgumentError(f"`p` must be {length} probabilities that add up to 1")
        if not replace:
            places = self._distinct_places(length, math.prod(shape), chances).reshape(shape)
        elif chances is None:
            places = self.integers(length, size=shape)
        else:
            limits = _reductions.cumsum(chances)
            places = _sorting.searchsorted(limits / limits[-1], self.random(shape), "right")
        return places if np.ndim(a) == 0 else _creation.asarray(a).take(places, axis=0)

    def _distinct_places(
        self, length: int, count: int, chances: _array.Array | None
    ) -> _array.Array:
        """Those that come first, when each waits for a random time at its own rate."""
        available = length if chances is None else int(_reductions.count_nonzero(chances))
        if count > available:
            raise ArgumentError(
                f"{count} elements cannot be drawn from {available} without replacement"
            )
        waits = self.exponential(size=length)
        return _sorting.argsort(waits if chances is None else waits / chances)[:count]


def default_rng(seed: Generator | SupportsIndex | None = None) -> Generator:
    return seed if isinstance(seed, Generator) else Generator(seed)


_shared = Generator()
seed = _shared._restart
choice = _shared.choice
exponential = _shared.exponential
lognormal = _shared.lognormal
normal = _shared.normal
permutation = _shared.permutation
randint = _shared.integers
random = _shared.random
shuffle = _shared.shuffle
standard_normal = _shared.standard_normal
uniform = _shared.uniform


def rand(*size: int, dtype: DTypeLike = float) -> _array.Array:
    return random(size, dtype)


def randn(*size: int, dtype: DTypeLike = float) -> _array.Array:
    return standard_normal(size, dtype)


def __getattr__(name: str) -> Any:
    raise AttributeError(f"warpwatch.numpy.random has no `{name}`")
