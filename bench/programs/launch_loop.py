"""Launches a kernel that spins, from CuPy. Prints the loop's time and the process's memory."""

import json
import resource
import sys
import time

import cupy
import numpy

SOURCE = """extern "C" __global__ void spin(long long nanoseconds) {
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < nanoseconds);
}"""


def main(launches: int, spin_ns: int) -> None:
    kernel = cupy.RawKernel(SOURCE, "spin")
    arguments = (numpy.int64(spin_ns),)
    x = cupy.ones(1024, "float32")
    kernel((1,), (32,), arguments)
    cupy.add(x, x, out=x)
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(launches):
        if spin_ns:
            kernel((1,), (32,), arguments)
        else:
            cupy.add(x, x, out=x)
    cupy.cuda.Device().synchronize()
    seconds = time.perf_counter() - start
    memory_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(json.dumps({"loop_s": seconds, "memory_bytes": memory_bytes}))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
