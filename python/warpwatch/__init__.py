"""Run, check and time CUDA kernels, on a GPU or on the CPU."""

from ._core import Device, get_device, set_device

__all__ = ["Device", "get_device", "set_device"]
