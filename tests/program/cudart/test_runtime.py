"""CUDA's runtime behaves for a program as it does on a GPU. The cases are in cases.cu."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from support import BUILD, processes_in, warpwatch

HERE = Path(__file__).parent
TOOLKIT = BUILD / "lib" / "warpwatch" / "cuda"
SEEN_FROM_OUTSIDE = {
    "crashes_on_touching_device_memory",
    "prints_at_waits",
    "leaves_a_kernel_running",
}
CASES = {
    name
    for path in HERE.glob("*.cuh")
    for name in re.findall(r"^CASE\((\w+)\)", path.read_text(), re.M)
}


@pytest.fixture(scope="module")
def run_case(tmp_path_factory):
    program = tmp_path_factory.mktemp("runtime") / "cases"
    warpwatch("nvcc", HERE / "cases.cu", "-o", program)
    return lambda name: subprocess.run([program, name], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("name", sorted(CASES - SEEN_FROM_OUTSIDE))
def test_case(run_case, name):
    done = run_case(name)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_host_crashes_on_touching_device_memory(run_case):
    assert run_case("crashes_on_touching_device_memory").returncode == -signal.SIGSEGV


def test_kernels_print_at_the_next_wait_and_not_without_one(run_case):
    assert run_case("prints_at_waits").stdout == "host\nkernel 1\nwaited\n"


def test_an_endless_kernel_ends_with_its_program(run_case, tmp_path):
    before = processes_in(tmp_path)
    # The device process has the program's stderr, so this returns only once that has ended too.
    assert run_case("leaves_a_kernel_running").returncode == 0
    assert processes_in(tmp_path) == before


def test_the_headers_are_c_and_the_library_has_all_that_they_declare():
    declared = (TOOLKIT / "include" / "cuda_runtime_api.h").read_text()
    names = re.findall(r"^cudaError_t (\w+)\(", declared, re.M)
    assert "cudaMalloc" in names
    table = ", ".join(f"(void (*)(void)){name}" for name in names)
    Path("all.c").write_text(
        f"#include <cuda_runtime.h>\nvoid (*all[])(void) = {{{table}}};\n"
        "int main(void) { return cudaFree(0); }\n"
    )
    flags = ["-std=c99", "-Wall", "-Wpedantic", "-Werror", f"-I{TOOLKIT}/include"]
    subprocess.run(["cc", *flags, "all.c", f"-L{TOOLKIT}/lib64", "-lcudart"], check=True)
