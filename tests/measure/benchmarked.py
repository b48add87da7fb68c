"""Benchmarks three functions in the framework that is named, and prints the results as JSON.

`spin` only queues a kernel, on a stream of its own where the framework has such. `copy` uploads
16 MiB. `both` does the two.
"""

import dataclasses
import json
import sys

import numpy
import warpwatch as ww

SPIN_NS = 2_000_000
DATA = numpy.arange(1 << 22, dtype="float32")
SOURCE = f"""extern "C" __global__ void spin() {{
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < {SPIN_NS});
}}"""


def with_warpwatch():
    ww.set_device("cuda")
    kernel = ww.Kernel(SOURCE)
    return lambda: kernel(grid=1, block=1), lambda: ww.asarray(DATA), SPIN_NS


def with_cupy(stream_count=1):
    import cupy

    kernel = cupy.RawKernel(SOURCE, "spin")
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(stream_count)]

    def spin():
        for stream in streams:
            kernel((1,), (1,), (), stream=stream)

    return spin, lambda: cupy.asarray(DATA), SPIN_NS


def with_two_streams():
    return with_cupy(stream_count=2)


def with_pycuda(is_popped=False):
    import atexit

    import pycuda.compiler
    import pycuda.driver as cuda

    cuda.init()
    context = cuda.Device(0).make_context()
    kernel = pycuda.compiler.SourceModule(SOURCE, no_extern_c=True).get_function("spin")
    stream = cuda.Stream()
    target = cuda.mem_alloc(DATA.nbytes)
    if is_popped:
        context.pop()
    else:
        atexit.register(context.pop)

    def in_context(work):
        def call():
            context.push()
            work()
            context.pop()

        return call if is_popped else work

    spin = in_context(lambda: kernel(grid=(1, 1), block=(1, 1, 1), stream=stream))
    return spin, in_context(lambda: cuda.memcpy_htod(target, DATA)), SPIN_NS


def with_popped_pycuda():
    return with_pycuda(is_popped=True)


def with_taichi():
    import time

    import taichi

    taichi.init(arch=taichi.cuda, enable_fallback=False)
    x = taichi.field(taichi.f32, 1)
    target = taichi.ndarray(taichi.f32, DATA.shape)

    @taichi.kernel
    def spin():
        for i in range(1):
            value = x[i]
            for _ in range(300_000):
                value = taichi.sin(value) + 1
            x[i] = value

    def waited_ns():
        start_ns = time.perf_counter_ns()
        spin()
        taichi.sync()
        return time.perf_counter_ns() - start_ns

    return spin, lambda: target.from_numpy(DATA), min(waited_ns() for _ in range(5))


def with_torch():
    import torch

    stream = torch.cuda.Stream()

    def spin():
        with torch.cuda.stream(stream):
            torch.cuda._sleep(2 * SPIN_NS)

    # Its length is in cycles, so main() asks torch's profiler for the time.
    return spin, lambda: torch.from_numpy(DATA).cuda(), None


def measure(function):
    return dataclasses.asdict(ww.benchmark(function, samples=7))


def main(name):
    spin, copy, spin_ns = globals()[f"with_{name}"]()
    results = {"spin_ns": spin_ns, "spin": measure(spin), "copy": measure(copy)}
    results["both"] = measure(lambda: (copy(), spin()))
    if name == "torch":
        import torch

        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
            results["profiled"] = measure(spin)
        spins = [event for event in profiler.events() if "spin" in event.name]
        results["profiled_kernels"] = len(spins)
        results["spin_ns"] = 1000 * min(event.time_range.elapsed_us() for event in spins)
    print(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1])
