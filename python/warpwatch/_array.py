"""Arrays in a device's memory."""

from __future__ import annotations

import functools
import importlib
import math
import operator
from collections.abc import Iterator
from typing import Any, NoReturn, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import (
    _core,
    _creation,
    _dispatch,
    _elementwise,
    _exchange,
    _indexing,
    _joining,
    _operations,
    _printing,
    _reductions,
    _sorting,
    _views,
)
from ._errors import ArgumentError, outside_scope
from ._types import DType, ShapeLike, dtype_of, layout_of, name_of, number_of, shape_of, size_of


class Array(_core.Array):
    """Elements on one device, with NumPy's operators. asarray(), zeros() and so on make one."""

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
    def itemsize(self) -> int:
        return size_of(self._element)

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes."""
        return tuple(stride * self.itemsize for stride in self._strides)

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

    def evaluate(self) -> Array:
        """Starts to compute it if it is pending, and does not wait. Only timing needs this."""
        self._store()
        return self

    def item(self) -> Any:
        """The only element, as one of Python's numbers."""
        if self.size != 1:
            raise ArgumentError(f"an array of {self.size} elements is not one number")
        return self.numpy().item()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __round__(self, digits: int | None = None) -> Any:
        """As for the scalar that a reduction gives in NumPy."""
        if self.shape:
            raise ArgumentError("round() takes one number\n  use warpwatch.numpy.round()")
        return round(self[()], digits)

    def __index__(self) -> int:
        if self.shape or name_of(self._element).rstrip("0123456789") not in ("int", "uint"):
            raise ArgumentError("only an array of integers with no dimensions can be an index")
        return int(self)

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else str(self)

    def __contains__(self, value: object) -> bool:
        return bool(_operations.equal(self, value).any())

    def __pow__(self, exponent: Any, /) -> Array:
        # With no test of the exponent, the CPU can vectorise it.
        if type(exponent) is int and exponent == 2:
            return _operations.square(self)
        return _operations.power(self, exponent)

    def __rpow__(self, base: Any, /) -> Array:
        return _operations.power(base, self)

    def __ipow__(self, exponent: Any, /) -> Array:
        return _operations.deliver(self**exponent, None if self._is_scalar else self, "same_kind")

    def __divmod__(self, divisor: Any, /) -> tuple[Array, Array]:
        return _elementwise.divmod(self, divisor)

    def __rdivmod__(self, dividend: Any, /) -> tuple[Array, Array]:
        return _elementwise.divmod(dividend, self)

    def __matmul__(self, _other: object, /) -> NoReturn:
        raise outside_scope("the operator @")

    __rmatmul__ = dot = __matmul__

    @overload
    def __getitem__(self, key: slice, /) -> Array: ...
    @overload
    def __getitem__(self, key: object, /) -> Any: ...
    def __getitem__(self, key: object, /) -> Any:
        """A view, a copy for masks and index arrays, or one element as a NumPy scalar."""
        return _indexing.get_item(self, key)

    def __setitem__(self, key: object, value: object, /) -> None:
        _indexing.set_item(self, key, value)

    def fill(self, value: Any) -> None:
        """Sets every element to a value, which must fit the dtype."""
        is_number = isinstance(self._element, int) and np.isscalar(value)
        if is_number and self._is_contiguous and not self._is_read_only:
            _core.fill(self, number_of(value, "value"))
        else:
            _indexing.assign(self, value)

    def _with_own_type(self, result: Array) -> Array:
        """The library gives 16-bit floats back as float32."""
        is_same = result._element == self._element or not isinstance(self._element, int)
        return result if is_same else _operations.conversion_to(self._element)(result)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        converted = _operations.convert(self, dtype)
        return self.copy() if copy and converted is self else converted

    def copy(self) -> Array:
        """Contiguous, in C order."""
        if isinstance(self._element, int) and (
            self._is_pending or self._is_scalar or not self._is_contiguous
        ):
            return _operations.conversion_to(self._element)(self)
        copied = _core.allocate(self.device, layout_of(self._element, self.shape))
        _core.copy(copied, self)
        return copied

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        # Where the pickle is loaded, there may be another GPU, or none.
        device = "cpu" if self.device.kind == "cpu" else None
        return functools.partial(_creation.asarray, device=device), (self.numpy(),)

    def reshape(self, shape: ShapeLike, /, *more: SupportsIndex) -> Array:
        """A view where the strides allow one. One length may be -1, for the rest."""
        lengths: Any = (shape, *more) if more else shape
        return _views.reshape(self, lengths)

    def transpose(self, *axes: Any) -> Array:
        return _views.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self) -> Array:
        return _core.set_shape(self.copy(), (self.size,))

    def sort(self, axis: int = -1, **options: Any) -> None:
        _indexing.assign(self, _sorting.sort(self, axis, **options))

    T = property(_views.transpose)
    mT = property(_views.matrix_transpose)
    real = property(_elementwise.real)
    imag = property(_elementwise.imag)
    all = _reductions.all
    any = _reductions.any
    argmax = _reductions.argmax
    argmin = _reductions.argmin
    argsort = _sorting.argsort
    clip = _elementwise.clip
    cumprod = _reductions.cumprod
    cumsum = _reductions.cumsum
    diagonal = _views.diagonal
    max = _reductions.max
    mean = _reductions.mean
    min = _reductions.min
    nonzero = _indexing.nonzero
    prod = _reductions.prod
    ravel = _views.ravel
    repeat = _joining.repeat
    round = _elementwise.round
    searchsorted = _sorting.searchsorted
    squeeze = _views.squeeze
    std = _reductions.std
    sum = _reductions.sum
    swapaxes = _views.swapaxes
    take = _indexing.take
    var = _reductions.var

    def resize(self, length: SupportsIndex) -> None:
        """Changes the length of the first axis in place. New elements are zero."""
        if not self.shape:
            raise ArgumentError("an array with no dimensions cannot be resized")
        self._resize(shape_of(operator.index(length)) + self.shape[1:])

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, made after earlier work has ended."""
        host = np.empty(self.shape, self.dtype)
        (self if self._is_contiguous else self.copy())._read(host)
        return host

    get = numpy

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def to_device(self, device: _core.Device | str, /, *, stream: None = None) -> Array:
        del stream
        return _creation.asarray(self, device=device)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        del api_version
        return importlib.import_module("warpwatch.numpy")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _dispatch.call_ufunc(ufunc, method, inputs, options)

    def __array_function__(
        self, function: Any, _types: object, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        return _dispatch.call_function(function, arguments, options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("an Array reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __str__(self) -> str:
        return _printing.str_of(self)

    def __repr__(self) -> str:
        return _printing.repr_of(self)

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
            "strides": None if self._is_contiguous else self.strides,
            "stream": _exchange.LEGACY_STREAM,
        }
