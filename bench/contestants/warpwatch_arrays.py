"""warpwatch.numpy: the array expressions of cupy_arrays.py, fused."""

# count: all
# count: none
import warpwatch
import warpwatch.numpy as cp
from runner import Calls, Floats

wait_for_device = warpwatch.synchronize


# count: lyapunov
def run_lyapunov(calls: Calls, r: Floats, start: Floats, steps: int) -> Floats:
    r, start = cp.asarray(r), cp.asarray(start)
    for _ in calls:
        x, total = start, cp.zeros_like(r)
        for _ in range(steps):
            x = r * x * (1 - x)
            total += cp.log(abs(r - 2 * r * x))
        total = (total / float(steps)).evaluate()
    return total.get()


# count: add
def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    a, b = cp.asarray(a), cp.asarray(b)
    for _ in calls:
        c = (a + b).evaluate()
    return c.get()


# count: sum
def run_sum(calls: Calls, values: Floats) -> float:
    for _ in calls:
        total = float(cp.asarray(values).sum())
    return total
