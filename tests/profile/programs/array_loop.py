"""The Lyapunov sweep as a Python loop of array operations."""

import cupy

r = cupy.linspace(2.5, 4, 4096, dtype="float32")
x = cupy.full_like(r, 0.3)
total = cupy.zeros_like(r)
for _ in range(150):
    x = r * x * (1 - x)
    total += cupy.log(abs(r - 2 * r * x))
print(total.get()[0])
