"""Races in global memory, fences and locks, local variables, and one finding for one bug."""

import shutil
from pathlib import Path

import pytest

from checked_kernels import read_cases
from support import INDEX, result_of, warpwatch

CASES = [*read_cases("races.cu"), *read_cases("locals.cu")]


def cases(have_bugs):
    chosen = [case for case in CASES if bool(case.rule) == have_bugs]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.name)


def bugs(result):
    return [found for found in result["findings"] if found["severity"] != "advice"]


@cases(have_bugs=True)
def test_a_planted_bug_is_one_finding_on_its_line(case):
    (found,) = bugs(result_of("check", *case.words, status=1))
    assert (found["rule"], found["array"]) == (case.rule, case.array or found["array"])
    assert case.line in (found["line"], found.get("other_line"))


@cases(have_bugs=False)
def test_a_right_kernel_is_not_blamed(case):
    result = result_of("check", *case.words)
    assert bugs(result) == []
    assert result["coverage"]["blocks_checked"] == result["coverage"]["blocks"]


def check(source, *words, status=1):
    Path("kernel.cu").write_text(source)
    return result_of("check", "kernel.cu", *words, status=status)


def rules(result):
    return [found["rule"] for found in bugs(result)]


ANY_INDEX = f"""__global__ void k(int *where, float *sum) {{ {INDEX}
    where[0] = i; %s
    sum[0] += 1; }}"""


def test_a_comment_allows_only_its_own_race_and_is_counted():
    result = check(ANY_INDEX % "// warpwatch: allow global-race", "-n", "64")
    assert [(found["array"], found["line"]) for found in bugs(result)] == [("sum", 3)]
    assert result["allowed_races"] == 1
    assert "1 race is allowed by a comment: where at kernel.cu:2" in result["notes"]
    assert len(bugs(check(ANY_INDEX % "// warpwatch: allow shared-race", "-n", "64"))) == 2


def test_a_comment_in_a_header_allows_its_race():
    Path("helpers").mkdir()
    Path("helpers/mark.h").write_text(
        "__device__ void mark(int *x, int i) { *x = i; } /* warpwatch: allow global-race */"
    )
    source = f'#include "helpers/mark.h"\n__global__ void k(int *x) {{ {INDEX} mark(x, i); }}'
    assert check(source, "-n", "64", status=0)["allowed_races"] == 1


def test_a_race_between_blocks_names_both():
    source = "__global__ void k(int *x) { if (threadIdx.x == 3 && blockIdx.x % 5 == 1) x[2]++; }"
    (found,) = bugs(check(source, "x=zeros@4", "--block", "4", "--grid", "7"))
    assert {found["block"][0], found["other_block"][0]} == {1, 6}
    assert (found["thread"], found["other_thread"], found["index"]) == ([3, 0, 0], [3, 0, 0], 2)


def test_one_launch_does_not_race_with_the_next():
    source = f"""__global__ void fill(float *x, int n) {{ {INDEX} x[i] = i; }}
    __global__ void turn(float *x, float *y, int n) {{ {INDEX} y[i] = x[n - 1 - i]; }}"""
    words = ["-k", "fill", "-n", "1024", "--then", "turn", "--iterations", "2"]
    assert bugs(check(source, *words, status=0)) == []


def test_overruns_at_both_ends_are_two_bugs():
    source = (
        f"__global__ void k(float *x, float *y) {{ {INDEX}\ny[i] = x[i - 1];\ny[i] += x[i + 1]; }}"
    )
    assert [found["line"] for found in bugs(check(source, "-n", "256"))] == [2, 3]


@pytest.mark.skipif(not shutil.which("g++"), reason="clang does not follow the pointer")
def test_a_local_array_is_followed_through_a_pointer():
    source = """__device__ float total(const float *terms, int count) {
        float sum = 0;
        for (int j = 0; j < count; j++) sum += terms[j];
        return sum; }
    __global__ void k(float *x, int count) {
        float terms[3] = {x[0], x[1], x[2]};
        x[3] = total(terms, count); }"""
    words = ["x=ones@4", "--block", "1", "--grid", "1"]
    (found,) = bugs(check(source, *words, "count=4"))
    assert (found["rule"], found["line"]) == ("out-of-bounds", 3)
    assert bugs(check(source, *words, "count=3", status=0)) == []


def test_no_bug_found_says_what_was_not_looked_at():
    Path("kernel.cu").write_text(
        "__global__ void k(long *x) { void *own = malloc(4); x[0] = (long)own; free(own); }"
    )
    screen = warpwatch("check", "kernel.cu", "-n", "1", "--block", "1").stdout
    assert "its results; other inputs and launches; host code; memory from malloc\n" in screen


HALO = f"""__global__ void k(float *x, float *y, int n) {{ {INDEX}
    x[i] *= 2;
    __syncthreads();
    y[i] = i > 0 ? x[i - 1] : 0; }}"""
ROWS = """__global__ void k(float *x, float *y, int n) {
    int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    x[row * n + column] *= 2;
    __syncthreads();
    y[row * n + column] = row > 0 ? x[(row - 1) * n + column] : 0; }"""
SQUARE = ["n=1024", "x=ones@n*n", "y=ones@n*n", "--block", "16,16", "--grid", "64,64"]
UNSET = f"""__global__ void k(const float *x, float *y, int n) {{ {INDEX}
    float sum;
    for (int j = 0; j < 4; j++) sum += x[i] * j;
    y[i] = sum; }}"""


class TestTheShortCheck:
    @pytest.mark.parametrize(
        ("source", "words", "rule"),
        [
            (HALO, ["-n", "1Mi"], "global-race"),
            (ROWS, SQUARE, "global-race"),
            (UNSET, ["-n", "1024"], "uninitialised-local"),
        ],
        ids=["next block", "block below", "unset"],
    )
    def test_it_finds_what_outputs_do_not_show(self, bench, source, words, rule):
        assert rules(bench.run(source, *words, status=1)) == [rule]

    @pytest.mark.parametrize(
        "name", ["last_block_done", "global_lock", "chained_by_volatile_flags"]
    )
    def test_it_passes_blocks_that_work_together(self, cpu, name):
        (case,) = [case for case in CASES if case.name == name]
        assert bugs(result_of("run", *case.words, "--device", "cpu", "--samples", "1")) == []

    def test_it_says_when_the_checker_cannot_run_the_kernel(self, cpu):
        source = """#include <cooperative_groups.h>
        namespace groups = cooperative_groups;
        __global__ void k(float *x) {
            groups::tiled_partition<64>(groups::this_thread_block()).sync();
            x[threadIdx.x] = 1; }"""
        notes = cpu.run(source, "-n", "128", "--block", "128")["notes"]
        assert any("not checked for races" in note and "wide tile" in note for note in notes)


DECLARATIONS = """struct Pair { float sum, scale = 2; __device__ Pair() {} };
struct Zeroed { float value; __device__ Zeroed() : value{0} {} };
struct Limit { int count = 4; };
constexpr __device__ int limit() { Limit usual; return usual.count; }
__device__ auto twice(float x) -> float { float trailing; trailing += x; return trailing; }
__device__ float lane_sum(float4 lanes) { return lanes.x + lanes.w; }
__global__ void k(float *x, int n) {
    static_assert(limit() == 4, "");
    auto thrice = [&] { float in_lambda; in_lambda += x[0]; return in_lambda; };
    decltype(n + 1.0f) deduced;
    [[maybe_unused]] float attributed;
    float cast = static_cast<float>(n), after_cast;
    struct { float value; } unnamed;
    float4 vector;
    vector.x = vector.y = vector.z = 1;
    Pair constructed, partly_used;
    Zeroed zeroed;
    switch (n) { default: float labelled; x[1] = labelled; }
    x[2] = twice(x[0]) + thrice() + deduced + attributed + cast + after_cast + unnamed.value;
    x[3] = lane_sum(vector) + constructed.sum + partly_used.scale + zeroed.value; }"""


@pytest.mark.skipif(not shutil.which("g++"), reason="clang can miss unset members")
def test_an_unset_local_is_found_however_it_is_declared():
    found = bugs(check(DECLARATIONS, "x=ones@4", "n=1", "--block", "1", "--grid", "1"))
    assert {each["rule"] for each in found} == {"uninitialised-local"}
    names = "trailing in_lambda deduced attributed after_cast unnamed vector constructed labelled"
    assert sorted(each["array"] for each in found) == sorted(names.split())
