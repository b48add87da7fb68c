"""NumPy's dtypes and shapes as C's types and layouts."""

import importlib
import operator
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import ArgumentError, Error, UnsupportedError

DType: TypeAlias = np.dtype[Any]
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
# A ww_type for plain numbers, and the dtype itself for records: structs and complex numbers.
Element: TypeAlias = int | DType
Layout: TypeAlias = tuple[int, DType | None, int, tuple[int, ...]]

# In the order of ww_type.
NAMES = (
    *("void", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float16", "bfloat16", "float32", "float64"),
)
BYTES, UINT8, FLOAT16, BFLOAT16 = map(NAMES.index, ("void", "uint8", "float16", "bfloat16"))
# NumPy has no bfloat16, and a float32 holds every one.
SCALAR_TYPES = tuple(np.dtype(name.replace("bfloat16", "float32")).type for name in NAMES)
_DTYPES = {code: np.dtype(name) for code, name in enumerate(NAMES) if code not in (BYTES, BFLOAT16)}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}


def name_of(element: Element) -> str:
    return NAMES[element] if isinstance(element, int) else str(element)


def size_of(element: Element) -> int:
    return 2 if isinstance(element, int) and element == BFLOAT16 else dtype_of(element).itemsize


def dtype_of(element: Element) -> DType:
    if not isinstance(element, int):
        return element
    if element != BFLOAT16:
        return _DTYPES[element]
    try:
        dtype: DType = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise UnsupportedError(
            "NumPy has no bfloat16\n"
            '  install ml_dtypes, or convert with warpwatch.map("(float)x", x=array)'
        ) from None
    return dtype


def numbers_in(dtype: DType, name: str, offset: int = 0) -> Iterator[tuple[int, int]]:
    """The offset and the ww_type of each number in one element."""
    if dtype.fields is not None:
        for field in dtype.fields.values():
            yield from numbers_in(field[0], name, offset + field[1])
    elif dtype.subdtype is not None:
        for start in range(0, dtype.itemsize, max(dtype.base.itemsize, 1)):
            yield from numbers_in(dtype.base, name, offset + start)
    elif not dtype.isnative:
        raise ArgumentError(
            f"`{name}` is in the other byte order ({dtype.str})\n"
            '  convert it with .astype(dtype.newbyteorder("="))'
        )
    elif dtype in (np.complex64, np.complex128):
        part = _CODES[np.finfo(dtype).dtype]
        yield from ((offset, part), (offset + dtype.itemsize // 2, part))
    elif dtype in _CODES or dtype.name == "bfloat16":
        yield offset, _CODES.get(dtype, BFLOAT16)
    elif dtype.type is not np.void or dtype.itemsize == 0:
        raise ArgumentError(f"`{name}` has the dtype {dtype}, which kernels cannot take")


def element_of(dtype_like: DTypeLike, name: str) -> Element:
    dtype = np.dtype(dtype_like)
    if dtype in _CODES:
        return _CODES[dtype]
    if dtype.subdtype is not None:
        raise ArgumentError(f"`{name}` has the dtype {dtype}: put its lengths in the shape")
    numbers = list(numbers_in(dtype, name))
    return BFLOAT16 if dtype.names is None and numbers == [(0, BFLOAT16)] else dtype


def is_single(value: object) -> bool:
    """Whether it is a scalar of NumPy's, or an array with no dimensions as a reduction gives."""
    return getattr(value, "shape", None) == ()


def integers_of(given: Any) -> tuple[int, ...]:
    """From one integer or several."""
    is_several = isinstance(given, Iterable) and not is_single(given)
    return tuple(map(operator.index, given if is_several else [given]))


def shape_of(shape: ShapeLike) -> tuple[int, ...]:
    try:
        lengths = integers_of(shape)
    except TypeError:
        raise ArgumentError(f"a shape is an integer or a tuple of them, not {shape!r}") from None
    if any(length < 0 for length in lengths):
        raise ArgumentError(f"the shape {lengths} has a negative length")
    return lengths


def layout_of(element: Element, shape: tuple[int, ...]) -> Layout:
    if isinstance(element, int):
        return element, None, size_of(element), shape
    return BYTES, element, element.itemsize, shape


def number_of(value: Any, name: str) -> int | float:
    if is_single(value):
        value = value.item()
    if not isinstance(value, int | float):
        raise ArgumentError(f"`{name}` must be a real number, not {value!r}")
    return value


def to_numpy(value: object, dtype: DTypeLike | None, name: str) -> NDArray[Any]:
    """numpy.asarray() with the package's errors, also where a float would become infinite."""
    try:
        with np.errstate(over="raise"):
            return np.asarray(value, dtype)
    except Error:
        raise
    except (ArithmeticError, TypeError, ValueError) as error:
        wanted = "an array" if dtype is None else f"an array of {np.dtype(dtype)}"
        raise ArgumentError(f"`{name}` cannot become {wanted}: {error}") from None
