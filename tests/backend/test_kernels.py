"""What kernels can do on each back end, and what the CPU refuses."""

import math

import numpy as np
import pytest

from support import INDEX


def test_a_tiled_transpose_meets_at_its_barrier(bench):
    source = """__global__ void transpose(const int *in, int *out, int rows, int columns) {
        __shared__ int tile[8][9];
        int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
        if (x < columns && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * columns + x];
        __syncthreads();
        x = blockIdx.y * 8 + threadIdx.x, y = blockIdx.x * 8 + threadIdx.y;
        if (x < rows && y < columns) out[y * rows + x] = tile[threadIdx.x][threadIdx.y]; }"""
    shape = ["--block", "8,8", "--grid", "columns/8,rows/8", "-n", "rows*columns"]
    values = bench.values(source, "out", "in=iota", "rows=19", "columns=33", *shape)
    assert values == np.arange(19 * 33).reshape(19, 33).T.ravel().tolist()


def test_barriers_count_votes_round_after_round(bench):
    source = """__global__ void vote(int *out) {
        int total = 0;
        for (int round = 1; round <= 5; round++) total += __syncthreads_count(threadIdx.x < round);
        total += 100 * __syncthreads_or(threadIdx.x == 9) + 1000 * __syncthreads_and(threadIdx.x);
        out[blockIdx.x * blockDim.x + threadIdx.x] = total; }"""
    assert bench.values(source, "out", "--block", 33, "--grid", 3) == [115] * 99


def test_atomics_lose_no_update(bench):
    source = f"""__device__ unsigned wrapped;
    __global__ void histogram(const int *keys, int *bins, float *total, int *top, int n) {{
        __shared__ int own[16];
        {INDEX}
        if (threadIdx.x < 16) own[threadIdx.x] = 0;
        __syncthreads();
        if (i < n) {{ atomicAdd(&own[keys[i]], 1); atomicAdd(total, 0.5f); atomicMax(top, i);
                     atomicInc(&wrapped, 999); }}
        __syncthreads();
        if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]); }}"""
    words = ["n=50001", "keys=uniform:0:16", "bins=zeros@16", "total=0", "top=0"]
    expected = ["--expect", "total=25000.5", "--expect", "top=50000", "--expect", "wrapped=1"]
    bins = bench.values(source, "bins", *words, *expected, "--save", "keys=keys.npy")
    assert bins == np.bincount(np.load("keys.npy")).tolist()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_logarithm_is_right_to_the_last_places(cpu, dtype):
    limits = np.finfo(dtype)
    edges = [0, -0.0, -1, 1, np.inf, -np.inf, np.nan, limits.max, limits.smallest_subnormal]
    random = np.random.default_rng(1)
    spread = np.exp2(random.uniform(limits.minexp - 20, limits.maxexp - 1, 40000))
    inputs = np.concatenate([edges, spread, random.uniform(0.5, 2, 40000)]).astype(dtype)
    np.save("x.npy", inputs)
    source = f"""template <class T> __global__ void k(T *x, int n)
    {{ {INDEX} if (i < n) x[i] = log(x[i]); }}"""
    c_type = {"float32": "float", "float64": "double"}[dtype]
    cpu.run(source, "-k", f"k<{c_type}>", "x=x.npy", "--save", "x=log.npy")
    with np.errstate(all="ignore"):
        wanted = np.log(inputs.astype(np.longdouble)).astype(dtype)
    np.testing.assert_allclose(np.load("log.npy"), wanted, rtol=1.5 * limits.eps)


MATHS = {
    "abs(-x)": 1.5,
    "std::sqrt(x)": math.sqrt(1.5),
    "pow(x, 2)": 2.25,
    "pow(2, x) + sqrt(4)": 2**1.5 + 2,
    "rsqrtf(x)": 1.5**-0.5,
    "max(x, 2.0)": 2,
    "fminf(NAN, x)": 1.5,
    "min(x, NAN)": 1.5,
    "sinpif(x)": -1,
    "cospi(x / 3.0 + 0.25)": -math.sqrt(0.5),
    "__expf(x)": math.exp(1.5),
    "__float2int_rn(x + 1)": 2,
    "__float2uint_rd(-x)": 0,
    "__float2int_rz(x * 1e20f) - INT_MAX": 0,
    "__popc(__float_as_uint(x))": 8,
    "__clz(0) + __ffs(8) + __brev(1u << 30)": 38,
    "sizeof(exp(x)) + 10 * sizeof(fmax(x, 1.0))": 84,
}


def maths_kernel():
    body = "".join(f"out[{i}] = {expression};\n" for i, expression in enumerate(MATHS))
    return f"__global__ void k(float x, double *out) {{ {body} }}"


def test_maths_has_cudas_overloads(bench):
    source = maths_kernel()
    values = bench.values(
        source, "out", "x=1.5", f"out=zeros@{len(MATHS)}", "--block", 1, "--grid", 1
    )
    assert dict(zip(MATHS, values, strict=True)) == pytest.approx(MATHS, rel=1e-6)


@pytest.mark.parametrize(
    ("register", "expected"),
    [
        ("laneid", lambda lane: lane),
        ("lanemask_eq", lambda lane: 1 << lane),
        ("lanemask_lt", lambda lane: (1 << lane) - 1),
        ("lanemask_le", lambda lane: (2 << lane) - 1),
        ("lanemask_ge", lambda lane: (1 << 32) - (1 << lane)),
        ("lanemask_gt", lambda lane: (1 << 32) - (2 << lane)),
    ],
)
def test_a_lanes_registers_are_read_with_inline_ptx(bench, register, expected):
    source = f"""__global__ void k(unsigned *x) {{
        asm volatile("mov.u32 %0, %%{register};" : "=r"(x[threadIdx.x])); }}"""
    values = bench.values(source, "x", "-n", 40, "--block", 40)
    assert values == [expected(thread % 32) for thread in range(40)]


def test_a_template_argument_may_have_any_name(bench):
    source = "typedef int T; template <class U> __global__ void k(U *x) { x[threadIdx.x] = 3; }"
    assert bench.values(source, "x", "-k", "k<T>", "-n", 2, "--block", 2) == [3, 3]


UNSUPPORTED = {
    "inline PTX": 'asm("mov.u32 %0, %%smid;" : "=r"(x[threadIdx.x]));',
    "`cyl_bessel_i0f`": "x[threadIdx.x] = cyl_bessel_i0f(threadIdx.x % 4);",
    "cuRAND": "curandStateMRG32k3a s; curand_init(1, 0, 0, &s); x[threadIdx.x] = curand(&s);",
    "8 bits or fewer": "x[threadIdx.x] = float(__nv_fp8_e4m3(1.0f * threadIdx.x));",
}


@pytest.mark.parametrize("feature", UNSUPPORTED)
def test_the_cpu_refuses_by_name(cpu, feature):
    message = cpu.error(f"\n__global__ void k(int *x) {{ {UNSUPPORTED[feature]} }}", status=3)
    assert feature in message
    assert "kernel.cu:2" in message


@pytest.mark.parametrize("feature", UNSUPPORTED)
def test_the_gpu_runs_what_the_cpu_refuses_unchecked(gpu, feature):
    source = f"__global__ void k(int *x) {{ {UNSUPPORTED[feature]} }}"
    result = gpu.run(source, "--block", 32, "--grid", 1)
    assert result["check"]["verdict"] == "unchecked"
    assert feature in result["check"]["reason"]
    assert result["time"]["median_ns"] > 0


def test_all_of_these_compile_for_a_gpu(export):
    export(maths_kernel())
    for body in UNSUPPORTED.values():
        export(f"__global__ void k(int *x) {{ {body} }}")


GROUPS = "namespace cg = cooperative_groups; auto block = cg::this_thread_block();"
ALSO_UNSUPPORTED = {
    "clusters": f"{GROUPS} cg::this_cluster().sync();",
    "split barrier": "__shared__ cuda::barrier<cuda::thread_scope_block> b; b.arrive();",
    "libcu++": "cuda::atomic_ref<int>(*x)++;",
    "textures": "*x = tex1Dfetch<int>(x[1], 0);",
    "wmma": "nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sums;",
    "launches from inside": "k<<<1, 1>>>(x);",
    "CUDA runtime": "cudaFree(x);",
}


@pytest.mark.parametrize("feature", ALSO_UNSUPPORTED)
def test_the_cpu_names_other_missing_features(cpu, feature):
    source = f"\n__global__ void k(int *x) {{ {ALSO_UNSUPPORTED[feature]} }}"
    message = cpu.error(source, status=3)
    assert "kernel.cu:2: the CPU cannot run" in message
    assert feature in message


@pytest.mark.parametrize("kind", ["__half", "__nv_bfloat16", "curandState"])
def test_a_mistake_with_a_supported_type_is_no_refusal(cpu, kind):
    message = cpu.error(f"__global__ void k({kind} *x) {{ int *p = *x; }}", status=3)
    assert "does not compile" in message


def test_a_barrier_for_part_of_a_block_stops_the_cpu(cpu):
    source = """__global__ void k(int *x) {
        __shared__ cuda::barrier<cuda::thread_scope_block> b;
        if (threadIdx.x == 0) init(&b, 32);
        __syncthreads();
        if (threadIdx.x < 32) b.arrive_and_wait(); }"""
    assert "part of a block" in cpu.error(source, "-n", 256, status=4)


def test_a_value_shuffled_from_an_absent_lane_stands_out(cpu):
    source = "__global__ void k(float *x) { x[threadIdx.x] = __shfl_down_sync(~0u, 1.0f, 2); }"
    cpu.run(source, "--block", 4, "--grid", 1, "--save", "x=x.npy")
    np.testing.assert_array_equal(np.load("x.npy"), [1, 1, np.nan, np.nan])


def test_a_file_may_define_its_own_complex_type(cpu):
    source = """struct cuComplex { float r, i; __device__ float size() { return r * r + i * i; } };
    __global__ void k(float *x) { *x = cuComplex{3, 4}.size(); }"""
    assert cpu.values(source, "x", "x=zeros@1") == [25]


def test_half_arrays_are_parameters(bench):
    source = """#include <cuda_fp16.h>
    __global__ void k(half2 *x, half scale) { x[threadIdx.x] *= __half2half2(scale); }"""
    values = bench.values(source, "x", "x=1,2,3,1e4", "scale=0.5", "--block", 2, "--grid", 1)
    assert np.ravel(values).tolist() == [0.5, 1, 1.5, 5000]


def test_volatile_halves_can_be_assigned(bench):
    source = "__global__ void k(half *x) { volatile half *v = x; v[0] = x[1]; }"
    assert bench.values(source, "x", "x=1,2", "--block", 1, "--grid", 1) == [2, 2]


def test_a_variable_named_half_does_not_hide_the_type(bench):
    source = """__device__ int middle(int n) { int half = n / 2; return half; }
    __global__ void k(half *x) { x[middle(2)] = __float2half(3); }"""
    assert bench.values(source, "x", "x=1,2", "--block", 1, "--grid", 1) == [1, 3]


def test_a_variable_named_half_is_no_feature(bench):
    source = "__global__ void k(int *x, int n) { int half = n / 2; *x = half; }"
    assert bench.values(source, "x", "x=0", "n=8") == [4]


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("out[n + threadIdx.x % 24] = in[0];", "out[1000] to out[1023]"),
        ("out[n + threadIdx.x % 24] += 1;", "out[1000] to out[1023]"),
        ("out[n] = 0;", "at out[1000],"),
        ("out[-1] = 0;", "at out[-1],"),
    ],
)
def test_guard_zones_catch_stray_writes(bench, body, place):
    # With no short check, which would find it first.
    source = f"""__global__ void k(const float *in, float *out, int n)
    {{ if (blockIdx.x == 32) {body} }}"""
    result = bench.run(source, "n=1000", "--grid", 64, "--no-check", status=1)
    assert [finding["rule"] for finding in result["findings"]] == ["out-of-bounds"]
    assert place in result["findings"][0]["message"]
    assert result["time"]["median_ns"] is None


def test_the_cpu_catches_a_write_past_dynamic_shared_memory(cpu):
    source = """__global__ void k(int *x)
    { extern __shared__ int s[]; if (blockIdx.x == 32) s[threadIdx.x] = *x; }"""
    words = ["--grid", 64, "--shared", 256, "--no-check"]
    assert "dynamic shared" in cpu.error(source, *words, status=4)
