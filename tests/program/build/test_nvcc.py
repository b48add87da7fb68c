"""`warpwatch nvcc` builds programs as nvcc would, and names what it cannot build."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, PROGRAM, warpwatch

HERE = Path(__file__).parent
PROJECT = HERE / "project"
TOOLKIT = (BUILD / "lib" / "warpwatch" / "cuda").resolve()
PRINTED = {
    "default": "7",
    "overload": "15",
    "unnamed": "3",
    "same": "4",
    "template": "32",
    "later": "5",
    "table": "200",
    "pointer": "1",
    "pack": "100",
    "from_template": "42",
    "lambda": "31",
    "waiting": "4",
    "object": "9",
    "virtual": "4",
    "side": "1",
    "variables": "42",
    "symbols": "11 16",
    "shared": "63",
    "attributes": "12 64",
    "saturate": "1",
    "maths": "22",
    "host_half": "0.0999756",
    "draw": "202",
    "tile": "32",
    "old_warp": "83",
    "speak": "1",
    "assert": "cudaErrorAssert",
}


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=["g++", "clang++"])
def compiler(request):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    return request.param


def test_kernels_launches_and_variables_in_every_style(compiler):
    done = warpwatch("nvcc", "-ccbin", compiler, HERE / "language.cu", "--run")
    printed = dict(line.split(" ", 1) for line in done.stdout.splitlines())
    assert printed == PRINTED
    assert re.search(r"language.cu:\d+: .* assertion `value > 0` failed", done.stderr)


def test_lock_step_beside_other_kernels(compiler):
    done = warpwatch("nvcc", "-ccbin", compiler, HERE / "lock_step.cu", "--run")
    assert done.stdout == "992 10\n"


def test_a_makefiles_steps_with_an_archive_and_a_toolkits_folders():
    Path("real/include").mkdir(parents=True)
    for name in ("cuda_runtime.h", "cuda_runtime_api.h"):
        Path("real/include", name).write_text("#error NVIDIA's header\n")
    Path("flags").write_text('-O2 -m64 -gencode "arch=compute_80,code=[sm_80,compute_80]"\n')
    flags = "--options-file flags -Ireal/include -Xptxas=-v -lineinfo -Xcompiler -Wall,-Werror"
    warpwatch("nvcc", *flags.split(), "-dc", "-MD", PROJECT / "kernels.cu", PROJECT / "helpers.cu")
    assert Path("kernels.d").read_text().startswith("kernels.o:")
    warpwatch("nvcc", "-lib", "-o", "libboth.a", "kernels.o", "helpers.o")
    Path("nvcc").symlink_to(PROGRAM)
    output_of(
        "./nvcc", *flags.split(), PROJECT / "main.cpp", "-L.", "-lboth", "-lcublas", "-o", "p"
    )
    assert output_of("./p") == "101 100 4 2048\n"


def test_a_cmake_project():
    cmake = re.search(r"CMAKE_COMMAND:INTERNAL=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    assert warpwatch("nvcc", "--toolkit").stdout == f"{TOOLKIT}\n"
    output_of(cmake, "-S", PROJECT, "-B", "b", f"-DCMAKE_TOOLCHAIN_FILE={TOOLKIT}/toolchain.cmake")
    output_of(cmake, "--build", "b")
    assert output_of("b/scaling") == "101 100 4 2048\n"


def test_macros_arguments_c_files_and_the_programs_status():
    Path("my main.cu").write_bytes(
        '\ufeffextern "C" int from_c(void);\r\n'
        '__global__ void k() { printf("%d %s\\n", __CUDA_ARCH__, TEXT); }\r\n'
        "int main(int n, char **)\u00a0{ k<<<1, 1>>>(); cudaDeviceSynchronize(); "
        "return n + from_c(); }".encode()
    )
    Path("other.c").write_text("int from_c(void) { int class = B; return class; }")
    words = ["my main.cu", "other.c", '-DTEXT="a,b",B=4', "-arch=sm_86", "--run", "--", "x", "-y"]
    assert warpwatch("nvcc", *words, status=7).stdout == "860 a,b\n"


KERNEL = "__global__ void k(int *p)"
REFUSED = {
    "header": ("\n#include <cufft.h>", "<cufft.h>"),
    "call": ("void f() {\ncudaIpcCloseMemHandle(0); }", "`cudaIpcCloseMemHandle`"),
    "ptx": (f'{KERNEL} {{\nasm("mov.u32 %0, 1;" : "=r"(*p)); }}', "inline PTX"),
    "launch": (f"{KERNEL} {{\nk<<<1, 1>>>(p); }}", "launches from inside a kernel"),
    "runtime": (f"{KERNEL} {{\ncudaFree(p); }}", "runtime inside a kernel.*`cudaFree`"),
    "variable": (f"static int n = 1; {KERNEL} {{\n*p = n; }}", "host variable `n`"),
    "function": (f"int f() {{ return 1; }} {KERNEL} {{\n*p = f(); }}", "host function `f`"),
    "library": (f"{KERNEL} {{\n*p = rand(); }}", "host's `rand`"),
    "elsewhere": (f"__device__ int f(); {KERNEL} {{\n*p = f(); }}", "`f`\n.*-rdc=true"),
    "plain call": (f"{KERNEL} {{}} void f() {{\nk(0); }}", "calls the kernel `k`"),
    "start": ("__device__ int f(); __device__ int g;\n__device__ int n = g + f();", "constant"),
    "beside an operator": (
        "struct row { __device__ int operator[](int); }; struct job { void operator()(); };"
        f"{KERNEL} {{}} void job::operator()() {{ k<<<1, 1>>>(0);\ncudaIpcCloseMemHandle(0); }}",
        "`cudaIpcCloseMemHandle`",
    ),
    "mistake": (f"{KERNEL} {{\n*p = missing; }}", "missing"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_cannot_run_is_named_once_with_its_line(case):
    source, named = REFUSED[case]
    Path("bad.cu").write_text(source)
    errors = warpwatch("nvcc", "-c", "bad.cu", status=3).stderr
    assert re.search(f"bad.cu:2: .*{named}", errors), errors
    told = re.findall("bad.cu:2: error.*", errors)
    assert len(told) == len(set(told))
    assert not Path("bad.o").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--frobnicate a.cu", "unknown option `--frobnicate`"),
        ("-Wall a.cu", "-Xcompiler -Wall"),
        ("a.cu -o", "-o needs a value"),
        ("a.cu -o ./a.cu", "would replace an input"),
        ("a.cu -o b.cu", "names a source file"),
        ("absent.cu", "cannot read absent.cu"),
        ("a.txt", "end a CUDA file's name in .cu"),
        ("-rdc=yes a.cu", "true false"),
        ("", "no file"),
    ],
)
def test_bad_command_lines(words, message):
    Path("a.cu").write_text("int main() {}")
    Path("a.txt").write_text("int main() {}")
    assert message in warpwatch("nvcc", *words.split(), status=2).stderr
    assert Path("a.cu").read_text() == "int main() {}"


def test_check_follows_device_code_across_files():
    files = [PROJECT / name for name in ("kernels.cu", "helpers.cu", "main.cpp")]
    assert "101 100 4 2048" in warpwatch("check", *files).stdout
    Path("racing.cu").write_text(files[1].read_text().replace("__syncthreads();", ""))
    racing = warpwatch("check", files[0], "racing.cu", files[2], status=1).stdout
    assert re.search(r"racing.cu:\d+: .*cells", racing, re.S), racing


def test_check_sees_a_constructor_set_the_table_of_virtual_functions(compiler):
    warpwatch("nvcc", "-ccbin", compiler, "--check", HERE / "shared_object.cu", "-o", "p")
    assert output_of("./p") == "9\n"
    unbuilt = subprocess.run(["./p", "unbuilt"], capture_output=True, text=True, timeout=60)
    assert re.search(r"reads\s+room.*no\s+thread", unbuilt.stderr, re.S), unbuilt.stderr
