"""How truthful, steady and quick `run` is, beside its peers."""

import statistics
import time
from pathlib import Path

from harness import (
    BUILD,
    EXAMPLES,
    KERNELS,
    first_device,
    need_gpu,
    need_module,
    need_program,
    output_of,
    report,
    seconds_of,
    warpwatch,
)

SPINS_US = (2, 10, 100)


def spin_cycles(spin_us: int) -> int:
    return round(spin_us * first_device()["clock_mhz"])


def spins() -> None:
    """Kernels that spin for a known time."""
    need_gpu()
    for spin_us in SPINS_US:
        cycles = spin_cycles(spin_us)
        result = warpwatch("run", KERNELS / "spin.cu", f"cycles={cycles}", "--clocks")
        true_us = cycles / result["time"]["sm_clock_mhz"]
        over_us = result["time"]["median_ns"] / 1e3 - true_us
        report(f"{spin_us} µs: warpwatch is over by, µs", over_us, at_most=1.1)
        cold = {
            row["clock"]: row["median_ns"] for row in result["clocks"] if row["cache"] == "cold"
        }
        gap_us = abs(cold["events"] - cold["cupti"]) / 1e3
        report(f"{spin_us} µs: events and CUPTI differ by, µs", gap_us, max(0.5, spin_us / 100))


def spins_of_peers() -> None:
    """The same kernels under Triton's do_bench and CuPy's benchmark."""
    need_gpu()
    cupy = need_module("cupy")
    profiler = need_module("cupyx.profiler")
    triton = need_module("triton.testing")
    kernel = cupy.RawKernel((KERNELS / "spin.cu").read_text(), "spin")
    for spin_us in SPINS_US:

        def launch(cycles: int = spin_cycles(spin_us)) -> None:
            kernel((1,), (1,), (cupy.int64(cycles),))

        triton_us = triton.do_bench(launch, return_mode="median") * 1e3
        cupy_us = statistics.median(profiler.benchmark(launch, n_repeat=500).gpu_times[0]) * 1e6
        report(f"{spin_us} µs: Triton is over by, µs", triton_us - spin_us)
        report(f"{spin_us} µs: CuPy is over by, µs", cupy_us - spin_us)


def repeatability() -> None:
    """Ten runs of the vector add."""
    need_gpu()
    times = [warpwatch("run", EXAMPLES / "add.cu")["time"]["median_ns"] for _ in range(10)]
    report("median, µs", statistics.median(times) / 1e3)
    report("slowest over fastest, %", 100 * (max(times) / min(times) - 1), at_most=1)


def edit_to_answer() -> None:
    """From an edit of the vector add to a checked time."""
    need_gpu()
    nvcc, profiler = need_program("nvcc"), need_program("ncu")
    ours, theirs = [], []
    for _ in range(3):
        # Both functions change, so that neither comes from a cache.
        edit = f"a[i] + b[i] + {time.time_ns()}e-30f"
        source = (EXAMPLES / "add.cu").read_text().replace("a[i] + b[i]", edit)
        Path("add.cu").write_text(source)
        Path("main.cu").write_text(source + (KERNELS / "add_main.cu").read_text())
        ours.append(seconds_of(BUILD / "bin" / "warpwatch", "run", "add.cu"))
        compile_s = seconds_of(nvcc, f"-arch={first_device()['architecture']}", "main.cu")
        theirs.append(compile_s + seconds_of(profiler, "--clock-control", "none", "./a.out"))
    report("warpwatch run, s", statistics.median(ours))
    report("nvcc and Nsight Compute, s", statistics.median(theirs))
    report("ratio", statistics.median(ours) / statistics.median(theirs), at_most=1 / 3)


def launch_cost() -> None:
    """A checked launch from C, with four arguments."""
    need_gpu()
    lines = output_of(need_program(BUILD / "bench" / "launch_cost"), "idle.cubin").splitlines()
    checked, bare = (statistics.median(float(line.split()[i]) for line in lines) for i in (0, 1))
    report("ww_kernel_launch, µs", checked / 1e3)
    report("cuLaunchKernel, µs", bare / 1e3)
    report("ratio", checked / bare, at_most=1.1)


def cpu_add() -> None:
    """The vector add on the CPU, beside an -O3 -march=native OpenMP loop."""
    peer = need_program(BUILD / "bench" / "openmp_add")
    words = ["--device", "cpu", "--cache", "warm", "--samples", 60, "--no-check"]
    ours, theirs = [], []
    for _ in range(3):
        ours.append(warpwatch("run", EXAMPLES / "add.cu", *words)["time"]["median_ns"])
        theirs.append(float(output_of(peer)))
    report("warpwatch, ms", statistics.median(ours) / 1e6)
    report("OpenMP, ms", statistics.median(theirs) / 1e6)
    report("ratio", statistics.median(ours) / statistics.median(theirs), at_most=1.2)


BENCHMARKS = (spins, repeatability, edit_to_answer, launch_cost, cpu_add, spins_of_peers)
