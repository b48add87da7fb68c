"""The values of calls that the extension does not convert by itself."""

import array
import ctypes
import math

import numpy as np

from . import _core, _exchange
from ._array import Array
from ._errors import ArgumentError
from ._structures import dtype_of_structure
from ._types import BYTES, NAMES, DType, element_of, number_of

_FLOAT64 = NAMES.index("float64")


def convert(
    value: object, name: str, device: _core.Device | None
) -> Array | tuple[int | float | bytes, int, DType | None]:
    """An Array, or else a number or a struct's bytes, its ww_type, and a struct's dtype."""
    if isinstance(value, np.ndarray):
        return _exchange.from_numpy(value, name)
    if isinstance(value, np.generic):
        element = element_of(value.dtype, name)
        if isinstance(element, int):
            return number_of(value, name), element, None
        return value.tobytes(), BYTES, element
    shared = _exchange.from_library(value, name, device)
    if shared is not None:
        return shared
    if isinstance(value, float):
        return value, _FLOAT64, None
    if isinstance(value, bytes):
        return value, BYTES, None
    if isinstance(value, ctypes.Structure):
        return bytes(value), BYTES, dtype_of_structure(type(value))
    if isinstance(value, bytearray | memoryview | array.array | ctypes.Array):
        return _exchange.from_numpy(np.asarray(memoryview(value)), name)
    advice = "numpy.complex64() or complex128()" if isinstance(value, complex) else "numpy.array()"
    is_convertible = isinstance(value, complex | list | tuple | range)
    raise ArgumentError(
        f"`{name}` is of type {type(value).__name__}, not an array, a real number or a struct"
        + (f"\n  give it a dtype with {advice}" if is_convertible else "")
    )


def identity_literal(value: object) -> str:
    """A number as C code."""
    number = number_of(value, "identity")
    if isinstance(number, int):
        if not -(2**63) <= number < 2**64:
            raise ArgumentError("`identity` is an integer that does not fit 64 bits")
        if number == -(2**63):  # C has no literal for it
            return "INT64_MIN"
        return f"{int(number)}{'ull' if number >= 2**63 else ''}"
    if math.isfinite(number):
        return repr(number)
    return repr(number).replace("inf", "INFINITY").replace("nan", "NAN")
