"""In the framework that is named: one upload of 400,000 bytes, seven launches, one download."""

import sys

import numpy

DATA = numpy.arange(100_000, dtype="float32")
SOURCE = """extern "C" __global__ void twice(float *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}"""


def with_cupy():
    import cupy

    x = cupy.asarray(DATA)
    kernel = cupy.RawKernel(SOURCE, "twice")
    for _ in range(7):
        kernel((1000,), (100,), (x,))
    return x.get()


def with_pycuda():
    import pycuda.autoinit
    import pycuda.compiler
    import pycuda.gpuarray

    x = pycuda.gpuarray.to_gpu(DATA)
    kernel = pycuda.compiler.SourceModule(SOURCE, no_extern_c=True).get_function("twice")
    for _ in range(7):
        kernel(x, grid=(1000, 1), block=(100, 1, 1))
    return x.get()


def with_taichi():
    import taichi

    taichi.init(arch=taichi.cuda, enable_fallback=False)

    @taichi.kernel
    def twice(x: taichi.types.ndarray()):
        for i in range(100_000):
            x[i] *= 2

    x = taichi.ndarray(taichi.f32, DATA.shape)
    x.from_numpy(DATA)
    for _ in range(7):
        twice(x)
    return x.to_numpy()


def with_torch():
    import torch

    x = torch.from_numpy(DATA).cuda()
    with torch.cuda.nvtx.range("doubling"):
        for _ in range(7):
            x *= 2
    return x.cpu().numpy()


def with_jax():
    import jax

    x = jax.device_put(DATA)
    twice = jax.jit(lambda values: values * 2)
    for _ in range(7):
        x = twice(x)
    return numpy.asarray(x)


def with_torch_profiler():
    import torch

    torch.zeros(1, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        return with_torch()


numpy.testing.assert_array_equal(globals()[f"with_{sys.argv[1]}"](), DATA * 128)
