"""The cell magic, in a real IPython kernel."""

import os
import sys

import pytest
from jupyter_client import KernelManager

from support import processes_in, wait_until

PROGRAM = """#include <cstdio>
#include <cstdlib>
__global__ void fill(int *x) { x[threadIdx.x] = 3 * threadIdx.x; }
int main(int argc, char **argv)
{
    int *x, count = argc > 1 ? atoi(argv[1]) : 32, last = 0;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    while (count < 0) { fclose(fopen("waiting", "w")); }
    cudaMalloc(&x, 32 * sizeof(int));
    fill<<<1, count>>>(x);
    cudaMemcpy(&last, x + count - 1, sizeof last, cudaMemcpyDeviceToHost);
    printf("last is %d on %s\\n", last, device.name);
}
"""


class Notebook:
    def __init__(self, folder, device):
        self.folder = folder
        self.manager = KernelManager(
            transport="ipc", ip=str(folder / "k"), connection_file=str(folder / "kernel.json")
        )
        self.manager.kernel_spec.argv[0] = sys.executable
        environment = {**os.environ, "WARPWATCH_DEVICE": device, "IPYTHONDIR": str(folder)}
        self.manager.start_kernel(cwd=folder, env=environment)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=120)

    def run(self, cell):
        """Returns the cell's status, and all that it showed."""
        shown = []

        def keep(message):
            content = message["content"]
            shown.extend([content.get("text", ""), *content.get("traceback", [])])

        reply = self.client.execute_interactive(
            cell, output_hook=keep, timeout=240, stop_on_error=False, allow_stdin=False
        )
        return reply["content"]["status"], "".join(shown)


def open_notebook(folder, device):
    opened = Notebook(folder, device)
    try:
        assert opened.run("%load_ext warpwatch") == ("ok", "")
        yield opened
    finally:
        opened.client.stop_channels()
        opened.manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    yield from open_notebook(tmp_path_factory.mktemp("cpu"), "cpu")


@pytest.fixture
def gpu_notebook(gpu, tmp_path_factory):
    yield from open_notebook(tmp_path_factory.mktemp("gpu"), "cuda")


pytestmark = pytest.mark.xdist_group("notebook")


def test_a_cell_runs_its_program(notebook):
    status, shown = notebook.run("%%cuda -- 8\n" + PROGRAM)
    assert status == "ok" and shown.startswith("last is 21 on ") and "CPU" in shown


def test_a_cell_runs_on_the_gpu_where_there_is_nvcc(gpu_notebook):
    _, compiler = gpu_notebook.run(
        "from warpwatch._notebook import find_gpu_compiler; print(find_gpu_compiler())"
    )
    if compiler == "None\n":
        pytest.skip("needs nvcc")
    status, shown = gpu_notebook.run("%%cuda\n" + PROGRAM)
    assert status == "ok" and "last is 93 on " in shown and "CPU" not in shown


def test_check_gives_the_line_of_the_cell_and_no_traceback(notebook):
    status, shown = notebook.run("%%cuda check -- 33\n" + PROGRAM)
    assert status == "error" and " cell.cu:4: " in shown
    assert shown.endswith("warpwatch check exited with status 1") and "Traceback" not in shown


def test_explain_shows_its_result(notebook):
    status, shown = notebook.run("%%cuda explain\n" + PROGRAM)
    assert status == "ok" and "fill in cell.cu" in shown
    status, shown = notebook.run("%%cuda explain\n" + PROGRAM.replace("3 *", "4 *"))
    assert status == "ok" and "main() was not run again" in shown


def test_mistakes_are_named(notebook):
    status, shown = notebook.run("%%cuda\nint main() { return missing; }")
    assert status == "error" and "cell.cu:2" in shown and "missing" in shown
    status, shown = notebook.run("%%cuda chekc\n" + PROGRAM)
    assert status == "error" and "not `chekc`" in shown


def test_an_interrupt_ends_the_program(notebook):
    notebook.client.execute("%%cuda -- -1\n" + PROGRAM, stop_on_error=False)
    wait_until((notebook.folder / "waiting").exists)
    notebook.manager.interrupt_kernel()
    assert notebook.run("print(1 + 1)") == ("ok", "2\n")
    wait_until(lambda: len(processes_in(notebook.folder)) == 1)
