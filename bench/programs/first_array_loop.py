"""Prints the seconds that the Lyapunov array loop takes the first time, with making its arrays."""

import time

import warpwatch
import warpwatch.numpy as cp

warpwatch.get_device()
start = time.perf_counter()
r = cp.linspace(2.5, 4, 2**20, dtype="float32")
x, total = cp.full_like(r, 0.3), cp.zeros_like(r)
for _ in range(1000):
    total += cp.log(cp.abs(r - 2 * r * x))
    x = r * x * (1.0 - x)
total.get()
print(time.perf_counter() - start)
