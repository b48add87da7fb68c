"""Counts as a GPU would issue them. Each expected figure follows from the kernel by hand."""

import pytest

from support import INDEX, result_of

GLOBAL = ("load_requests", "load_sectors", "store_requests", "store_sectors")
SHARED = ("shared_loads", "shared_load_wavefronts", "shared_stores", "shared_store_wavefronts")
WARPS = 1024


def counts_of(cpu, source, *words):
    return result_of(*cpu.words(source, words, "explain"))["counts"]


def per_warp(counts, keys):
    return {
        line["line"]: tuple(round(line[key] / WARPS, 2) for key in keys)
        for line in counts["lines"]
        if any(line[key] for key in keys)
    }


def expected_by_line(source):
    marks = (line.partition("// ")[2] for line in source.splitlines())
    return {number: tuple(map(float, mark.split())) for number, mark in enumerate(marks, 1) if mark}


def launch(*arrays):
    return [*(f"{name}=ones@2Mi" for name in arrays), "--block", 256, "--grid", WARPS // 8]


def test_global_requests_and_sectors_of_each_line(cpu):
    source = f"""struct Trio {{ float x, y, z; }};
__global__ void k(const float *a, const float *b, const float *c, float *d, float *out)
{{
    {INDEX} float sum = 0;
    float4 wide = ((const float4 *)a)[i]; // 1 16 0 0
    Trio trio = ((const Trio *)b)[i]; // 3 36 0 0
    sum += c[i + 1]; // 1 5 0 0
    for (int k = 0; k < 50; k++)
        sum += c[32 * i + k] * c[7]; // 51 1601 0 0
    for (int k = 0; k < 32; k++)
        if (k != i % 32) sum += b[k * 32768 + i]; // 32 128 0 0
    for (int k = 0; k < 10; k++)
        d[i] += a[k * 32768 + i]; // 11 44 10 40
    if (i % 64 < 8) out[i] = sum + wide.x * wide.w + trio.x * trio.y * trio.z; // 0 0 0.5 0.5
}}"""
    counts = counts_of(cpu, source, *launch("a", "b", "c", "d", "out"))
    assert per_warp(counts, GLOBAL) == expected_by_line(source)
    assert [counts[key] for key in GLOBAL] == [
        sum(line[key] for line in counts["lines"]) for key in GLOBAL
    ]


def test_restrict_keeps_a_sum_in_a_register(cpu):
    source = f"""__global__ void k(const float *__restrict__ a, float *__restrict__ d)
{{
    {INDEX}
    for (int k = 0; k < 10; k++)
        d[i] += a[k * 32768 + i]; // 11 44 1 4
}}"""
    assert per_warp(counts_of(cpu, source, *launch("a", "d")), GLOBAL) == expected_by_line(source)


def test_a_tile_of_results_loads_its_shared_elements_once(cpu):
    source = f"""__global__ void k(float *out)
{{
    __shared__ __align__(16) float tile[256];
    {INDEX} float sum = 0;
    tile[threadIdx.x] = i; // 0 0 1 1
    __syncthreads();
    for (int step = 0; step < 8; step++)
        for (int item = 0; item < 16; item++)
            sum += item * tile[step * 32 + item % 4]; // 8 16 0 0
    out[i] = sum;
}}"""
    assert per_warp(counts_of(cpu, source, *launch("out")), SHARED) == expected_by_line(source)


def test_shared_wavefronts_of_each_line(cpu):
    source = f"""__global__ void k(float *out)
{{
    __shared__ float words[512];
    __shared__ double wide[256];
    {INDEX} int t = threadIdx.x;
    words[2 * t] = t; // 0 0 1 2
    __syncthreads();
    words[2 * t + 1] = t; // 0 0 1 2
    wide[t] = t; // 0 0 1 2
    __syncthreads();
    float sum = words[t / 32]; // 1 1 0 0
    sum += words[t % 16 * 32]; // 1 16 0 0
    sum += wide[t / 2]; // 1 1 0 0
    for (int k = 0; k < 16; k++)
        sum += words[t / 32 * 16 + k]; // 4 8 0 0
    out[i] = sum;
}}"""
    assert per_warp(counts_of(cpu, source, *launch("out")), SHARED) == expected_by_line(source)


def test_long_uneven_loops_are_sampled_and_scaled_the_same_each_time(cpu):
    source = f"""__global__ void k(const float *x, float *y) {{ {INDEX} float sum = 0;
        for (int k = 0; k < 100 * (i % 32 + 1); k++) sum += x[k * 32 + i % 32];
        y[i] = sum; }}"""
    counts = counts_of(cpu, source, *launch("x", "y"))
    assert counts["blocks_counted"] < counts["blocks"]
    assert counts["load_requests"] == pytest.approx(3200 * WARPS, rel=0.05)
    assert counts["load_sectors"] == pytest.approx(2.5 * 3200 * WARPS, rel=0.05)
    assert counts_of(cpu, source, *launch("x", "y")) == counts


def test_atomics_are_counted_apart(cpu):
    source = f"__global__ void k(float *bins) {{ {INDEX} atomicAdd(&bins[i % 4], 1); }}"
    counts = counts_of(cpu, source, *launch("bins"))
    assert [counts[key] for key in GLOBAL] == [0, 0, 0, 0]
    assert (counts["atomic_requests"], counts["atomics_on_one_address"]) == (WARPS, 8 * WARPS)


@pytest.mark.parametrize(
    ("apart", "width", "remedy"), [(1, 1024, "blocks are too many"), (65536, 256, "__shfl")]
)
def test_atomics_that_meet_outside_the_sample_are_counted(cpu, apart, width, remedy):
    source = f"""__global__ void k(float *sums, int apart, int width) {{ {INDEX}
        atomicAdd(&sums[i / apart % width], 1); }}"""
    words = ["sums=zeros@width", f"apart={apart}", f"width={width}", "--grid", "64Ki"]
    result = result_of(*cpu.words(source, [*words, "--block", 256], "explain"))
    assert result["counts"]["atomics_on_one_address"] == 2**24 / width
    assert result["headroom"]["bound"] == "atomics"
    assert remedy in result["findings"][0]["message"]


def test_a_grid_far_larger_than_its_data_is_sampled_further(cpu):
    source = f"__global__ void k(float *x, int n) {{ {INDEX} if (i < n) x[i] = 1; }}"
    counts = counts_of(cpu, source, "n=64Ki", "--grid", "n/2", "--block", 256)
    assert counts["store_requests"] == pytest.approx(2**16 / 32, rel=0.1)


def test_intrinsics_have_their_line_where_lanes_run_in_lock_step(cpu):
    source = f"""__global__ void k(const float *x, float *sum)
{{
    {INDEX} unsigned lanes = __activemask();
    float value = __ldg(x + i);
    atomicAdd(sum, value + lanes);
}}"""
    counts = counts_of(cpu, source, *launch("x", "sum"))
    assert per_warp(counts, ("load_requests", "atomic_requests")) == {4: (1, 0), 5: (0, 1)}


def test_what_stands_in_for_halves_on_the_cpu_is_not_counted(cpu):
    source = f"""#include <cuda_fp16.h>
    __global__ void k(__half2 *x) {{ {INDEX} x[i] = __hmul2(x[i], x[i]); }}"""
    assert counts_of(cpu, source, *launch("x"))["flops"] == 2 * 32 * WARPS


def test_an_endless_kernel_has_partial_counts_and_no_floor(cpu):
    source = "__global__ void k(volatile int *flag) { while (*flag) {} }"
    result = result_of(*cpu.words(source, ["flag=ones@1", "--grid", 1, "--block", 1], "explain"))
    assert result["counts"]["partial"]
    assert result["counts"]["distinct_bytes"] is result["headroom"]["floor_ns"] is None


def test_rates_rest_on_the_distinct_bytes(bench):
    source = f"""__global__ void k(const float *a, const float *x, float *y, int side) {{ {INDEX}
        float sum = 0;
        for (int k = 0; k < side; k++) sum += a[i * side + k] * x[k];
        y[i] = sum; }}"""
    arrays = ["a=ones@1Mi", "x=ones@1Mi", "y=zeros@1Mi"]
    result = bench.run(source, "side=1024", *arrays, "--block", 256, "--grid", 4)
    assert result["rates"]["bytes"] == 4 * (1024 * 1024 + 2 * 1024)
