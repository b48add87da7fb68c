"""PyCUDA: a SourceModule where there is a kernel to write, and else GPU arrays from a pool."""

# count: all
import pycuda.autoinit
from pycuda import compiler, gpuarray, tools

# count: none
from runner import Calls, Floats

wait_for_device = pycuda.autoinit.context.synchronize

# count: lyapunov
ORBIT = """
__global__ void orbit(int n, int steps, const float *rates, const float *start, float *exponent)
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
    module = compiler.SourceModule(ORBIT, options=["--use_fast_math"])
    orbit = module.get_function("orbit").prepare("iiPPP")
    r, start, exponent = gpuarray.to_gpu(r), gpuarray.to_gpu(start), gpuarray.empty(r.size, r.dtype)
    arguments = (r.size, int(steps), r.gpudata, start.gpudata, exponent.gpudata)
    for _ in calls:
        orbit.prepared_call(((r.size + 255) // 256, 1), (256, 1, 1), *arguments)
    return exponent.get()


# count: add
def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    pool = tools.DeviceMemoryPool()
    a, b = gpuarray.to_gpu(a, pool.allocate), gpuarray.to_gpu(b, pool.allocate)
    for _ in calls:
        c = a + b
    return c.get()


# count: sum
def run_sum(calls: Calls, values: Floats) -> float:
    pool = tools.DeviceMemoryPool()
    for _ in calls:
        total = gpuarray.sum(gpuarray.to_gpu(values, pool.allocate)).get()
    return total
