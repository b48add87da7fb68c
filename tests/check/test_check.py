"""`warpwatch check`, and its quick form in `run` and `explain`."""

from pathlib import Path

import pytest

from checked_kernels import BUGS, CORRECT
from support import ADD, EXAMPLES, INDEX, result_of, warpwatch

UNGUARDED = f"__global__ void add(const float *a, float *c) {{\n{INDEX}\nc[i] = a[i]; }}"


def check(source, *words, status=1):
    Path("kernel.cu").write_text(source)
    return result_of("check", "kernel.cu", *words, status=status)


def errors(result):
    return [found for found in result["findings"] if found["severity"] == "error"]


@pytest.mark.parametrize("case", BUGS, ids=lambda case: case.name)
def test_a_planted_bug_is_found_once_on_its_line(case):
    found = errors(result_of("check", *case.words, status=1))
    assert {(each["rule"], each["array"]) for each in found} == {(case.rule, case.array)}
    assert len(found) == 1
    assert case.line in (found[0]["line"], found[0].get("other_line"))
    assert found[0]["file"].endswith("bugs.cu")


@pytest.mark.parametrize("case", CORRECT, ids=lambda case: case.name)
def test_a_correct_kernel_has_no_finding(case):
    result = result_of("check", *case.words)
    assert result["findings"] == []
    assert result["coverage"]["blocks_checked"] == 16


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.cu")), ids=lambda path: path.stem)
def test_the_examples_have_no_bugs(example):
    assert errors(result_of("check", example, "--max-time", "0.3")) == []


def test_repeats_are_grouped_with_their_first_thread_and_the_remedy():
    reading, writing = check(UNGUARDED, "-n", "1000")["findings"]
    for found, array in ((reading, "a"), (writing, "c")):
        assert (found["array"], found["index"], found["count"]) == (array, 1000, 24)
        assert (found["thread"], found["block"], found["line"]) == ([232, 0, 0], [3, 0, 0], 3)
        assert "if (i < n)" in found["message"]


def test_a_wild_index_does_not_lengthen_a_guessed_array():
    source = "__global__ void k(float *x, int n) { x[n * 1000000] = 1; }"
    (found,) = check(source, "-n", "1000")["findings"]
    assert "x[1000000000], but x has 1000 elements" in found["message"]


def test_a_thread_of_a_2d_block_is_named_by_its_coordinates():
    source = "__global__ void k(float *out) { out[threadIdx.y * 9 + threadIdx.x] = 1; }"
    (found,) = check(source, "out=zeros@34", "--block", "8,4", "--grid", "1")["findings"]
    assert "thread (7,3) of block 0 writes out[34]" in found["message"]


def test_a_bug_in_a_header_has_the_headers_line():
    Path("helper.h").write_text("\n\n__device__ float at(const float *x, int i) { return x[i]; }")
    source = '#include "helper.h"\n__global__ void k(float *x) { x[0] = at(x, 4); }'
    (found,) = check(source, "x=ones@4", "--block", "1", "--grid", "1")["findings"]
    assert (found["file"], found["line"]) == ("helper.h", 3)


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        ("*(float *)(size_t)(x[0] > 2) = 1;", "in no array"),
        ("memcpy(x + 2, x, 3 * sizeof *x);", "x[2] and on, 12 bytes"),
        ("__shared__ float s[4]; s[0] = 1; x[0] = s[(int)x[1] * 50000000];", "s[50000000]"),
    ],
)
def test_wild_accesses_are_reported_and_survived(statement, part):
    source = f"__global__ void k(float *x) {{ {statement} }}"
    assert part in errors(check(source, "x=ones@4", "--block", "1", "--grid", "2"))[0]["message"]


SHARED_SUM = """__global__ void k(float *x) {
    __shared__ float sum;
    if (threadIdx.x == 0) sum = 0;
    %s
    __syncthreads();
    x[threadIdx.x] = sum; }"""
SWAP_LOOP = """__syncthreads();
    int *word = (int *)&sum, old = *word, guess;
    do { guess = old; old = atomicCAS(word, guess, guess + 1); } while (old != guess);"""


@pytest.mark.parametrize(
    ("middle", "rules"),
    [
        ("atomicAdd(&sum, 1);", ["shared-race"]),
        ("__syncthreads(); atomicAdd(&sum, 1); x[threadIdx.x] = sum;", ["shared-race"]),
        (SWAP_LOOP, []),
    ],
    ids=["no barrier before", "no barrier after", "compare and swap"],
)
def test_atomics_race_only_with_plain_accesses(middle, rules):
    result = check(SHARED_SUM % middle, "-n", "64", "--block", "64", status=len(rules))
    assert [found["rule"] for found in result["findings"]] == [*rules, "atomic-contention"]


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        ("*(float4 *)x = *(float4 *)(x + 2 * n);", "16 bytes at byte 8 of x"),
        ("__shared__ float3 s[4]; s[4 * n].y = 1;", "s[4], but the shared array s has 4 elements"),
        ("__shared__ float s[8]; ((float2 *)s)[4 * n] = {};", "s has 8 elements"),
        ("x[threadIdx.x - n] = 1;", "wraps below 0"),
    ],
)
def test_casts_and_wrapping_are_told_in_the_arrays_own_terms(statement, part):
    source = f"__global__ void k(float *x, int n) {{ {statement} }}"
    words = ["x=ones@8", "n=1", "--block", "1", "--grid", "1"]
    assert part in check(source, *words)["findings"][0]["message"]


def test_a_functions_static_variable_is_not_its_neighbour():
    source = """__device__ float gain = 2;
    __global__ void k(float *x) { static int seen = 1; x[0] = gain * atomicAdd(&seen, 1); }"""
    assert check(source, "-n", "1", "--block", "1", status=0)["findings"] == []


def test_a_shuffle_from_a_lane_that_returned_is_a_warning():
    source = f"""__global__ void k(float *x, int n) {{ {INDEX} if (i >= n) return;
        x[i] += __shfl_down_sync(~0u, x[i], 1); }}"""
    assert [each["rule"] for each in check(source, "-n", "40", status=0)["findings"]] == [
        "exited-lane"
    ]


def test_more_static_shared_memory_than_cuda_allows_is_refused(bench):
    source = """__global__ void k(float *x) { __shared__ float s[20000];
        s[(int)x[0]] = 1; __syncthreads(); x[1] = s[(int)x[2]]; }"""
    assert "80000 bytes of static shared memory" in bench.error(source, status=3)


def test_a_lock_with_volatile_data_does_not_hang(bench):
    source = """__global__ void k(int *lock, volatile int *count) {
        while (atomicCAS(lock, 0, 1) != 0) {}
        *count = *count + 1;
        __threadfence();
        atomicExch(lock, 0); }"""
    words = ["lock=zeros@1", "count=zeros@1", "--block", "64", "--grid", "1"]
    assert bench.values(source, "count", *words) == [64]


def test_memory_from_malloc_is_not_stray():
    source = """__global__ void k(float *x, int n) {
        float *own = (float *)malloc(n * sizeof *own);
        for (int i = 0; i < n; i++) own[i] = x[i];
        x[0] = own[(int)x[1]];
        free(own); }"""
    assert errors(check(source, "-n", "8", "--block", "1", "--grid", "1", status=0)) == []


def test_an_early_return_is_only_a_warning():
    source = f"""__global__ void k(float *x, int n) {{
        {INDEX} if (i >= n) return; x[i] = 1; __syncthreads(); x[i] += 1; }}"""
    (found,) = check(source, "-n", "1000", status=0)["findings"]
    assert (found["rule"], found["severity"]) == ("barrier-divergence", "warning")


@pytest.mark.parametrize(
    ("index", "sectors"),
    [("i * 32", "32 sectors"), ("i * 2", "8 sectors"), ("i + 1", None), ("0", None)],
)
def test_uncoalesced_accesses_are_advice_on_their_line(index, sectors):
    source = f"__global__ void k(const float *in, float *out) {{ {INDEX}\nout[i] = in[{index}]; }}"
    found = check(source, "in=ones@1Mi", "-n", "1024", status=0)["findings"]
    assert [(each["rule"], each["array"], each["line"]) for each in found] == (
        [("uncoalesced", "in", 2)] if sectors else []
    )
    assert all(sectors in each["message"] for each in found)


def test_a_large_grid_is_sampled_from_both_ends_and_says_so():
    Path("kernel.cu").write_text(UNGUARDED)
    screen = warpwatch("check", "kernel.cu", "-n", "16Mi-1", "--max-time", "0.01", status=1).stdout
    assert "of 65536 blocks" in screen
    assert "c[16777215]" in screen


@pytest.mark.parametrize("loop", ["for (;;) x[1] += 1;", "for (;;) {}"])
def test_an_endless_kernel_times_out(loop):
    Path("kernel.cu").write_text(f"__global__ void k(float *x) {{ {loop} }}")
    words = ["-n", "4", "--timeout", "0.2", "--max-time", "0.1"]
    assert "may loop for ever" in warpwatch("check", "kernel.cu", *words, status=4).stderr


def test_a_failed_assertion_is_quoted():
    Path("kernel.cu").write_text("__global__ void k(float *x) { assert(x[0] > 5); }")
    assert "`x[0] > 5` failed" in warpwatch("check", "kernel.cu", status=4).stderr


def test_a_later_launch_is_checked_on_what_the_earlier_one_wrote():
    source = """__global__ void choose(int *order) { order[threadIdx.x] = threadIdx.x + 1; }
    __global__ void gather(int *order, float *x) { x[order[threadIdx.x]] = 1; }"""
    words = ["-k", "choose", "order=zeros", "-n", "32", "--block", "32"]
    (found,) = check(source, *words, "--then", "gather --block 32")["findings"]
    assert found["message"].startswith("in gather, thread 31 of block 0 writes x[32]")


LAST_WARP = """
__device__ void finish(volatile int *sums, int lane)
{
    for (int stride = 32; stride > 0; stride /= 2)
        if (lane < stride)
            sums[lane] += sums[lane + stride];
}
__global__ void total(int *in, int *out)
{
    __shared__ int sums[64];
    sums[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < 32)
        finish(%s, threadIdx.x);
    if (threadIdx.x == 0)
        *out = %s[0];
}"""
UNROLLED = """__global__ void total(int *in, int *out)
{
    volatile int *v = in + threadIdx.x;
    if (threadIdx.x < 32) {
        v[0] += v[32]; v[0] += v[16]; v[0] += v[8]; v[0] += v[4]; v[0] += v[2]; v[0] += v[1];
    }
    if (threadIdx.x == 0) *out = *v;
}"""
WIDENING = """__global__ void total(int *in, int *out)
{
    __shared__ volatile int tree[32];
    if (threadIdx.x >= 32) return;
    tree[threadIdx.x] = threadIdx.x == 0 ? 2011 : 0;
    for (int width = 1; width < 32; width *= 2)
        if (threadIdx.x >= width && threadIdx.x < 2 * width)
            tree[threadIdx.x] = tree[threadIdx.x - width] + 1;
    if (threadIdx.x == 0) *out = tree[31];
}"""
ONE_BLOCK = ["in=iota@64", "out=zeros@1", "--block", "64", "--grid", "1"]


@pytest.mark.parametrize(
    "source",
    [LAST_WARP % ("sums", "sums"), LAST_WARP % ("in", "in"), UNROLLED, WIDENING],
    ids=range(4),
)
def test_volatile_warp_code_gives_the_gpus_answer(bench, source):
    assert bench.values(source, "out", *ONE_BLOCK) == [2016]


def test_volatile_warp_code_is_a_warning():
    found = check(LAST_WARP % ("sums", "sums"), *ONE_BLOCK, status=0)["findings"]
    assert {(each["rule"], each["severity"]) for each in found} == {("shared-race", "warning")}


def test_a_lock_in_shared_memory_does_not_hang(bench):
    source = """__global__ void k(int *out) {
        __shared__ int turn;
        if (threadIdx.x == 0) turn = 63;
        __syncthreads();
        while (atomicCAS(&turn, threadIdx.x, threadIdx.x) != threadIdx.x) {}
        out[threadIdx.x] = atomicSub(&turn, 1); }"""
    assert bench.values(source, "out", "-n", "64", "--block", "64") == list(range(64))


class TestBeforeTiming:
    def test_a_read_past_the_end_is_reported_instead_of_timed(self, bench):
        source = f"""__global__ void k(float *a, float *c, int n) {{
            {INDEX} if (i < n) c[i] = a[i + 1]; }}"""
        result = bench.run(source, "-n", "1000", status=1)
        assert [(each["rule"], each["array"]) for each in errors(result)] == [
            ("out-of-bounds", "a")
        ]
        assert result["time"]["median_ns"] is None

    def test_a_later_launch_is_checked_too(self, bench):
        source = f"""__global__ void first(float *x, int n) {{ {INDEX} if (i < n) x[i] = 1; }}
        __global__ void second(float *x, float *sum) {{ {INDEX} atomicAdd(sum, x[i]); }}"""
        words = ["-k", "first", "-n", "1000", "--then", "second sum=zeros@1"]
        assert "in second" in errors(bench.run(source, *words, status=1))[0]["message"]

    def test_a_correct_kernel_is_left_alone(self, bench):
        assert errors(bench.run(ADD, "-n", "1000")) == []

    def test_explain_shows_the_access_findings(self, bench):
        source = (
            f"__global__ void k(const float *in, float *out) {{ {INDEX}\nout[i] = in[i * 32]; }}"
        )
        result = result_of(*bench.words(source, ["in=ones@32Ki", "-n", "1024"], "explain"))
        assert ("uncoalesced", 2) in [(each["rule"], each["line"]) for each in result["findings"]]
