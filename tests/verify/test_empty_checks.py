"""Comparisons that would prove nothing: stale outputs, NaN, unset constants, no baseline."""

import numpy as np
import pytest
import warpwatch as ww

from support import BARRIER, INDEX, elementwise, result_of, warpwatch

COUNT = 1024
X = np.random.default_rng(0).random(COUNT, "float32")
QUICK = {"samples": 2, "cache": "warm"}


def kernel_of(body):
    return ww.Kernel(f"__global__ void k(const float *x, float *y, int n) {{ {INDEX} {body} }}")


def tune(bench, source, *words, **options):
    return result_of(*bench.words(source, words, "tune"), **options)


def test_an_output_that_holds_the_answer_proves_nothing(device):
    twice = kernel_of("if (i < n) y[i] = 2 * x[i];")
    for x in (X, np.ones(COUNT, "float32")):
        y = np.zeros(COUNT, "float32")
        twice(x, y, COUNT)
        assert twice.time(x, y, COUNT, expect={"y": 2 * x}, **QUICK).verdict == "match"
        short = twice.time(x, y, COUNT, grid=1, expect={"y": 2 * x}, **QUICK)
        assert short.verdict == "mismatch"
        assert short.data["check"]["outputs"][0]["unwritten"] == COUNT - 256


@pytest.mark.parametrize("expect", [{}, {"y": 2 * X}], ids=["baseline", "expect"])
def test_a_configuration_that_leaves_work_undone_does_not_win(device, expect):
    twice = kernel_of("if (i < n) y[i] = 2 * x[i];")
    space = {"block": [32, 256]}
    result = twice.tune(X, 2 * X, COUNT, grid=4, space=space, expect=expect, **QUICK)
    assert [trial["status"] for trial in result.trials] == ["ok", "mismatch"]
    assert result.best == {"block": 256}


@pytest.mark.parametrize(
    ("body", "first", "is_called_before"),
    [
        ("if (i < n / 2) y[i] = 2 * x[i];", 0 * X, True),
        ("if (i < n - 1) y[i] = x[i + 1] - x[i];", 0 * X + 1, True),
        ("if (i < n / 2) y[i] = 2 * x[i];", X, True),
        ("if (i < n / 2) y[i] = 2 * x[i];", X[::-1], False),
        ("if (y[i] > 0.5f) y[i] = 0.5f;", X[::-1], True),
        ("if (x[i] > 0.5f) atomicAdd(&y[i / 2], 1);", X[::-1], False),
    ],
    ids=["zeros", "ones", "copy", "given", "in_place", "accumulates"],
)
def test_poison_blames_no_kernel_that_keeps_part_of_an_array(device, body, first, is_called_before):
    kernel = kernel_of(body)
    after = first.copy()
    kernel(X, after, COUNT)
    start = after.copy() if is_called_before else first.copy()
    assert kernel.time(X, start, COUNT, expect={"y": after}, **QUICK).verdict == "match"


@pytest.mark.parametrize("value", [0, 2])
def test_a_configuration_that_writes_nothing_does_not_win(cpu, value):
    source = f"#define WORKS 1\n__global__ void k(int *y) {{ {INDEX} if (WORKS) y[i] = {value}; }}"
    result = tune(cpu, source, f"y=full:{value}@256", "--try", "WORKS=0,1")
    assert [trial["status"] for trial in result["trials"]] == ["ok", "unchecked"]
    assert result["best"]["config"] == {"WORKS": 1}


def test_a_scatter_into_its_own_answer_is_neither_passed_nor_blamed(device):
    scatter = kernel_of("if (x[i] > 0.5f) y[i] = -1;")
    y = np.where(X > 0.5, -1, X[::-1]).astype("float32")
    result = scatter.time(X, y, COUNT, expect={"y": y.copy()}, **QUICK)
    assert (result.verdict, result.passed) == ("unchecked", True)


def test_a_reference_says_which_elements_are_to_be_written(bench):
    np.save("x.npy", X)
    np.save("y.npy", 2 * X)
    words = ["x=x.npy", "y=y.npy", "--reference", "host"]
    source = elementwise("2 * v", "2 * v")
    assert bench.run(source, *words)["check"]["verdict"] == "match"
    assert "y[512] is never" in bench.run(source, *words, "--grid", 2, status=1)["check"]["reason"]


def test_a_shape_that_leaves_work_undone_is_no_fix(gpu):
    source = """__global__ void k(const float *x, float *y) {
        int i = blockIdx.x * 2 + threadIdx.x % blockDim.x;
        if (threadIdx.x < 2) y[i] = 2 * x[i]; }"""
    words = ["x=ones@1Mi", "y=full:2@1Mi", "--block", 2, "--grid", "512Ki"]
    result = result_of(*gpu.words(source, words, "explain"))
    assert "shape" not in [fix["name"] for fix in result["fastest"]["fixes"]]


def test_an_output_of_nan_gives_no_match_and_no_winner(bench):
    source = elementwise("5 * sqrtf(-1 - v * v)", "sqrtf(-1 - v * v)")
    check = bench.run(source, "-n", 99, "--reference", "host")["check"]
    assert check["verdict"] == "unchecked"
    assert "all NaN" in check["reason"]
    compared = warpwatch(*bench.words(source, ["kernel.cu --block 32", "-n", 99], "compare"))
    assert "all NaN" in compared.stdout
    result = tune(bench, source, "-n", 99, "--try", "block=32,64", status=1)
    assert result["best"] is None
    assert {trial["status"] for trial in result["trials"]} == {"unchecked"}


def test_some_nan_among_numbers_is_a_match(device):
    root = kernel_of("y[i] = sqrtf(x[i] - 0.5f);")
    y = np.zeros(COUNT, "float32")
    root(X, y, COUNT)
    assert root.time(X, y, COUNT, expect={"y": y.copy()}, **QUICK).verdict == "match"
    mask = kernel_of("if (y[i] < 0.5f) y[i] = NAN;")
    masked = np.where(X < 0.5, np.nan, X).astype("float32")
    assert mask.time(X, X.copy(), COUNT, expect={"y": masked}, **QUICK).verdict == "match"


BLUR = f"""DECLARATION;
#define TAPS 3
__global__ void k(const float *x, float *y, int n) {{ {INDEX}
    if (i + 3 > n) return;
    y[i] = 0;
    for (int t = 0; t < TAPS; t++) y[i] += weights[t] * x[i + t]; }}
int main() {{ float given[] = {{1, 2, 1}}; cudaMemcpyToSymbol(weights, given, sizeof given); }}"""


@pytest.mark.parametrize(
    "declaration",
    ["__constant__ float weights[3]", "__device__ float weights[3] = {0}"],
    ids=["constant", "device"],
)
def test_a_variable_that_only_main_sets_gives_no_match_and_no_winner(bench, declaration):
    source = BLUR.replace("DECLARATION", declaration)
    check = bench.run(source, "-n", 99, "y=zeros", "--expect", "y=zeros")["check"]
    assert check["verdict"] == "unchecked"
    assert "weights=..." in check["reason"]
    words = ["-n", 99, "--try", "TAPS=1,3"]
    assert tune(bench, source, *words, status=1)["best"] is None
    assert tune(bench, source, *words, "weights=1,2,1")["best"]["config"] == {"TAPS": 3}


@pytest.mark.parametrize(
    ("declaration", "statement", "host", "verdict"),
    [
        ("__device__ int w", "*y = w * 2", "cudaMemcpyToSymbol(w, &given, 4)", "unchecked"),
        ("__device__ float w[2]", "*y = w[1] >= 1", "cudaGetSymbolAddress(&p, w)", "unchecked"),
        ("__managed__ float w", "*y = w == 1", "w = 3", "unchecked"),
        ("__device__ int w[2]", "if (*y = 0) w[1] += 1", "cudaMemcpyToSymbol(w, p, 8)", "match"),
        ("__constant__ float w[2], v = 1", "*y = v - 1", "", "match"),
        ("__constant__ float w", "float w = 0; *y = w", "", "match"),
    ],
    ids=["integer", "by_address", "managed", "cleared_flags", "declared_beside", "namesake"],
)
def test_only_a_variable_that_is_left_to_the_host_empties_a_check(
    cpu, declaration, statement, host, verdict
):
    source = f"{declaration};\n__global__ void k(float *y) {{ {statement}; }}\n"
    source += f"int main() {{ {host}; }}"
    words = ["y=5", "--block", 1, "--grid", 1, "--expect", "y=0"]
    assert cpu.run(source, *words)["check"]["verdict"] == verdict


def test_an_output_that_overflows_throughout_gives_no_match(cpu):
    source = "__global__ void k(float *x) { x[threadIdx.x] *= 1e30f; }"
    words = ["--block", 8, "--expect", "x=full:inf"]
    check = cpu.run(source, "x=full:1e30@8", *words)["check"]
    assert check["verdict"] == "unchecked"
    assert "infinite" in check["reason"]
    assert cpu.run(source, "x=full:inf@8", *words)["check"]["verdict"] == "match"


def test_with_no_baseline_a_winner_needs_all_to_agree(cpu):
    source = "__global__ void k(int *y) { y[threadIdx.x] = TILE < 32 ? 1 : 2; }"
    assert tune(cpu, source, "-n", 256, "--try", "TILE=8,16")["best"]
    words = ["-n", 256, "--try", "TILE=8,32"]
    searched = tune(cpu, source, *words, "--results", "kept", status=1)
    for result in (searched, result_of("tune", "--results", "kept", status=1)):
        assert result["best"] is None
        assert "different outputs" in result["findings"][0]["message"]
    assert tune(cpu, source, *words, "--expect", "y=full:2")["best"]["config"] == {"TILE": 32}


def test_equal_outputs_of_a_kernel_with_a_bug_are_no_match(cpu):
    words = ["n=256", "a=ones", "--set", "SYNC=0", "--expect", "c=ones"]
    result = cpu.run(BARRIER, *words, status=1)
    assert result["check"]["verdict"] == "unchecked"
    assert result["time"]["median_ns"] > 0
    words = ["kernel.cu --set SYNC=0", "n=256"]
    entries = result_of(*cpu.words(BARRIER, words, "compare"), status=1)["entries"]
    assert entries[1]["check"]["verdict"] == "unchecked"
