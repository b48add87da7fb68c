"""A kernel whose source is new each time, so that its first call compiles it."""

import time

import cupy

body = f"y = x; for (int k = 0; k < 100; k++) y = sinf(y) + {time.time_ns()} % 2"
x = cupy.empty(1 << 20, "float32")
wave = cupy.ElementwiseKernel("float32 x", "float32 y", body, "wave")
for _ in range(5):
    wave(x, x)
cupy.cuda.Device().synchronize()
