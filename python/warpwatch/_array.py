"""Arrays in a device's memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any, NoReturn, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _exchange
from ._errors import ArgumentError
from ._types import (
    DType,
    ShapeLike,
    dtype_of,
    layout_of,
    name_of,
    number_of,
    shape_of,
    size_of,
    to_numpy,
)

_MOST_SHOWN = 1000
_SHOWN_AT_EACH_END = 3


class Array(_core.Array):
    """Contiguous elements in C order, on one device. Make one with asarray(), zeros() and so on."""

    __module__ = "warpwatch"
    __slots__ = ("__weakref__",)

    @property
    def dtype(self) -> DType:
        return dtype_of(self._element)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * size_of(self._element)

    @property
    def address(self) -> int:
        """Of the first element, as a struct's pointer field needs it. Keep the array alive."""
        # As for any export, the memory may no longer move.
        self._share(0, _exchange.current_streams)
        return self._address if self.size else 0

    def __len__(self) -> int:
        if not self.shape:
            raise ArgumentError("an array with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ArgumentError(f"an array of {self.size} elements is neither true nor false")
        return bool(self.numpy())

    def __eq__(self, other: object) -> NoReturn:
        # Comparing identities instead would give a plausible and wrong False.
        raise ArgumentError("Arrays have no operators\n  use warpwatch.map(), or .numpy()")

    def _select(self, key: object) -> Array:
        """Integers and then at most one slice select contiguous elements."""
        keys = () if key is ... else key if isinstance(key, tuple) else (key,)
        if len(keys) > self.ndim:
            raise IndexError(f"{len(keys)} indices are too many for the shape {self.shape}")
        first, shape = 0, self.shape
        for position, item in enumerate(keys, 1):
            length, shape = shape[0], shape[1:]
            if isinstance(item, slice) and position == len(keys) and item.step in (None, 1):
                rows = range(length)[item]
                return self._view(first + rows.start * math.prod(shape), (len(rows), *shape))
            if not isinstance(item, int | np.integer) or isinstance(item, bool):
                raise ArgumentError(
                    f"the index {key!r} does not select contiguous elements\n"
                    "  use integers and then one slice with no step, or index .numpy()"
                )
            if not -length <= item < length:
                raise IndexError(f"the index {item} is outside an axis of length {length}")
            first += int(item) % length * math.prod(shape)
        return self._view(first, shape)

    @overload
    def __getitem__(self, key: slice) -> Array: ...
    @overload
    def __getitem__(self, key: object) -> Any: ...
    def __getitem__(self, key: object) -> Any:
        """A view of the same memory, or one element as a NumPy scalar."""
        view = self._select(key)
        return view if view.shape else view.numpy()[()]

    def __setitem__(self, key: object, value: object) -> None:
        """Copies a number, or an array of the selection's shape."""
        self._select(key)._assign(value)

    def _assign(self, value: object) -> None:
        if self._is_read_only:
            raise ArgumentError("the array is read-only")
        if isinstance(self._element, int) and np.isscalar(value):
            _core.fill(self, number_of(value, "value"))
            return
        _exchange.refuse_mask(value, "value")
        if not isinstance(value, Array | np.ndarray):
            shared = _exchange.from_library(value, "value", self.device)
            value = _from_sequence(value, self.dtype) if shared is None else shared
        if value.shape not in (self.shape, ()):
            raise ArgumentError(f"the value has the shape {value.shape}, not {self.shape}")
        if isinstance(value, Array) and _kind_of(value) == _kind_of(self):
            _core.copy(self, value)
            return
        if not np.can_cast(value.dtype, self.dtype):
            raise ArgumentError(f"the value is {value.dtype}, which {self.dtype} cannot hold")
        self._write(np.ascontiguousarray(np.broadcast_to(value, self.shape), self.dtype))

    def fill(self, value: complex | np.generic) -> None:
        """Sets every element to a value, which must fit the dtype."""
        self._assign(value)

    def copy(self) -> Array:
        copied = _core.allocate(self.device, layout_of(self._element, self.shape))
        _core.copy(copied, self)
        return copied

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> Array:
        return self.copy()

    def reshape(self, shape: ShapeLike, /, *more: SupportsIndex) -> Array:
        """A view of the same elements. One length may be -1, for the rest."""
        stand_in: Any = np.broadcast_to(np.False_, self.size)
        try:
            template = stand_in.reshape(shape, *more)
        except ValueError as error:
            raise ArgumentError(str(error)) from None
        return self._view(0, template.shape)

    def resize(self, length: SupportsIndex) -> None:
        """Changes the length of the first axis in place. New elements are zero."""
        if not self.shape:
            raise ArgumentError("an array with no dimensions cannot be resized")
        self._resize(shape_of(operator.index(length)) + self.shape[1:])

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, made after earlier work has ended."""
        host = np.empty(self.shape, self.dtype)
        self._read(host)
        return host

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("an Array reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        facts = f"shape={self.shape}, dtype={name_of(self._element)}, device='{self.device}'"
        try:
            return f"Array({self._summary()}, {facts})"
        except NotImplementedError:
            return f"Array({facts})"

    def _summary(self) -> str:
        if self.size <= _MOST_SHOWN:
            return np.array2string(self.numpy(), separator=", ", prefix="Array(")
        flat = self.reshape(-1)
        ends = flat[:_SHOWN_AT_EACH_END], flat[-_SHOWN_AT_EACH_END:]
        return "[{}, ..., {}]".format(*(end._summary()[1:-1] for end in ends))

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exchange.CUDA if self.device.kind == "cuda" else _exchange.CPU, self.device.index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if not isinstance(self._element, int) and self._element.kind != "c":
            raise BufferError("DLPack cannot describe structs")
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if dl_device[0] != _exchange.CPU or copy is False:
                raise BufferError(f"the array is on {self.device}, not on {dl_device}")
            host = _exchange.from_numpy(self.numpy(), "the array")
            return host.__dlpack__(max_version=max_version)
        is_versioned = max_version is not None and max_version[0] >= 1
        shared = self.copy() if copy else self
        if shared._is_read_only and not is_versioned:
            raise BufferError("a read-only array needs DLPack 1.0, which can say so")
        # None and 1 are our own stream, and -1 asks for no order.
        follower = stream if stream is not None and stream > _exchange.LEGACY_STREAM else 0
        shared._share(follower, _exchange.current_streams)
        return _core.export_capsule(shared, is_versioned, bool(copy))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.device.kind != "cuda":
            raise AttributeError("an Array on the CPU has no __cuda_array_interface__")
        dtype = self.dtype
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": dtype.str,
            "descr": dtype.descr,
            "data": (self.address, self._is_read_only),
            "strides": None,
            "stream": _exchange.LEGACY_STREAM,
        }


def _from_sequence(value: object, dtype: DType) -> NDArray[Any]:
    converted = to_numpy(value, dtype, "value")
    if dtype.kind in "biu" and not np.array_equal(converted, np.asarray(value, object)):
        raise ArgumentError(f"the value has numbers that {dtype} cannot hold")
    return converted


def _kind_of(array: Array) -> tuple[object, ...]:
    """What two arrays must share for a copy on their device."""
    return array.device, array.shape, name_of(array._element)
