"""The race detector against a direct comparison of every pair of accesses, on random programs."""

import itertools
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from support import result_of

BLOCKS, THREADS, STEPS, WORDS = 3, 64, 6, 2
READ, WRITE, ATOMIC = 1, 2, 3

# After each even step the lanes of a warp meet, and after each odd step the whole block.
SOURCE = f"""__global__ void k(const int4 *script, int *memory, int *sink) {{
    __shared__ int own[{WORDS}];
    if (threadIdx.x < {WORDS}) own[threadIdx.x] = 0;
    __syncthreads();
    int thread = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int step = 0; step < {STEPS}; step++) {{
        int4 order = script[thread * {STEPS} + step];
        char *at = (char *)(IS_SHARED ? own : memory) + order.y;
        if (order.x == {READ})
            sum += order.z == 1 ? *at : order.z == 2 ? *(short *)at : *(int *)at;
        if (order.x == {WRITE} && order.z == 1) *at = order.w;
        if (order.x == {WRITE} && order.z == 2) *(short *)at = order.w * 0x101;
        if (order.x == {WRITE} && order.z == 4) *(int *)at = order.w * 0x1010101;
        if (order.x == {ATOMIC}) atomicOr((int *)at, 0);
        if (step % 2 == 0) __syncwarp(); else __syncthreads();
    }}
    sink[thread] = sum; }}"""


class Access(NamedTuple):
    block: int
    thread: int
    step: int
    kind: int
    offset: int
    size: int


def random_program(generator):
    """No thread has two accesses, since one that resets its own ticket is excused."""
    blocks = generator.choice([[0], [1], range(BLOCKS)])
    threads = list(itertools.product(blocks, [0, 1, 5, 31, 32, 40]))
    accesses = []
    for block, thread in generator.sample(threads, generator.randint(2, 5)):
        kind = generator.choice([READ, READ, WRITE, ATOMIC])
        size = 4 if kind == ATOMIC else generator.choice([1, 2, 4])
        offset = generator.randrange(0, 4 * WORDS, size)
        accesses.append(Access(block, thread, generator.randrange(STEPS), kind, offset, size))
    return accesses


def race(first, second, is_shared):
    overlap = (
        first.offset < second.offset + second.size and second.offset < first.offset + first.size
    )
    if not overlap or first.kind == second.kind != WRITE:
        return False
    if first.block != second.block:
        return not is_shared
    if first.thread // 32 == second.thread // 32:
        return first.step == second.step
    return first.step // 2 == second.step // 2


@pytest.mark.parametrize("is_shared", [False, True], ids=["global", "shared"])
def test_a_race_is_found_exactly_where_two_accesses_are_unordered(is_shared):
    Path("kernel.cu").write_text(SOURCE)
    words = ["script=script.npy", f"memory=zeros@{WORDS}", f"sink=zeros@{BLOCKS * THREADS}"]
    words += ["--block", THREADS, "--grid", BLOCKS, f"-DIS_SHARED={int(is_shared)}"]
    generator = random.Random(1)
    outcomes = set()
    for _ in range(40):
        accesses = random_program(generator)
        script = np.zeros((BLOCKS, THREADS, STEPS, 4), np.int32)
        for value, access in enumerate(accesses, 1):
            script[access[:3]] = (*access[3:], value)
        np.save("script.npy", script.reshape(-1, 4))
        has_race = any(race(*pair, is_shared) for pair in itertools.combinations(accesses, 2))
        result = result_of("check", "kernel.cu", *words, status=int(has_race))
        rules = {found["rule"] for found in result["findings"] if found["severity"] != "advice"}
        assert rules == ({"shared-race" if is_shared else "global-race"} if has_race else set())
        outcomes.add(has_race)
    assert outcomes == {False, True}
