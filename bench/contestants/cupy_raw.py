"""CuPy: RawKernel."""

# count: all
import cupy

# count: none
from runner import Calls, Floats

wait_for_device = cupy.cuda.runtime.deviceSynchronize

# count: lyapunov
ORBIT = """
extern "C" __global__ void orbit(int n, int steps, float *rates, float *start, float *exponent)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float r = rates[i], x = start[i], sum = 0;
    for (int step = 0; step < steps; step++) {
        x = r * x * (1 - x);
        sum += logf(fabsf(r - 2 * r * x));
    }
    exponent[i] = sum / steps;
}
"""


def run_lyapunov(calls: Calls, r: Floats, start: Floats, steps: int) -> Floats:
    orbit = cupy.RawKernel(ORBIT, "orbit", options=("--use_fast_math",))
    r, start, exponent = cupy.asarray(r), cupy.asarray(start), cupy.empty(r.size, "float32")
    for _ in calls:
        orbit(((r.size + 255) // 256,), (256,), (cupy.int32(r.size), steps, r, start, exponent))
    return exponent.get()


# count: add
ADD = """
extern "C" __global__ void add(int n, const float *a, const float *b, float *c)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
"""


def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    add = cupy.RawKernel(ADD, "add")
    a, b, c = cupy.asarray(a), cupy.asarray(b), cupy.empty(a.size, "float32")
    for _ in calls:
        add(((a.size + 255) // 256,), (256,), (cupy.int32(a.size), a, b, c))
    return c.get()


# count: sum
WARP_SUM = """
extern "C" __global__ void warp_sum(int n, const float *values, float *total)
{
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 32)
        sum += values[i];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x == 0)
        *total = sum;
}
"""


def run_sum(calls: Calls, values: Floats) -> float:
    warp_sum = cupy.RawKernel(WARP_SUM, "warp_sum")
    on_device, result = cupy.empty(values.size, "float32"), cupy.empty(1, "float32")
    for _ in calls:
        on_device.set(values)
        warp_sum((1,), (32,), (cupy.int32(values.size), on_device, result))
        total = result.get()[0]
    return total
