"""Kernels that wait for their whole grid."""

import numpy as np
import pytest

# Each round takes a value from the next block, through memory that only the barrier orders, and
# adds the block's own number, which must survive in its shared memory.
ROTATE = """#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__global__ void rotate(int *cells, int rounds, int leaver) {
    __shared__ int own;
    cg::grid_group grid = cg::this_grid();
    if (blockIdx.x == leaver || !grid.is_valid()) return;
    if (threadIdx.x == 0) own = grid.block_rank();
    int i = grid.thread_rank();
    for (int round = 0; round < rounds; round++) {
        int taken = cells[(i + blockDim.x) % grid.size()];
        grid.sync();
        cells[i] = taken + own;
        cg::sync(grid);
    } }"""


def words(blocks, threads, leaver=-1):
    sizes = ["--grid", blocks, "--block", threads, f"cells=iota@{blocks * threads}"]
    return [*sizes, "rounds=5", f"leaver={leaver}"]


@pytest.mark.parametrize(("blocks", "threads"), [(1, 1), (13, 33)])
def test_blocks_meet_and_keep_their_shared_memory(bench, blocks, threads):
    wanted = np.arange(blocks * threads)
    for _ in range(5):
        wanted = np.roll(wanted, -threads) + np.arange(blocks * threads) // threads
    assert bench.values(ROTATE, "cells", *words(blocks, threads)) == wanted.tolist()


def test_a_grid_that_no_card_holds_at_once_is_refused(bench):
    assert "2000 blocks must all run at once" in bench.error(ROTATE, *words(2000, 1024))


def test_a_block_that_skips_the_barrier_is_a_deadlock(cpu):
    assert "others have ended" in cpu.error(ROTATE, *words(3, 32, leaver=1), status=4)


def test_the_ranks_of_a_grid_need_no_cooperative_launch(bench):
    source = """#include <cooperative_groups.h>
    __global__ void k(int *x) {
        auto i = cooperative_groups::this_grid().thread_rank(); x[i] = i; }"""
    assert bench.values(source, "x", "--grid", 9000, "--block", 1) == list(range(9000))
