"""Small programs that each earn one finding of `profile`, with and without its remedy.

`remedies.py RULE` runs the program as it was first written. `remedies.py RULE compare` prints the
seconds that it takes before and after the remedy.
"""

import json
import sys
import time

STEPS = 200


def sync_in_loop(is_mended):
    import torch

    weights = torch.rand(1024, 1024, device="cuda")
    losses = []
    for _ in range(STEPS):
        for part in weights.chunk(4):
            loss = part.sort().values.sum()
            losses.append(loss if is_mended else loss.item())
    return float(sum(losses))


def fusable_kernels(is_mended):
    import cupy

    def update(position, speed):
        return position + 0.01 * speed - 0.5 * position * position

    step = cupy.fuse(update) if is_mended else update
    position, speed = (cupy.full(1 << 24, 0.5, "float32") for _ in range(2))
    for _ in range(STEPS):
        position = step(position, speed)
    return float(position[0])


def tiny_grid(is_mended):
    import cupy

    source = """extern "C" __global__ void smooth(float *x, int count) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
            x[i] = sqrtf(x[i] + 1);
    }"""
    kernel = cupy.RawKernel(source, "smooth")
    x = cupy.ones(1 << 22, "float32")
    for _ in range(STEPS):
        kernel((1024 if is_mended else 16,), (256,), (x, x.size))
    return float(x[0])


def tensor_cores_unused(is_mended):
    import torch

    torch.set_float32_matmul_precision("high" if is_mended else "highest")
    x = torch.rand(2048, 2048, device="cuda")
    for _ in range(STEPS):
        product = x @ x
    return float(product[0, 0])


def seconds_of(program, is_mended):
    program(is_mended)
    start = time.perf_counter()
    program(is_mended)
    return time.perf_counter() - start


if __name__ == "__main__":
    chosen = globals()[sys.argv[1].replace("-", "_")]
    if sys.argv[2:]:
        print(json.dumps([seconds_of(chosen, False), seconds_of(chosen, True)]))
    else:
        chosen(False)
