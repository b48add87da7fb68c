"""Other libraries' arrays as Arrays in the same memory, and those libraries' streams."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import ArgumentError
from ._types import element_of, layout_of

if TYPE_CHECKING:
    from ._array import Array

# From a GPU's index, the handles of streams that are not in order with ours by themselves.
Streams: TypeAlias = Callable[[int], tuple[int, ...]]

# As DLPack and the CUDA array interface number them.
LEGACY_STREAM = 1
CPU, CUDA, MANAGED = 1, 2, 13


def _unless_default(stream: int | None) -> tuple[int, ...]:
    return (stream,) if stream is not None and stream > LEGACY_STREAM else ()


def _cupy_streams(index: int) -> tuple[int, ...]:
    cuda = sys.modules.get("cupy.cuda")
    return _unless_default(cuda.get_current_stream(index).ptr) if cuda else ()


def _torch_streams(index: int) -> tuple[int, ...]:
    cuda = sys.modules.get("torch.cuda")
    is_in_use = cuda is not None and cuda.is_initialized()
    return _unless_default(cuda.current_stream(index).cuda_stream) if cuda and is_in_use else ()


def current_streams(index: int) -> tuple[int, ...]:
    """For exported memory, whose consumer does not say who it is."""
    return _cupy_streams(index) + _torch_streams(index)


@functools.lru_cache(maxsize=64)
def _traits(kind: type) -> tuple[Streams | None, bool]:
    """How to find the current streams of a class's library, and whether it bars writing."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if "cupy" in packages:
        return _cupy_streams, False
    if "torch" in packages:
        return _torch_streams, False
    if packages & {"jax", "jaxlib"}:
        return None, True
    return current_streams, False


def _from_dlpack(value: Any, name: str) -> Array:
    try:
        # The producer makes our stream wait for its own.
        stream = LEGACY_STREAM if value.__dlpack_device__()[0] in (CUDA, MANAGED) else None
        try:
            capsule = value.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            capsule = value.__dlpack__(stream=stream)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"`{name}` cannot be shared: {error}") from error
    kind: type = type(value)
    return _core.import_capsule(capsule, name, *_traits(kind))


def _is_in_c_order(shape: tuple[int, ...], strides: tuple[int, ...], item_bytes: int) -> bool:
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if length != 1 and stride != item_bytes:
            return 0 in shape
        item_bytes *= length
    return True


def _from_interface(value: Any, interface: Any, name: str, device: _core.Device | None) -> Array:
    dtype = np.dtype(interface["typestr"])
    if dtype.kind == "V":
        # The interface's own description turns padding into fields.
        dtype = np.dtype(getattr(value, "dtype", None) or interface.get("descr", dtype))
    shape, strides = tuple(interface["shape"]), interface.get("strides")
    if interface.get("mask") is not None:
        raise ArgumentError(f"`{name}` has a mask, which kernels would ignore")
    if strides is not None and not _is_in_c_order(shape, tuple(strides), dtype.itemsize):
        raise ArgumentError(f"`{name}` is not contiguous in C order\n  pass a copy that is")
    layout = layout_of(element_of(dtype, name), shape)
    # The interface names no device.
    device = _core.get_device(device)
    if hasattr(value, "__dlpack_device__"):
        device = _core.get_device(f"cuda:{value.__dlpack_device__()[1]}")
    elif device.kind != "cuda":
        raise ArgumentError(f"`{name}` is on a GPU, but the work runs on {device}")
    address, is_read_only = interface["data"]

    def streams(_: int) -> tuple[int, ...]:
        # Asked anew each time, because only a stream that the producer names now is sure to exist.
        return _unless_default(value.__cuda_array_interface__.get("stream"))

    return _core.borrow(device, address or 0, layout, value, streams, is_read_only)


def refuse_mask(value: object, name: str) -> None:
    if isinstance(value, np.ma.MaskedArray):
        raise ArgumentError(f"`{name}` has a mask, which kernels would ignore\n  pass .filled()")


def from_numpy(array: NDArray[Any], name: str) -> Array:
    layout = layout_of(element_of(array.dtype, name), array.shape)
    refuse_mask(array, name)
    if array.flags.f_contiguous and not array.flags.c_contiguous:
        raise ArgumentError(
            f"`{name}` is in Fortran order, and kernels would see it transposed\n"
            f"  pass numpy.ascontiguousarray({name}), or {name}.T for the memory as it is"
        )
    if not array.flags.c_contiguous:
        raise ArgumentError(f"`{name}` is not contiguous\n  pass numpy.ascontiguousarray({name})")
    if not array.flags.aligned:
        raise ArgumentError(f"`{name}` is not aligned to its elements\n  pass {name}.copy()")
    return _core.borrow("cpu", array.ctypes.data, layout, array, None, not array.flags.writeable)


def from_library(value: Any, name: str, device: _core.Device | None) -> Array | None:
    """None if the value offers neither protocol. Host memory gives an Array on the CPU."""
    # DLPack cannot describe structs.
    if hasattr(value, "__dlpack__") and not getattr(getattr(value, "dtype", None), "names", None):
        return _from_dlpack(value, name)
    interface = getattr(value, "__cuda_array_interface__", None)
    return None if interface is None else _from_interface(value, interface, name, device)
