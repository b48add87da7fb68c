"""Each call's site in the user's own code, with the mock of CUPTI and with the CPU's runtime."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from profiling import MOCKS, RECORDED, install_package, line_of, mock_program, notes, profile
from support import result_of, warpwatch

# WARPWATCH_PYTHONS lists more interpreters to try, with colons between them.
PYTHONS = [sys.executable, *filter(None, os.environ.get("WARPWATCH_PYTHONS", "").split(":"))]

PACKAGE = """
def add(cuda, name=b"cupy_add__float32"):
    cuda.mock_launch(name, 1, 200000)
"""


def by_mark(result):
    """The sites whose lines end in a comment, by its words."""
    marked = [site for site in result["sites"] if "# " in (site["source"] or "")]
    return {site["source"].rpartition("# ")[2]: site for site in marked}


@pytest.mark.parametrize("python", PYTHONS)
def test_the_site_is_the_innermost_line_of_the_user(python, mocks):
    body = install_package("cupy", PACKAGE) + (
        "def step():\n"
        "    cupy.add(cuda)  # in a function\n"
        "for _ in range(30):\n"
        "    step()\n"
        "    [cupy.add(cuda) for _ in range(2)]  # in a comprehension\n"
        "time.sleep(0.1)\n"
        "cuda.mock_upload(bytes(4096), 4096)  # after the pause\n"
    )
    result = profile(python, *mock_program(body, name="prógram 中.py")[1:])
    sites = by_mark(result)
    assert {mark: site["calls"] for mark, site in sites.items()} == {
        "in a function": 30,
        "in a comprehension": 60,
        "after the pause": 1,
    }
    for mark, site in sites.items():
        assert (Path(site["file"]).name, site["line"]) == (
            "prógram 中.py",
            line_of(mark, site["file"]),
        )
    assert (sites["in a function"]["function"], sites["in a function"]["library"]) == (
        "step",
        "cupy",
    )
    assert sites["in a function"]["kernel_ns"] == 30 * 200000
    paused = sites["after the pause"]
    assert paused["copy_ns"] == 200000 and paused["idle_ns"] > 0.09e9
    assert paused["idle_after_line"] == line_of("in a comprehension", paused["file"])
    assert sum(site["idle_ns"] for site in result["sites"]) <= result["phases_ns"]["idle"]
    assert f"prógram 中.py:{paused['line']}" in result["stderr"]


@pytest.mark.parametrize(
    ("record", "file", "library"),
    [("cupy_cuda13x-14.2.0.dist-info", "program.py", "cupy"), ("notes", "__init__.py", None)],
)
def test_a_library_is_known_in_any_folder_that_pip_put_it_in(record, file, library, mocks):
    body = install_package("cupy", PACKAGE, target="my [tools]") + "cupy.add(cuda)"
    Path("my [tools]", record).mkdir()
    (site,) = profile(*mock_program(body))["sites"]
    assert (Path(site["file"]).name, site["library"]) == (file, library)


@pytest.mark.parametrize("python", PYTHONS)
def test_code_that_takes_the_place_of_freed_code_gets_its_own_line(python, mocks):
    body = """
        for line in range(1, 200):
            exec(compile("\\n" * (line - 1) + "cuda.mock_launch(b'k', 1, 10)", "/cell.py", "exec"))
    """
    result = profile(python, *mock_program(body)[1:])
    assert sorted(site["line"] for site in result["sites"]) == list(range(1, 200))


def test_a_thread_with_no_frame_of_the_user_is_labelled(mocks):
    backward = """
import ctypes, threading
def backward(cuda):
    ctypes.CDLL(None).prctl(15, b"pt_autograd_0")
    cuda.mock_launch(b"gradient", 3, 1000)
def run(cuda):
    thread = threading.Thread(target=backward, args=(cuda,))
    thread.start()
    thread.join()
"""
    (site,) = profile(*mock_program(install_package("torch", backward) + "torch.run(cuda)"))[
        "sites"
    ]
    assert (site["file"], site["line"], site["calls"]) == (None, None, 3)
    assert "backward pass" in site["function"]


def test_a_program_that_is_installed_or_given_as_text_has_sites(mocks):
    program = mock_program(
        "", start=install_package("trainer", "def main(cuda):\n    cuda.mock_launch(b'k', 1, 10)\n")
    )
    source = (
        Path(program[1]).read_text()
        + "cuda.mock_init()\ntrainer.main(cuda)\ncuda.mock_launch(b'k', 1, 10)"
    )
    sites = profile(sys.executable, "-c", source)["sites"]
    assert {(Path(site["file"]).name, site["line"]) for site in sites} == {
        ("__init__.py", 2),
        ("<string>", len(source.splitlines())),
    }


def test_a_line_that_may_hold_a_secret_is_not_quoted(mocks):
    hidden = [
        "API_KEY='hunter2'",
        "api_key: str = 'hunter2'",
        "os.environ['HF_TOKEN'] = 'hunter2'",
        "pass  # the password is hunter2",
        "str('postgres://me:hunter2@host/base')",
        "str('hf_hunter2AbCdEfGhIjKlMnOpQrStUv')",
    ]
    shown = ["token = 1", "str('cuda')", "cudaMemcpyDeviceToHost = 1  # back"]
    lines = [f"run(name, 1, 10); {rest}" for rest in hidden + shown]
    program = mock_program("\n".join(["run, name = cuda.mock_launch, b'k'", *lines]))
    result = profile("-o", "saved.db", *program)
    sites = sorted(result["sites"], key=lambda site: site["line"])
    assert [site["source"] for site in sites] == [None] * len(hidden) + lines[len(hidden) :]
    assert b"hunter2" not in Path("saved.db").read_bytes()


def test_a_relative_path_is_not_quoted_from_another_folder(mocks):
    Path("inner").mkdir()
    Path("inner/step.py").write_text("cuda.mock_launch(b'k', 1, 10)")
    Path("step.py").write_text("another = 'file'")
    body = "import runpy; os.chdir('inner'); runpy.run_path('step.py', globals())"
    (site,) = profile(*mock_program(body))["sites"]
    assert (site["file"], site["line"], site["source"]) == ("step.py", 1, None)


def test_a_cell_is_the_user_s_and_not_its_shell_s(mocks):
    shell = "def run(cell, names):\n    exec(compile(cell, '<ipython-input-1-ab>', 'exec'), names)"
    cell = "\n\ncuda.mock_launch(b'k', 1, 10)"
    body = f"{install_package('IPython', shell)}IPython.run({cell!r}, globals())"
    (site,) = profile(*mock_program(body))["sites"]
    assert (site["file"], site["line"]) == ("<ipython-input-1-ab>", 3)


def test_a_module_s_load_is_not_counted_as_a_line_s_call(mocks):
    body = "cuda.mock_call(b'cuLibraryLoadData'); cuda.mock_launch(b'k', 3, 10)"
    assert [site["calls"] for site in profile(*mock_program(body))["sites"]] == [3]


def test_a_file_that_changed_is_not_quoted(mocks):
    rewriting = "launch(1); time.sleep(0.02); open(__file__, 'w').write('other\\n' * 99)"
    (site,) = profile(*mock_program(rewriting))["sites"]
    assert site["line"] and site["source"] is None


NATIVE = """
void mock_init(void), mock_launch(const char *, int, int);
__attribute__((noinline)) void take_turn(int turn)
{
    if (turn % 3)
        mock_launch("often", 1, 1000); // often
    else
        mock_launch("seldom", 1, 1000); // seldom
}
int main(void)
{
    mock_init();
    for (int turn = 0; turn < 30; turn++)
        take_turn(turn);
}
"""


def link_with_mocks(compiler, *words):
    libraries = [MOCKS / "libcuda.so.1", MOCKS / "libcupti.so.13", f"-Wl,-rpath,{MOCKS}"]
    subprocess.run([compiler, *words, "-Wl,--no-as-needed", *libraries], check=True)


def build_native(*options, output="native", source=NATIVE, compiler="cc"):
    Path("native.c").write_text(source)
    link_with_mocks(compiler, *options, "native.c", "-o", output)


def calls_by_line(result):
    return {site["line"]: site["calls"] for site in result["sites"]}


def native_lines():
    return {line_of("often", "native.c"): 20, line_of("seldom", "native.c"): 10}


@pytest.mark.parametrize("options", [["-g"], ["-g", "-no-pie"]], ids=["movable", "fixed"])
def test_native_code_has_lines(options, mocks):
    build_native(*options)
    assert calls_by_line(profile("./native")) == native_lines()


def test_a_library_of_the_user_is_nearer_than_the_python_that_calls_it(mocks):
    build_native("-g", "-shared", "-fPIC", output="libown.so")
    body = "own = ctypes.CDLL('./libown.so'); os.chdir('/'); own.main()"
    assert calls_by_line(profile(*mock_program(body, start=""))) == native_lines()


def test_a_stripped_function_does_not_take_its_neighbour_s_name(mocks):
    source = "void neighbour(void) {}" + NATIVE.replace("__attribute__", "static __attribute__")
    build_native("-s", "-rdynamic", source=source)
    assert [site["function"] for site in profile("./native")["sites"]] == ["main"]


THREAD = """#include <thread>
extern "C" void mock_init(), mock_launch(const char *, int, int);
int main()
{
    mock_init();
    std::thread([] {
        mock_launch("k", 1, 10); // inlined
        asm("");
    }).join();
}
"""


def test_a_lambda_that_is_inlined_into_the_standard_library_has_its_line(mocks):
    build_native("-g", "-O2", source=THREAD, compiler="c++")
    assert calls_by_line(profile("./native")) == {line_of("inlined", "native.c"): 1}


def test_without_debug_information_it_is_the_function(mocks):
    build_native()
    result = profile("./native")
    assert [(site["function"], site["line"], site["calls"]) for site in result["sites"]] == [
        ("take_turn", None, 30)
    ]
    assert "build it with -g" in notes(result)
    assert result["dropped_records"] == 0


def test_a_program_that_was_built_again_gives_no_lines(mocks):
    build_native("-g")
    result = profile("sh", "-c", "./native && touch -d tomorrow native")
    assert calls_by_line(result) == {None: 30}
    assert "has gone or changed" in notes(result)


def test_an_unknown_interpreter_gets_native_sites_and_a_note(mocks):
    Path("future.c").write_text(
        "const unsigned long Py_Version = 0x036300f0; int Py_IsInitialized(void) { return 1; }"
    )
    build_native("-g", "-rdynamic", "future.c")
    result = profile("./native")
    assert calls_by_line(result) == native_lines()
    assert "its call sites are native" in notes(result)


THRUST_AND_KERNELS = """#include <thrust/device_vector.h>
#include <thrust/reduce.h>
template <typename T> __global__ void fill(T *x) { x[threadIdx.x] = 1; }
int main()
{
    thrust::device_vector<float> x(32);
    for (int turn = 0; turn < 3; turn++) {
        fill<<<1, 32>>>(x.data().get()); // launch
        thrust::reduce(x.begin(), x.end()); // algorithm
    }
}
"""


@pytest.mark.parametrize("compiler", ["warpwatch", "nvcc"])
def test_cuda_code_has_lines_past_stubs_and_thrust(compiler, request):
    Path("program.cu").write_text(THRUST_AND_KERNELS)
    if compiler == "nvcc":
        request.getfixturevalue("gpu")
        subprocess.run(
            ["nvcc", "-g", "-O2", "-arch=native", "program.cu", "-o", "program"], check=True
        )
    else:
        warpwatch("nvcc", "-g", "program.cu", "-o", "program")
    sites = {site["line"]: site for site in profile("./program")["sites"]}
    assert {Path(site["file"] or site["function"]).name for site in sites.values()} == {
        "program.cu"
    }
    launch, algorithm = (sites[line_of(mark, "program.cu")] for mark in ("launch", "algorithm"))
    assert (launch["calls"], launch["library"]) == (3, None) and launch["kernel_ns"] > 0
    assert algorithm["library"] == "thrust" and algorithm["kernel_ns"] > 0


KINDS_OF_KERNEL = """__device__ int total;
namespace space { template <int N> __global__ void templated(int *x) { *x = N; } }
static __global__ void
local(int *x)
{
    *x = 1;
}
extern "C" __global__ void plain(int *x) { *x = 2; }
__global__ void fill(int *x) { *x = 3; }
static void fill(int *x, int blocks)
{
    fill<<<blocks, 1>>>(x); // launch
    asm("");
}
int main()
{
    static int *x;
    cudaGetSymbolAddress((void **)&x, total);
    space::templated<1><<<1, 1>>>(x); // launch
    local<<<1, 1>>>(x); // launch
    plain<<<1, 1>>>(x); // launch
    fill(x, 1);
}
"""

# Enough of NVIDIA's runtime for the code that nvcc writes.
RUNTIME = """
void mock_init(void), mock_launch(const char *, int, int);
static const char *functions[9], *names[9];
static int count;
void *__cudaRegisterFatBinary(void) { mock_init(); return names; }
void __cudaRegisterFunction(void *image, char *function, char *name)
{ functions[count] = function; names[count++] = name; }
int __cudaGetKernel(char **kernel, char *function) { *kernel = function; return 0; }
int cudaLaunchKernel(char *kernel)
{
    for (int i = 0; i < count; i++)
        if (functions[i] == kernel) mock_launch(names[i], 1, 10);
    return 0;
}
int __cudaLaunchKernel(char *kernel) { return cudaLaunchKernel(kernel); }
int cudaGetSymbolAddress(void) { return 0; }
int __cudaPushCallConfiguration(void) { return 0; }
int __cudaPopCallConfiguration(void) { return 0; }
void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaInitModule(void) {}
void __cudaRegisterVar(void) {}
"""


@pytest.mark.parametrize("compiler", ["nvcc", "warpwatch"])
def test_a_launch_has_its_own_line_and_not_its_kernel_s(compiler, mocks):
    Path("program.cu").write_text(KINDS_OF_KERNEL)
    if compiler == "warpwatch":
        warpwatch("nvcc", "-g", "-O2", "program.cu", "-o", "program")
    elif shutil.which("nvcc"):
        subprocess.run(["nvcc", "-g", "-O2", "-c", "program.cu"], check=True)
        build_native("-shared", "-fPIC", source=RUNTIME, output="libcudart.so")
        link_with_mocks("c++", "program.o", "./libcudart.so", "-o", "program")
    else:
        pytest.skip("needs nvcc")
    launches = [site["source"] for site in profile("./program")["sites"] if site["kernel_ns"]]
    assert [source.endswith("// launch") for source in launches] == [True] * 4, launches


def test_sites_are_saved_merged_traced_and_drawn(mocks, browser):
    program = mock_program("cuda.mock_launch(b'k', 5, 1000)  # <b>marked")
    first = profile("-o", "one.db", "--trace", "trace.json", "--html", "page.html", *program)
    (site,) = first["sites"]
    shutil.copy("one.db", "two.db")
    Path("program.py").unlink()
    merged = result_of("profile", "-i", RECORDED / "vector_add.db", "one.db", "two.db")
    (both,) = merged["sites"]
    assert (both["line"], both["source"], both["calls"]) == (site["line"], site["source"], 10)

    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    lines = [
        event["args"].get("line")
        for event in events
        if event.get("name") in ("k", "cuLaunchKernel")
    ]
    assert lines == [site["line"]] * 10
    browser.open("page.html")
    assert "# <b>marked" in browser.text() and "5 calls: kernels 5.00 µs" in browser.text()


MANAGED = "__managed__ int total; __global__ void k() { total++; }"
PARENT = "__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }"
PLAIN = "__device__ int total; __global__ void k() { total++; }"


@pytest.mark.parametrize(
    ("source", "told"),
    [(MANAGED, {"managed memory"}), (PARENT, {"child kernels"}), (PLAIN, set())],
    ids=["variable", "parent", "plain"],
)
def test_a_module_tells_what_goes_unrecorded(source, told, mocks):
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    Path("module.cu").write_text(source)
    subprocess.run(
        [
            "nvcc",
            "-arch=sm_90",
            "-rdc=true",
            "-dlink",
            "-cubin",
            "module.cu",
            "-lcudadevrt",
            "-o",
            "module.cubin",
        ],
        check=True,
    )
    body = """
        image = open("module.cubin", "rb").read()
        cuda.mock_load_module(image, len(image))
        launch(1)
    """
    result = profile(*mock_program(body))
    assert {
        words for words in ("managed memory", "child kernels") if words in notes(result)
    } == told


def test_an_allocation_of_unified_memory_is_told_once(mocks):
    result = profile(*mock_program("for _ in range(3): cuda.mock_call(b'cuMemAllocManaged')"))
    assert notes(result).count("page faults and migrations are not recorded") == 1
