"""CuPy: ElementwiseKernel, and for the sum its sister ReductionKernel."""

# count: all
import cupy

# count: none
from runner import Calls, Floats

wait_for_device = cupy.cuda.runtime.deviceSynchronize


# count: lyapunov
def run_lyapunov(calls: Calls, r: Floats, start: Floats, steps: int) -> Floats:
    body = """
        float x = start, sum = 0;
        for (int step = 0; step < steps; step++) {
            x = r * x * (1 - x);
            sum += logf(fabsf(r - 2 * r * x));
        }
        exponent = sum / steps;
    """
    inputs = "float32 r, float32 start, int32 steps"
    orbit = cupy.ElementwiseKernel(inputs, "float32 exponent", body, options=("--use_fast_math",))
    r, start = cupy.asarray(r), cupy.asarray(start)
    for _ in calls:
        exponent = orbit(r, start, steps)
    return exponent.get()


# count: add
def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    add = cupy.ElementwiseKernel("T a, T b", "T c", "c = a + b")
    a, b = cupy.asarray(a), cupy.asarray(b)
    for _ in calls:
        c = add(a, b)
    return c.get()


# count: sum
def run_sum(calls: Calls, values: Floats) -> float:
    add_up = cupy.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", "add_up")
    for _ in calls:
        total = float(add_up(cupy.asarray(values)))
    return total
