"""Launches a kernel through the C library on an array of CuPy's or PyTorch's, between their own."""

import ctypes
import importlib
import sys


class Argument(ctypes.Structure):
    _fields_ = (("first", ctypes.c_uint64), ("second", ctypes.c_uint64))


class LaunchOptions(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("grid", ctypes.c_uint32 * 3),
        ("block", ctypes.c_uint32 * 3),
    )


library = ctypes.CDLL(sys.argv[1])
library.ww_argument_pointer.restype = Argument
framework = importlib.import_module(sys.argv[2])
values = framework.arange(4, **({"device": "cuda"} if sys.argv[2] == "torch" else {}))

device, kernel = ctypes.c_void_p(), ctypes.c_void_p()
source = b"__global__ void twice(long *x) { x[threadIdx.x] *= 2; }"
assert library.ww_device_open(b"cuda", ctypes.byref(device)) == 0
assert library.ww_kernel_compile(device, source, None, None, ctypes.byref(kernel)) == 0
address = ctypes.c_void_p(values.__cuda_array_interface__["data"][0])
options = LaunchOptions(ctypes.sizeof(LaunchOptions), (1, 1, 1), (4, 1, 1))
argument = library.ww_argument_pointer(address)
count = ctypes.c_size_t(1)
assert library.ww_kernel_launch(kernel, ctypes.byref(options), ctypes.byref(argument), count) == 0
library.ww_kernel_free(kernel)
library.ww_device_close(device)
print((values + 1).tolist())
