"""`run --list` and `run --compile-only`."""

from pathlib import Path

import pytest

from support import ADD, ROOT, result_of, warpwatch

PROGRAM = """namespace image {
__global__ void flip(const int *__restrict__ in,  // a comment
                     int rows = 2) {}
__global__ void flip(float *x) {}
}
template <class T, int Width> __global__ void total(T *x)
{
    __shared__ T part[Width];
    part[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    *x = part[(int)*x];
}
template <class T> __global__ void deduced(T *x) {}
template __global__ void total<char, 16>(char *);
template <class T> struct Runner { void start(T *x); };
template <class T> void Runner<T>::start(T *x)
{
    const int warps = 2, width = 32 * warps;
    total<T, width><<<1, width>>>(x);
    deduced<<<1, 1>>>(x);
    auto launch = [&](auto size) { total<T, size.value><<<1, 1>>>(x); };
}
int main() { Runner<double>().start(0); }
"""
BROKEN = "__global__ void broken(int *x) { *x = absent(); }"


def saved(source):
    Path("kernels.cu").write_text(source)
    return "kernels.cu"


def test_a_list_has_signatures_and_the_words_for_k():
    kernels = result_of("run", "--list", saved(PROGRAM + BROKEN))["kernels"]
    assert kernels[0] == {
        "name": "image::flip",
        "template": None,
        "parameters": "(const int *__restrict__ in, int rows = 2)",
        "file": "kernels.cu",
        "line": 2,
        "choices": ["image::flip(const int *, int)"],
    }
    assert [kernel["choices"] for kernel in kernels[1:]] == [
        ["image::flip(float *)"],
        ["total<char, 16>", "total<double, (32 * 2)>"],
        [],
        ["broken"],
    ]
    screen = warpwatch("run", "--list", "kernels.cu").stdout
    assert "kernels.cu:6: template <class T, int Width> total(T *x)\n" in screen
    assert (
        "deduced,<class T>,(T *x)" in warpwatch("run", "--list", "kernels.cu", "--csv", "-").stdout
    )


def test_a_template_with_no_arguments_suggests_those_of_the_file(cpu):
    assert "as in 'total<char, 16>'" in cpu.error(PROGRAM, "-k", "total", "--no-main")


def test_each_kernel_is_built_for_a_gpu_that_is_not_there(nvrtc):
    result = result_of("run", "--compile-only", "--arch", "sm_80", saved(PROGRAM))
    assert result["device"]["architecture"] == "sm_80"
    assert [build["static_shared_bytes"] for build in result["builds"]] == [0, 0, 16, 512]
    assert all(0 < build["registers"] <= 32 for build in result["builds"])
    assert "deduced was not built" in result["notes"][0]


def test_spills_are_reported(nvrtc):
    path = ROOT / "tests" / "kernels" / "slow" / "starved_registers.cu"
    (build,) = result_of("run", "--compile-only", "--arch", "sm_90", path)["builds"]
    assert build["spill_store_bytes"] > 0
    assert build["local_bytes"] > 0


def test_the_architecture_reaches_the_source(nvrtc):
    source = "__global__ void k(char *x) { __shared__ volatile char s[__CUDA_ARCH__]; *x = s[*x]; }"
    screen = warpwatch("run", "--compile-only", "--arch", "86", saved(source)).stdout
    assert "compiled for sm_86" in screen
    assert "860 B" in screen


def test_one_failure_among_several_is_shown_and_exits_3():
    words = ["run", "--compile-only", "--device", "cpu", saved(ADD + BROKEN)]
    good, bad = result_of(*words, status=3)["builds"]
    assert (good["status"], good["registers"], bad["status"]) == ("ok", None, "compile")
    assert "absent" in bad["message"]
    assert "broken: kernels.cu does not compile" in warpwatch(*words, status=3).stdout
    assert [build["kernel"] for build in result_of(*words, "-k", "add")["builds"]] == ["add"]


@pytest.mark.parametrize(
    ("words", "source", "message"),
    [
        ("--arch sm_90", ADD, "goes with --compile-only"),
        ("--list --compile-only", ADD, "either"),
        ("--compile-only --arch hopper", ADD, "as in sm_90"),
        ("--compile-only --arch sm_90 --device cpu", ADD, "the device is the CPU"),
        ("--list", "int main() {}", "no kernel"),
        ("--compile-only --device cpu", "template <int N> __global__ void k() {}", "'k<...>'"),
    ],
)
def test_bad_usage_exits_2(words, source, message):
    assert message in warpwatch("run", *words.split(), saved(source), status=2).stderr


def test_compiled_code_is_refused():
    Path("kernel.ptx").write_text(".version 8.0")
    assert "compiled already" in warpwatch("run", "--list", "kernel.ptx", status=2).stderr


@pytest.mark.parametrize(
    ("target", "condition"),
    [
        ("sm_80", "__CUDA_ARCH__ == 800 && !defined(__CUDA_ARCH_FEAT_SM90_ALL)"),
        ("sm_90a", "__CUDA_ARCH__ == 900 && defined(__CUDA_ARCH_FEAT_SM90_ALL)"),
    ],
)
def test_an_architecture_among_the_compiler_options_sets_its_macros(nvrtc, target, condition):
    source = saved(f"__global__ void k() {{\n#if !({condition})\nwrong_branch();\n#endif\n}}")
    warpwatch("run", "--compile-only", "--arch=sm_90", source, f"--compile-option=-arch={target}")
