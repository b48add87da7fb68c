"""Taichi: kernels in Python. Fast math is its default."""

import os

# Otherwise Taichi asks its makers' server for a newer version.
os.environ["TI_SKIP_VERSION_CHECK"] = "ON"

# count: all
import taichi as ti

# count: none
from runner import Calls, Floats

wait_for_device = ti.sync
# count: all
ti.init(arch=getattr(ti, os.environ["WARPWATCH_DEVICE"]), enable_fallback=False)


# count: lyapunov
@ti.kernel
def orbit(steps: int, r: ti.types.ndarray(), start: ti.types.ndarray(), out: ti.types.ndarray()):
    for i in r:
        rate, x, total = r[i], start[i], 0.0
        for _ in range(steps):
            x = rate * x * (1 - x)
            total += ti.log(abs(rate - 2 * rate * x))
        out[i] = total / steps


def run_lyapunov(calls: Calls, r: Floats, start: Floats, steps: int) -> Floats:
    rates, starts, exponent = (ti.ndarray(ti.f32, r.size) for _ in range(3))
    rates.from_numpy(r)
    starts.from_numpy(start)
    for _ in calls:
        orbit(steps, rates, starts, exponent)
    return exponent.to_numpy()


# count: add
@ti.kernel
def add(a: ti.types.ndarray(), b: ti.types.ndarray(), c: ti.types.ndarray()):
    for i in a:
        c[i] = a[i] + b[i]


def run_add(calls: Calls, a: Floats, b: Floats) -> Floats:
    left, right, c = (ti.ndarray(ti.f32, a.size) for _ in range(3))
    left.from_numpy(a)
    right.from_numpy(b)
    for _ in calls:
        add(left, right, c)
    return c.to_numpy()


# count: sum
@ti.kernel
def add_up(values: ti.types.ndarray()) -> ti.f32:
    total = 0.0
    for i in values:
        total += values[i]
    return total


def run_sum(calls: Calls, values: Floats) -> float:
    for _ in calls:
        total = add_up(values)
    return total
