"""Which of a machine's copies of NVRTC compiles, and the version that the code then sees."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from mock_libraries import build_driver, build_nvrtc, run_python
from support import BUILD, warpwatch

# No real NVRTC knows these, so the machine's own never wins.
WANTED, OTHER = 99, 98
ALL_HEADERS = ("cuda_fp16.h", "crt", "cub")
FRAMEWORK_HEADERS = ("cuda_fp16.h",)

EXPORT = """
import ctypes, sys
for loaded in sys.argv[3:]:
    ctypes.CDLL(loaded, ctypes.RTLD_GLOBAL)
library = ctypes.CDLL(sys.argv[1])
library.ww_last_error.restype = ctypes.c_char_p
library.ww_kernel_export(b"__global__ void k() {}", None, None, int(sys.argv[2]), b"k.ptx")
print(library.ww_last_error().decode())
"""


def toolkit(version, headers=ALL_HEADERS, architecture=WANTED):
    root = Path(f"cuda [{version}]").absolute()
    (root / "include").mkdir(parents=True)
    for header in headers:
        (root / "include" / header).touch()
    return build_nvrtc(root / "lib", version, architecture)


def places(home=None, on_path=()):
    return {
        "CUDA_HOME": str(home.parent.parent) if home else "",
        "LD_LIBRARY_PATH": ":".join(str(library.parent) for library in on_path),
    }


def outcome(loaded=(), **where):
    library = BUILD / "lib" / "libwarpwatch.so"
    command = [sys.executable, "-c", EXPORT, library, str(WANTED), *loaded]
    return subprocess.check_output(command, env=os.environ | places(**where), text=True)


@pytest.mark.parametrize("loaded", ["12.8", "13.0"])
@pytest.mark.parametrize("place", ["home", "on_path"])
def test_a_frameworks_copy_gives_way_to_one_with_all_headers(loaded, place):
    whole = toolkit("12.6")
    where = {"home": whole} if place == "home" else {"on_path": [whole]}
    assert "mock 12.6" in outcome([toolkit(loaded, FRAMEWORK_HEADERS)], **where)


@pytest.mark.parametrize("headers", [ALL_HEADERS, FRAMEWORK_HEADERS])
def test_among_equals_the_loaded_copy_wins(headers):
    assert "mock 12.8" in outcome([toolkit("12.8", headers)], home=toolkit("12.6", headers))


def test_some_headers_are_better_than_none():
    copies = [toolkit("12.4", ()), toolkit("12.5", FRAMEWORK_HEADERS), toolkit("12.6", ())]
    assert "mock 12.5" in outcome(on_path=copies)


def test_a_copy_that_does_not_know_the_gpu_hides_no_other():
    old, older = toolkit("12.1", architecture=OTHER), toolkit("12.0", architecture=OTHER)
    new = toolkit("12.8", ())
    assert "mock 12.8" in outcome(on_path=[old, new])
    assert "mock 12.8" in outcome([old], home=new)
    assert "mock 12.8" in outcome(home=older, on_path=[old, new])
    refusal = outcome(home=older, on_path=[old])
    for library in (old, older):
        assert refusal.count(f"{library} cannot compile for sm_{WANTED}") == 1


def asking_for(major, minor):
    """Stops the preprocessor, with words that tell whether every macro has this version."""
    whole = major * 1000 + minor * 10
    return f"""#include <cuda_runtime.h>
#if CUDART_VERSION == {whole} && CUDA_VERSION == {whole} && __CUDACC_VER_MAJOR__ == {major} && \\
    __CUDACC_VER_MINOR__ == {minor} && __CUDA_API_VER_MINOR__ == {minor}
#error as expected
#else
#error another version
#endif
"""


def stop_of(*words, **where):
    done = warpwatch("run", "k.cu", "--compile-only", *words, status=3, env=places(**where))
    return (done.stdout + done.stderr).splitlines()[1]


@pytest.mark.parametrize("version", [(12, 4), (13, 1)])
def test_the_version_macros_are_those_of_the_chosen_copy(version):
    Path("k.cu").write_text(asking_for(*version))
    home = toolkit("{}.{}".format(*version))
    assert stop_of("--arch", f"sm_{WANTED}", home=home).endswith("as expected")


@pytest.mark.parametrize("source", [asking_for(13, 7), '#include "asks.h"\n'])
def test_the_cpu_takes_the_branches_that_a_gpu_would(source):
    Path("asks.h").write_text(asking_for(13, 7))
    Path("k.cu").write_text(source)
    home = toolkit("13.7", architecture=75)
    assert stop_of("--device", "cpu", home=home).endswith("as expected")


def test_the_cpu_passes_over_a_copy_that_is_too_new_for_the_driver():
    script = f"""
    try:
        ww.Kernel({asking_for(12, 7)!r}, device="cpu")
    except ww.CompileError as error:
        print(str(error).splitlines()[1])
    """
    driver = build_driver(Path.cwd())
    home = toolkit("12.7", architecture=75).parent.parent
    shown = run_python(script, [driver.parent], CUDA_HOME=home, MOCK_DRIVER_VERSION=12040)
    assert shown.endswith("as expected")


def test_a_kernel_sees_the_version_that_devices_shows(bench, machine):
    found = next(each for each in machine["libraries"] if each["name"] == "nvrtc")
    major, minor = map(int, (found["version"] or "13.0").split("."))
    source = "__global__ void k(int *v) { v[0] = CUDART_VERSION; v[1] = __CUDACC_VER_MAJOR__; }"
    values = bench.values(source, "v", "v=zeros@2", "--grid", "1", "--block", "1")
    assert values == [major * 1000 + minor * 10, major]


def test_with_no_host_compiler_the_version_is_still_known(nvrtc):
    Path("k.cu").write_text('static_assert(CUDART_VERSION / 1000 == __CUDACC_VER_MAJOR__, "");\n'
                            "__global__ void k() {}\n")  # fmt: skip
    assert "registers" in warpwatch("run", "k.cu", "--compile-only", env={"PATH": "/none"}).stdout


def test_the_toolkits_headers_serve_after_pytorch_is_imported(gpu):
    pytest.importorskip("torch")
    source = """
    #include <cooperative_groups.h>
    #include <cub/block/block_reduce.cuh>
    #include <mma.h>
    __global__ void k(float *x)
    {
        using namespace nvcuda;
        wmma::fragment<wmma::accumulator, 16, 16, 16, float> part;
        wmma::fill_fragment(part, 2.0f);
        typedef cub::BlockReduce<float, 64> Sum;
        __shared__ Sum::TempStorage room;
        float total = Sum(room).Sum(part.x[0]);
        if (cooperative_groups::this_thread_block().thread_rank() == 0) *x = total;
    }"""
    script = f"""
    import torch
    x = torch.zeros(1, device="cuda")
    ww.Kernel({source!r})(x, grid=1, block=64)
    print(x.item())
    """
    assert run_python(script) == "128.0"
