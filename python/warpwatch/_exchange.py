"""Other libraries' arrays as Arrays in the same memory, and those libraries' streams."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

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


def _torch_gpu(index: int) -> AbstractContextManager[object] | None:
    cuda = sys.modules["torch.cuda"]
    return None if cuda.current_device() == index else cuda.device(index)


def _cupy_gpu(index: int) -> AbstractContextManager[object] | None:
    cuda = sys.modules["cupy.cuda"]
    return None if cuda.get_device_id() == index else cuda.Device(index)


class _Library(NamedTuple):
    streams: Streams | None
    is_read_only: bool = False
    # From a GPU's index, what makes it the library's current one for a while; None if it is.
    switch_to: Callable[[int], AbstractContextManager[object] | None] = lambda _: None


@functools.lru_cache(maxsize=64)
def _library_of(kind: type) -> _Library:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if "cupy" in packages:
        return _Library(_cupy_streams, switch_to=_cupy_gpu)
    if "torch" in packages:
        return _Library(_torch_streams, switch_to=_torch_gpu)
    if packages & {"jax", "jaxlib"}:
        return _Library(None, is_read_only=True)
    return _Library(current_streams)


def _capsule_of(value: Any, stream: int | None) -> object:
    try:
        return value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        return value.__dlpack__(stream=stream)


def _gpu_capsule_of(value: Any, library: _Library, index: int) -> object:
    """The producer makes our stream wait for its own, which it looks for on its current GPU."""
    switch = library.switch_to(index)
    if switch is None:
        return _capsule_of(value, LEGACY_STREAM)
    with switch:
        return _capsule_of(value, LEGACY_STREAM)


def _from_dlpack(value: Any, name: str) -> Array:
    kind: type = type(value)
    library = _library_of(kind)
    try:
        place, index = value.__dlpack_device__()
        is_on_gpu = place in (CUDA, MANAGED)
        capsule = _gpu_capsule_of(value, library, index) if is_on_gpu else _capsule_of(value, None)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"`{name}` cannot be shared: {error}") from error
    return _core.import_capsule(capsule, name, library.streams, library.is_read_only)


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
    element = element_of(dtype, name)
    if strides is None or _is_in_c_order(shape, tuple(strides), dtype.itemsize):
        steps = None
    elif isinstance(element, int) and not any(stride % dtype.itemsize for stride in strides):
        steps = tuple(stride // dtype.itemsize for stride in strides)
    else:
        raise ArgumentError(f"`{name}` is not contiguous in C order\n  pass a copy that is")
    layout = layout_of(element, shape)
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

    return _core.borrow(device, address or 0, layout, value, streams, is_read_only, steps)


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
