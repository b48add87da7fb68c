"""A call with no grid does all the work, or asks for one."""

import ctypes
import functools
import time

import numpy as np
import pytest
import warpwatch as ww

from support import INDEX, ROOT

SOURCE = (ROOT / "tests" / "kernels" / "sizes.cu").read_text()


@pytest.fixture(scope="module")
def kernel(device):
    return functools.cache(lambda name: ww.Kernel(SOURCE, name, device=device))


@pytest.mark.parametrize("place", [np.array, ww.asarray])
@pytest.mark.parametrize(("name", "side"), [("square", 64), ("by_columns", 512), ("one_block", 17)])
def test_a_grid_that_leaves_work_undone_is_refused(kernel, name, side, place):
    a = place(np.zeros((side, side), "f4"))
    with pytest.raises(ww.ArgumentError, match=f"`a` has {side * side} items.*needs a grid"):
        kernel(name)(a, side)
    assert not np.asarray(a).any()


def test_an_array_that_is_only_read_counts_too(kernel):
    for method in (kernel("total"), kernel("total").check):
        with pytest.raises(ww.ArgumentError, match="needs a grid"):
            method(np.ones((64, 64), "f4"), np.zeros(1, "f4"), 64)


@pytest.mark.parametrize("cols", [30, 300])
def test_a_block_for_each_row_needs_a_grid(kernel, cols):
    with pytest.raises(ww.ArgumentError, match="needs a grid"):
        kernel("block_a_row")(np.zeros((100, cols), "f4"), 100, cols)


def test_each_size_is_judged_by_itself(kernel):
    small = np.zeros((16, 16), "f4")
    kernel("square")(small, 16)
    assert small.all()
    with pytest.raises(ww.ArgumentError, match="needs a grid"):
        kernel("square")(np.zeros((17, 17), "f4"), 17)


@pytest.mark.parametrize("side", [2, 300, 700])
def test_a_thread_for_each_row_and_a_striding_loop_need_none(kernel, side):
    a, sums = np.zeros((side, side), "f4"), np.zeros(side, "f4")
    kernel("striding")(a, side)
    kernel("row_sums")(a, sums, side)
    assert (sums == side).all()


@pytest.mark.parametrize(
    "body",
    [
        "n *= n; if (i < n) a[i] = 1;",
        "int each = n * n / (gridDim.x * blockDim.x);"
        "for (int j = 0; j < each; j++) a[i * each + j] = 1;",
    ],
)
def test_work_that_is_left_in_other_ways_is_seen(device, body):
    kernel = ww.Kernel(f"__global__ void k(float *a, int n) {{ {INDEX} {body} }}")
    with pytest.raises(ww.ArgumentError, match="needs a grid"):
        kernel(np.zeros((100, 100), "f4"), 100)


def test_a_border_and_a_rare_write_need_no_grid(device):
    source = f"""__global__ void k(const float *a, int *peaks, int n) {{
        {INDEX}
        for (int j = 1; i > 0 && i < n - 1 && j < n - 1; j++)
            if (a[i * n + j] > a[i * n + j - n] + a[i * n + j + n] + 5) peaks[i * n + j] = 1;
    }}"""
    a, peaks = np.zeros((300, 300), "f4"), np.zeros((300, 300), "i4")
    a[298, 298] = 9
    ww.Kernel(source)(a, peaks, 300)
    assert np.argwhere(peaks).tolist() == [[298, 298]]


def test_a_table_need_not_be_read_to_its_end(kernel):
    ids, table, out = (
        np.arange(50, dtype="i4")[::-1].copy(),
        np.eye(50, dtype="f4"),
        np.zeros((50, 50), "f4"),
    )
    kernel("look_up")(ids, table, out, 50, 50)
    assert np.array_equal(out, table[ids])


def test_a_size_is_looked_at_once(kernel):
    def seconds(side):
        a, sums = ww.zeros((side, side), "f4"), ww.zeros(side, "f4")
        start = time.perf_counter()
        kernel("row_sums")(a, sums, side)
        return time.perf_counter() - start

    first = min(seconds(side) for side in range(20, 25))
    assert min(seconds(20) for _ in range(20)) < first / 5


def test_bins_do_not_set_the_threads(device):
    source = f"__global__ void k(const int *x, int *bins) {{ {INDEX} atomicAdd(bins + x[i], 1); }}"
    x, bins = np.zeros(2048, "i4"), np.zeros(2048, "i4")
    ww.Kernel(source)(x[:512], bins)
    assert bins[0] == 512


def test_dimensions_are_learned_from_the_running_kernel(kernel):
    a = np.zeros((30, 30), "f4")
    with pytest.raises(ww.ArgumentError, match="needs a grid and a block"):
        kernel("copied_rows")(a, 30, 30)
    kernel("copied_flat")(a, 900)
    assert a.all()


def test_watching_a_kernel_shows_nowhere(device, capfd):
    source = f"""__global__ void k(const int *divisors, int *out, int n) {{
        {INDEX}
        if (i == 0) printf("once\\n");
        for (int j = 0; i < n && j < n; j++) out[i * n + j] = 6 / (divisors[j] + (i > 0));
    }}"""
    out = np.zeros((8, 8), "i4")
    ww.Kernel(source)(np.full(8, 2, "i4"), out, 8)
    assert out.sum() == 3 * 8 + 2 * 56
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr() == ("once\n", "")
