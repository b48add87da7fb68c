"""The rules that rest on counts, and the verdict on headroom."""

import re
from pathlib import Path

import pytest

from support import INDEX, result_of, warpwatch

CAUSES = Path(__file__).with_name("causes.cu")


def read_marks():
    """The kernel, rule and words of each marked line. A helper's is the next kernel's."""
    lines = CAUSES.read_text().splitlines()
    for number, line in enumerate(lines, 1):
        if mark := re.search(r"; (?:} )?// ([a-z-]+): (.*)", line):
            around = lines[number:] if line.startswith("__device__") else lines[number - 1 :: -1]
            kernel = re.search(r"__global__ void (\w+)", "\n".join(around))[1]
            yield kernel, (mark[1], number, mark[2])


def explain(cpu, source, *words):
    return result_of(*cpu.words(source, words, "explain"))


def test_each_slow_kernel_has_its_cause_and_the_others_have_none():
    marks = dict(read_marks())
    found = {each["kernel"]: each for each in result_of("check", CAUSES)["findings"]}
    assert {kernel: (each["rule"], each["line"]) for kernel, each in found.items()} == {
        kernel: mark[:2] for kernel, mark in marks.items()
    }
    for kernel, (_, _, words) in marks.items():
        assert words in found[kernel]["message"]


PRODUCT = """__global__ void k(const float *a, const float *b, float *c, int n)
{
    int row = blockIdx.x * 32 + threadIdx.x, column = blockIdx.y * 32 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
"""
PRODUCT_WORDS = ["n=128", "-n", "n*n", "--block", "32,32", "--grid", "4,4"]


def test_explain_ranks_every_cause_and_run_shows_the_first(cpu):
    first, second = explain(cpu, PRODUCT, *PRODUCT_WORDS)["findings"]
    assert (first["rule"], first["line"], first["array"]) == ("uncoalesced", 6, "a")
    assert (first["figure"], first["best"]) == (32, 4)
    assert (second["rule"], second["figure"], second["best"]) == ("low-reuse", 32, 1)
    assert first["stake_ns"] > second["stake_ns"] > 0
    assert [found["rule"] for found in cpu.run(PRODUCT, *PRODUCT_WORDS)["findings"]] == [
        "uncoalesced"
    ]


def test_the_screen_has_the_costly_line_and_the_headroom(cpu):
    screen = " ".join(warpwatch(*cpu.words(PRODUCT, PRODUCT_WORDS, "explain")).stdout.split())
    assert re.search(r" 6 9\d% reads a 65.5k 32 sectors, at best 4 32 x 4 B reads b", screen)
    assert "this is an estimate for an H100" in screen


ADD = f"__global__ void k(const float *x, float *y, int n) {{ {INDEX} if (i < n) y[i] += x[i]; }}"
SUM = f"__global__ void k(const float *x, float *sum, int n) {{ {INDEX} atomicAdd(sum, x[i]); }}"
CHAIN = f"""__global__ void k(float *x) {{ {INDEX} float v = x[i];
    for (int step = 0; step < 1000; step++) v = v * 0.5f + 0.25f;
    x[i] = v; }}"""
SERIAL = "__global__ void k(float *x, int n) { for (int i = 0; i < n; i++) x[i] += 1; }"


@pytest.mark.parametrize(
    ("source", "words", "bound", "floor_ns", "times_floor"),
    [
        (ADD, "-n 4Mi", "memory", 12 * 2**22 / 3000, (1, 1.25)),
        (ADD, "-n 1000", "launch cost", 3700, (0, 1)),
        (SUM, "-n 4Mi sum=zeros@1", "atomics", 4 * 2**22 / 3000, (900, 1500)),
        (CHAIN, "-n 1Mi", "arithmetic", 2000 * 2**20 / 66900, (1, 1.25)),
        (SERIAL, "-n 64Ki --grid 1 --block 1", "too few threads", 3700, (100, 10000)),
    ],
    ids=["memory", "launch", "atomics", "arithmetic", "threads"],
)
def test_headroom_names_the_bound_and_the_floor(cpu, source, words, bound, floor_ns, times_floor):
    headroom = explain(cpu, source, *words.split())["headroom"]
    assert (headroom["bound"], headroom["estimated"]) == (bound, True)
    assert headroom["floor_ns"] == pytest.approx(floor_ns, rel=1e-3)
    assert times_floor[0] <= headroom["times_floor"] <= times_floor[1]


def test_a_cause_in_a_header_has_its_line_and_a_short_kernel_a_small_stake(cpu):
    Path("spaced.cuh").write_text(
        "\n__device__ float at(const float *x, int i) { return x[8 * i]; }"
    )
    source = f"""#include "spaced.cuh"
        __global__ void k(const float *x, float *y) {{ {INDEX} y[i] = at(x, i); }}"""
    screen = warpwatch(*cpu.words(source, ["-n", 256, "x=ones@2Ki"], "explain")).stdout
    assert re.search(r"uncoalesced +\S*spaced.cuh:2: a warp reads", screen)
    assert re.search(r"at stake, \d% of its time", screen)


def test_a_kernel_that_the_cpu_cannot_run_has_no_counts_and_keeps_the_other_rules(cpu, nvrtc):
    source = f'__global__ void k(int *x) {{ {INDEX} asm volatile("membar.gl;"); x[i] = i; }}'
    words = ["-n", "4096", "--block", "1"]
    result = explain(cpu, source, *words)
    assert result["counts"] is result["headroom"]["bound"] is None
    assert [found["rule"] for found in result["findings"]] == ["tiny-block"]
    screen = warpwatch(*cpu.words(source, words, "explain")).stdout
    assert re.search(r"counts +none: .* inline PTX", screen)
    assert re.search(r"headroom +cannot be told", screen)
