"""Running the command as a user would."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WARPWATCH_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin" / "warpwatch"
EXAMPLES = ROOT / "examples"

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
ADD = f"""
__global__ void add(const float *a, const float *b, float *c, int n)
{{
    {INDEX}
    if (i < n) c[i] = a[i] + b[i];
}}
"""
# Without its barriers it is faster and has a race, which changes no output.
BARRIER = f"""#define SYNC 1
__global__ void k(const int *a, int *c, int n)
{{
    __shared__ int kept[256];
    {INDEX}
    kept[threadIdx.x] = a[i];
#if SYNC
    for (int turn = 0; turn < 200; turn++) __syncthreads();
#endif
    int neighbour = kept[threadIdx.x ? threadIdx.x - 1 : 0];
    c[i] = a[i] + (neighbour == -123456789);
}}
"""
# Without SYNC it counts on a warp's lock step, which is only warned of. Takes n=32 --block 32.
LOCK_STEP = """#define SYNC 1
__global__ void k(const int *a, int *c, int n)
{
    __shared__ volatile int kept[32];
    kept[threadIdx.x] = a[threadIdx.x];
#if SYNC
    __syncwarp();
#endif
    c[threadIdx.x] = a[threadIdx.x] + (kept[31 - threadIdx.x] == -123456789);
}
"""
QUICK = ["--samples", "2", "--cache", "warm"]


def elementwise(kernel, reference):
    """A kernel and a reference `host`, which give y[i] those expressions of v = x[i]."""
    return f"""#include <math.h>
    __global__ void k(const float *x, float *y, int n) {{ {INDEX}
        if (i < n) {{ float v = x[i]; y[i] = {kernel}; }} }}
    void host(const float *x, float *y, int n) {{
        for (int i = 0; i < n; i++) {{ float v = x[i]; y[i] = {reference}; }} }}"""


def waste_time(steps):
    """Code that leaves `never_zero` so, which no compiler sees: it would drop the loop."""
    return (
        "unsigned never_zero = i + 1; "
        f"for (int step = 0; step < {steps}; step++) never_zero ^= never_zero >> 1;"
    )


def warpwatch(*words, status=0, env=None, **options):
    """Runs the command and checks its exit status."""
    done = subprocess.run(
        [PROGRAM, *map(str, words)],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=240,
        env={**os.environ, **(env or {})},
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def result_of(*words, **options):
    return json.loads(warpwatch(*words, "--json", "-", **options).stdout)


def processes_in(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (entry / "cwd").readlink() == folder and int(entry.name) != os.getpid():
                found.append((entry / "cmdline").read_bytes())
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Bench:
    """Runs kernels on one device, from files in the current folder."""

    def __init__(self, device):
        self.device = device

    def words(self, source, words, command="run"):
        if not isinstance(source, Path):
            Path("kernel.cu").write_text(source)
            source = "kernel.cu"
        return [command, source, "--device", self.device, *QUICK, *words]

    def run(self, source, *words, **options):
        return result_of(*self.words(source, words), **options)

    def screen(self, source, *words, **options):
        return warpwatch(*self.words(source, words), **options).stdout

    def error(self, source, *words, status=2, **options):
        done = warpwatch(*self.words(source, words), status=status, **options)
        assert done.stdout == ""
        return done.stderr

    def values(self, source, name, *words):
        return self.run(source, "--print", name, *words)["printed"][-1]["values"]
