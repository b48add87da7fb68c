"""Benchmarks 100 empty launches twice, and prints the two wall times in nanoseconds."""

import warpwatch as ww

kernel = ww.Kernel("__global__ void idle() {}")


def launch() -> None:
    for _ in range(100):
        kernel(grid=1, block=1)


for _ in range(2):
    result = ww.benchmark(launch, samples=200)
    if result.kernel_ns is None:
        raise RuntimeError(result.notes)
    print(result.wall_ns)
