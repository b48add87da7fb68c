"""CuPy: array expressions, with no kernel code."""

# count: all
import cupy

# count: none
from runner import Calls, Floats

wait_for_device = cupy.cuda.runtime.deviceSynchronize


# count: lyapunov
def run_lyapunov(calls: Calls, r: Floats, start: Floats, steps: int) -> Floats:
    r, start = cupy.asarray(r), cupy.asarray(start)
    for _ in calls:
        x, total = start, cupy.zeros_like(r)
        for _ in range(steps):
            x = r * x * (1 - x)
            total += cupy.log(abs(r - 2 * r * x))
        total /= float(steps)
    return total.get()


# count: add
def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    a, b = cupy.asarray(a), cupy.asarray(b)
    for _ in calls:
        c = a + b
    return c.get()


# count: sum
def run_sum(calls: Calls, values: Floats) -> float:
    for _ in calls:
        total = float(cupy.asarray(values).sum())
    return total
