"""A block that is larger than the kernel's __launch_bounds__ is refused on every back end."""

from pathlib import Path

import pytest
import warpwatch as ww

from support import INDEX, result_of, warpwatch

BODY = f"{{ {INDEX} if (i < n) y[i] = blockDim.x; }}"
BOUNDED = f"__global__ void __launch_bounds__(128) k(int *y, int n) {BODY}"
FORMS = f"""
#define WARPS 3
namespace outer::inner {{
constexpr int lanes() {{ return 32; }}
__global__ void __launch_bounds__(WARPS * lanes(), 2) computed(int *y, int n) {BODY}
}}
__global__ void __launch_bounds__(48) declared(int *y, int n);
__global__ void declared(int *y, int n) {BODY}
template <class T, int N = 5> __global__ void sized(T *y, int n);
template <class U, int M> __launch_bounds__(M * sizeof(U)) __global__ void sized(U *y, int n) {BODY}
template <> __global__ void __launch_bounds__(7) sized<int, 1>(int *y, int n) {BODY}
template <> __global__ void sized<int, 2>(int *y, int n) {BODY}
__global__ void __launch_bounds__(24) twin(int *y, int n) {BODY}
__global__ void twin(float *y, int n) {BODY}
__global__ void __launch_bounds__(0) unlimited(int *y, int n) {BODY}
"""


LIMITS = {
    "computed": 96,
    "declared": 48,
    "sized<short>": 10,
    "sized<int, 1>": 7,
    "sized<int, 2>": 8,
    "twin(int *, int)": 24,
}


@pytest.mark.parametrize(("name", "limit"), LIMITS.items())
def test_nvrtc_leaves_the_limit_that_it_enforces(export, name, limit):
    export(FORMS.encode(), "out.ptx", name)
    ptx = Path("out.ptx").read_text()
    assert f"ww_block_limit_v1 = {limit};" in ptx
    assert f".maxntid {limit}" in ptx


@pytest.mark.parametrize(("name", "limit"), LIMITS.items())
def test_the_limit_is_what_the_compiler_works_out(bench, name, limit):
    error = bench.error(FORMS, "-k", name, "--block", limit + 1)
    assert f"its __launch_bounds__ limit it to {limit}\n" in error


@pytest.mark.parametrize("name", ["twin(float *, int)", "unlimited"])
def test_other_kernels_have_no_limit(bench, name):
    assert bench.values(FORMS, "y", "-k", name, "-n", 1, "--block", 1024) == [1024]


@pytest.mark.parametrize("command", ["check", "explain"])
def test_each_command_refuses_it(command):
    Path("k.cu").write_text(BOUNDED)
    done = warpwatch(command, "k.cu", "--block", 129, status=2)
    assert "a block of 129 threads is too large for this kernel" in done.stderr


def test_the_default_block_keeps_to_the_limit(bench):
    assert bench.values(BOUNDED, "y", "-n", 2) == [128, 128]


def test_tune_passes_over_blocks_that_are_too_large(bench):
    source = BOUNDED.replace("blockDim.x; }", "i; }")
    words = bench.words(source, ["-n", 4096, "--try", "block=64,512"], command="tune")
    result = result_of(*words)
    assert result["best"]["config"] == {"block": 64}
    assert "limit it to 128" in str(result)


def test_a_call_is_refused_by_all_its_threads(device):
    kernel = ww.Kernel(BOUNDED)
    y = ww.zeros(200, "int32")
    with pytest.raises(ww.ArgumentError, match="limit it to 128"):
        kernel(y, 200, block=(16, 16), grid=1)
    kernel(y, 200)
    assert y.numpy().tolist() == [128] * 200
