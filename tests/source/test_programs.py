"""Whole programs, as people have them."""

from pathlib import Path

import numpy as np
import pytest

from support import ADD, ROOT, result_of, warpwatch

FORMS = {
    "absent_header_static_clock": (
        "--grid 2 --block 64 --shared 256 samples=iota@128 peak=zeros@2 ticks=zeros@2",
        "peak=63,127",
    ),
    "bom_crlf_spaced_launch": ("--grid 1 --block 8 top=7", "out=iota:7:-1"),
    "constants_set_by_host": ("x=iota@18 n=16 taps=1,2,1 --expect written=16", "y=iota:1:1"),
    "gbk_comments": ("--grid 2 --block 8 n=12", "out=iota:1:2"),
    "local_header": ("src=iota len=20 --fold dst=sum", "dst=145"),
    "outdated_neighbours": ("-k warp_total --block 64 in=iota@64 out=0,0", "out=496,1520"),
    "pasted_line_numbers": (
        "--grid 1 --block 16 in=0,1,4,9,16,25,36,49,64,81,100 n=10",
        "gap=iota:1:2",
    ),
    "prototype_namespace": (
        "-k image::flip_rows --grid 2,1 --block 4,4 src=iota@18 width=6 height=3",
        "dst=12,13,14,15,16,17,6,7,8,9,10,11,0,1,2,3,4,5",
    ),
    "sizes_from_command_line": (
        "-Dblock_size_x=32 -D items_per_thread=4 --grid 2 --block 32 in=iota factor=0.5 n=200",
        "out=iota:0:0.5",
    ),
    "standard_names": (
        "--block 8 -n 4 cells=iota@32 rows=4 cols=8 --expect where=0,8,16,24",
        "lambda=0,8.88577,12.56637,15.39060",
    ),
    "template_kernel": ("-k chunk_sum<int,64> --block 64 in=iota n=100 sums=0,0", "sums=2016,2934"),
    "whole_program": ("--grid 4 --block 64 left=iota right=iota:0:2", "total=iota:0:3"),
}


def form(name):
    return ROOT / "tests" / "forms" / f"{name}.cu"


@pytest.mark.parametrize("name", FORMS)
def test_a_form_gives_the_result_in_its_header(bench, name):
    words, expected = FORMS[name]
    assert (
        bench.run(form(name), *words.split(), "--expect", expected)["check"]["verdict"] == "match"
    )


@pytest.mark.parametrize("name", sorted(FORMS.keys() - {"sizes_from_command_line"}))
def test_a_form_compiles_for_a_gpu(export, name):
    first, second, *_ = FORMS[name][0].split()
    export(form(name), name=second if first == "-k" else None)


def test_outdated_kernels_get_advice(bench):
    path = form("outdated_neighbours")
    assert "__shfl_xor_sync(" in bench.error(path, "-k", "warp_total_old", status=3)
    assert "texture" in bench.error(path, "-k", "read_table", status=3).replace(str(path), "")


def test_a_missing_definition_is_named(bench):
    message = bench.error(form("sizes_from_command_line"), "-Dblock_size_x=32", status=3)
    assert "-D items_per_thread=VALUE" in message


def test_a_header_follows_the_definitions(bench):
    words = ["-DSINGLE", "src=iota", "len=20", "--save", "dst=dst.npy"]
    bench.run(form("local_header"), *words)
    expected = np.minimum(np.arange(20, dtype="float32"), np.float32(10))
    np.testing.assert_array_equal(np.load("dst.npy"), expected, strict=True)


def test_a_namesake_in_another_namespace_is_another_kernel(bench):
    words = ["-k", "legacy::flip_rows", "src=4,5,6", "--block", 3]
    assert bench.values(form("prototype_namespace"), "dst", *words) == [4, 5, 6]


OLD_AND_NEW = """__managed__ int base = 3; __constant__ int step{2};
__global__ void k(int *x) { register int total = base + step; *x = total; }"""


def test_managed_and_braced_variables_can_be_set(bench):
    assert bench.values(OLD_AND_NEW, "x", "x=0", "step=10", "--block", 1) == [13]


def test_managed_variables_compile_for_a_gpu(export):
    export(OLD_AND_NEW)


def test_a_missing_header_and_an_unset_constant_are_noted(cpu):
    name = "absent_header_static_clock"
    assert "board_setup.h was not found" in cpu.screen(form(name), *FORMS[name][0].split())
    assert "`taps` is all zeros" in cpu.screen(form("constants_set_by_host"), "x=iota@18", "n=16")


def test_a_comment_that_swallows_a_line_is_noted(cpu):
    source = "__global__ void k(int *x) { // C:\\\n*x = 1;\n}"
    assert "kernel.cu:1: this comment ends in a backslash" in cpu.screen(source, "-n", 1)


def test_an_error_in_a_header_shows_that_header(bench):
    Path("my folder").mkdir()
    Path("my folder/bad.h").write_text("\n__device__ int f() { return absent; }\n")
    source = '#include "bad.h"\n__global__ void k(int *x) { *x = f(); }'
    message = bench.error(source, "-I", "my folder", status=3)
    assert "my folder/bad.h:2:" in message
    assert "2 | __device__ int f() { return absent; }" in message


def test_the_source_may_come_from_standard_input():
    result = result_of("run", "-", "-n", 4, "--device", "cpu", "--samples", 1, input=ADD)
    assert result["kernel"] == "add"


def test_files_that_are_not_one_kernel_exit_2(cpu):
    assert "-k add" in cpu.error(ADD + "__global__ void other() {}")
    assert "profile" in cpu.error("int main() {}")
    assert "cannot read" in warpwatch("run", "absent.cu", status=2).stderr
    assert "limit of 16 MiB" in warpwatch("run", "/dev/zero", status=2).stderr
    Path("wide.cu").write_text(ADD, encoding="utf-16")
    assert "UTF-16" in cpu.error(Path("wide.cu"))
    Path("script.py").write_text("import cupy")
    assert "profile" in cpu.error(Path("script.py"))


def test_macros_and_includes_that_multiply_are_refused(cpu):
    macros = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))
    assert "limit of 32 MiB" in cpu.error(f"#define M0 {'x' * 999}\n{macros}M40\n{ADD}")
    Path("twice.h").write_text('#include "twice.h"\n' * 2)
    assert "twice.h:1:" in cpu.error(f'#include "twice.h"\n{ADD}', status=3)


def test_plain_source_needs_no_host_compiler_on_a_gpu(gpu):
    source = "#include <stdio.h>\n#define TWO 2\n__global__ void k(int *x) { *x = TWO * THREE; }"
    words = ["x=0", "-DTHREE=3", "--print", "x"]
    result = gpu.run(source, *words, env={"PATH": "/absent"})
    assert result["printed"][0]["values"] == [6]
    assert "no host C++ compiler" in result["check"]["reason"]


def test_half_precision_on_a_gpu_is_checked_against_the_cpu(gpu):
    source = """#include <cuda_fp16.h>
    __global__ void k(half *x) { x[threadIdx.x] = __hmul(x[threadIdx.x], __float2half(2)); }"""
    result = gpu.run(source, "x=0.5,1.5", "--block", 2, "--save", "x=x.npy")
    np.testing.assert_array_equal(np.load("x.npy"), np.array([1, 3], "float16"), strict=True)
    assert (result["check"]["verdict"], result["check"]["against"]) == ("match", "cpu")
