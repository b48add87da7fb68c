"""The numbers in a ctypes structure, as a dtype."""

import ctypes
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._types import DType

_UNTYPED = ctypes.Union, ctypes.c_char, ctypes.c_wchar
_ADDRESSES = ctypes._Pointer, ctypes.c_char_p, ctypes.c_wchar_p, ctypes._CFuncPtr  # type: ignore[attr-defined]


@functools.lru_cache(maxsize=64)
def dtype_of_structure(structure: type[ctypes.Structure]) -> DType:
    """numpy.dtype() would refuse pointers and bit-fields, and miss the fields of base classes."""
    fields = list(_fields(structure))
    return np.dtype(
        {
            "names": [name for name, _, _ in fields],
            "formats": [dtype for _, dtype, _ in fields],
            "offsets": [offset for _, _, offset in fields],
            "itemsize": ctypes.sizeof(structure),
        }
    )


def _fields(structure: type[ctypes.Structure]) -> Iterator[tuple[str, DType, int]]:
    """Bit-fields count as padding."""
    for owner in reversed(structure.__mro__):
        for name, kind, *bits in vars(owner).get("_fields_", ()):
            label = name if owner is structure else f"{owner.__name__}.{name}"
            if not bits and ctypes.sizeof(kind):
                yield label, _dtype_of(kind), getattr(owner, name).offset


def _dtype_of(kind: Any) -> DType:
    if issubclass(kind, ctypes.Structure):
        return dtype_of_structure(kind)
    if issubclass(kind, ctypes.Array):
        return np.dtype((_dtype_of(kind._type_), kind._length_))
    if issubclass(kind, _UNTYPED):
        return np.dtype(f"V{ctypes.sizeof(kind)}")
    return np.dtype(np.uintp if issubclass(kind, _ADDRESSES) else kind)
