"""Three workloads in CUDA C, Thrust, PyCUDA, CuPy, Taichi and warpwatch: speed and lines of code.

Code. Each contestant is a file of contestants/. It takes host arrays and gives a host result. All
use the same plain algorithm, with fast math for the Lyapunov sweep where the tool has the switch.

Lines. A comment `count: WORKLOAD` starts a region, and `count: all` one that counts for each. A
line of a region counts if it has a letter or a digit and is no comment. Imports, error handling,
copies and kernels inside strings all count. No line is over 100 columns.

Time. Each contestant is a process. The host's clock times a batch of calls of about 20 ms and one
wait for the device, after an untimed call. The contestants take turns for 9 rounds, and the median
is given. The sweep's and the add's arrays stay on the device; each sum goes from host to host.

Agreement. Each result is checked against NumPy's: see comparison_workloads.py.
"""

import argparse
import importlib.util
import os
import re
import select
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy
from comparison_views import Entry, Results, chart, table
from comparison_workloads import STEPS, DisagreementError, Workload, workloads

from harness import BUILD, ROOT, first_device, output_of

SOURCES = ROOT / "bench" / "contestants"
ROUNDS = 9
BATCH_SECONDS = 0.02
TIME_LIMIT_SECONDS = 60


@dataclass(frozen=True)
class Contestant:
    name: str
    source: Path
    module: str = ""
    program: str = ""
    needs_gpu: bool = True

    def lacks(self, device: str) -> list[str]:
        is_missing = {
            "a GPU": self.needs_gpu and device != "cuda",
            self.module: self.module and not importlib.util.find_spec(self.module),
            self.program: self.program and not shutil.which(self.program),
        }
        return [need for need, missing in is_missing.items() if missing]


CONTESTANTS = (
    Contestant("CUDA C", SOURCES / "cuda_c.cu", program="nvcc"),
    Contestant("Thrust", SOURCES / "thrust.cu", program="nvcc"),
    Contestant("PyCUDA", SOURCES / "with_pycuda.py", module="pycuda", program="nvcc"),
    Contestant("CuPy arrays", SOURCES / "cupy_arrays.py", module="cupy"),
    Contestant("CuPy RawKernel", SOURCES / "cupy_raw.py", module="cupy"),
    Contestant("CuPy ElementwiseKernel", SOURCES / "cupy_elementwise.py", module="cupy"),
    Contestant("Taichi", SOURCES / "with_taichi.py", module="taichi", needs_gpu=False),
    Contestant("warpwatch.numpy", SOURCES / "warpwatch_arrays.py", needs_gpu=False),
    Contestant("warpwatch, Python", SOURCES / "with_warpwatch.py", needs_gpu=False),
    Contestant("warpwatch, C", SOURCES / "with_warpwatch.c", program="cc", needs_gpu=False),
)


def count_lines(source: str, workload: str) -> int:
    count, is_counted = 0, False
    for line in source.splitlines():
        if marker := re.fullmatch(r"(?://|#) count: (.*)", line):
            is_counted = not {workload, "all"}.isdisjoint(marker[1].split())
        elif is_counted and re.search(r"\w", line) and not re.match(r"\s*(//|/\*|# )", line):
            count += 1
    return count


@cache
def command_of(source: Path, folder: Path) -> list[object]:
    """Compiles the source if it needs it."""
    if source.suffix == ".py":
        return [sys.executable, SOURCES / "runner.py", source]
    program = folder / source.stem
    files = [source, SOURCES / "runner.c", "-o", program, "-O3"]
    if source.suffix == ".cu":
        options = ["-arch=native", "-std=c++17", "--use_fast_math", "--extended-lambda"]
        output_of("nvcc", *files, *options)
    else:
        link = ["-L", BUILD / "lib", "-lwarpwatch", f"-Wl,-rpath,{BUILD / 'lib'}"]
        output_of("cc", *files, "-I", ROOT / "include", *link)
    return [program]


class Runner:
    """The process of one contestant on one workload. contestants/runner.py has the protocol."""

    def __init__(self, contestant: Contestant, workload: Workload, folder: Path) -> None:
        self.source, self.workload, self.folder = contestant.source, workload, folder
        self.entry = Entry(contestant.name, count_lines(self.source.read_text(), workload.name))
        self.log = folder / f"{self.source.name}.{workload.name}.log"
        self.output = self.log.with_suffix(".output")
        self.process: subprocess.Popen[bytes] | None = None
        self.calls = 1
        self.rounds: list[float] = []

    def attempt(self, step: Callable[..., None], *arguments: object) -> None:
        """Takes the step unless an earlier one failed. A failure stops this contestant alone."""
        if self.entry.failure:
            return
        try:
            step(self, *arguments)
        except (RuntimeError, OSError, subprocess.TimeoutExpired, DisagreementError) as error:
            self.entry.failure = str(error)
            if self.process:
                self.process.kill()
                self.process.wait()
                self.entry.failure += "\n" + self.log.read_text(errors="replace")[-2000:]

    def start(self, inputs: Path, device: str) -> None:
        command = command_of(self.source, self.folder)
        arguments = [self.workload.name, self.workload.inputs.shape[1], STEPS, inputs, self.output]
        path = os.pathsep.join([str(BUILD / "python"), *sys.path[1:]])
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command + arguments],
                env=os.environ | {"WARPWATCH_DEVICE": device, "PYTHONPATH": path},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )
        self.seconds_of_call(1)

    def seconds_of_call(self, calls: int) -> float:
        self.process.stdin.write(b"%d\n" % calls)
        if not select.select([self.process.stdout], [], [], TIME_LIMIT_SECONDS)[0]:
            raise RuntimeError(f"no answer in {TIME_LIMIT_SECONDS} s")
        answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError(f"exited with {self.process.wait(TIME_LIMIT_SECONDS)}")
        return float(answer) / calls

    def choose_batch(self) -> None:
        # The first batches also pay for a pool's growth, and for the wait at their end.
        for most_calls in (2, 20, 10_000):
            seconds = self.seconds_of_call(self.calls)
            self.calls = min(most_calls, max(1, round(BATCH_SECONDS / seconds)))

    def time_round(self) -> None:
        self.seconds_of_call(1)
        self.rounds.append(self.seconds_of_call(self.calls))

    def finish(self) -> None:
        self.process.communicate(timeout=TIME_LIMIT_SECONDS)
        if self.process.returncode != 0:
            raise RuntimeError(f"exited with {self.process.returncode}")
        self.workload.check(numpy.fromfile(self.output, "float32"))
        self.output.unlink()
        low, median, high = statistics.quantiles(self.rounds)
        self.entry.seconds, self.entry.spread = median, (high - low) / median


def race(field: list[Contestant], workload: Workload, device: str, folder: Path) -> list[Entry]:
    """All compile at once, and have done so before any is timed."""
    inputs = folder / "inputs"
    workload.inputs.tofile(inputs)
    runners = [Runner(contestant, workload, folder) for contestant in field]
    with ThreadPoolExecutor(len(runners)) as pool:
        list(pool.map(lambda runner: runner.attempt(Runner.start, inputs, device), runners))
        for runner in runners:
            runner.attempt(Runner.choose_batch)
        for first in range(ROUNDS):
            # None always follows the same other.
            for runner in runners[:: -1 if first % 2 else 1]:
                runner.attempt(Runner.time_round)
        list(pool.map(lambda runner: runner.attempt(Runner.finish), runners))
    return [runner.entry for runner in runners]


def print_results(results: Results) -> bool:
    """Returns whether all ran and agreed."""
    print(f"\n{table(results)}\n")
    entries = [(title, entry) for title, entries in results.items() for entry in entries]
    failed = [(title, entry) for title, entry in entries if entry.failure]
    for title, entry in failed:
        print(f"FAILED: {entry.contestant}: {title}: {entry.failure.strip()}\n")
    print(f"{len(entries) - len(failed)} of {len(entries)} results agree with NumPy's.")
    title, entry = max(entries, key=lambda pair: pair[1].spread)
    print(f"The widest interquartile range is {entry.spread:.1%}: {entry.contestant}: {title}.")
    return not failed


def compare(svg: Path) -> bool:
    device = first_device()
    field = []
    for contestant in CONTESTANTS:
        if lacks := contestant.lacks(device["kind"]):
            print(f"Skipped {contestant.name}: needs {' and '.join(lacks)}.", flush=True)
        else:
            field.append(contestant)
    with tempfile.TemporaryDirectory() as folder:
        results = {
            workload.title: race(field, workload, device["kind"], Path(folder))
            for workload in workloads(device["kind"])
        }
    all_agree = print_results(results)
    svg.write_text(chart(results, device["name"]), encoding="utf-8")
    print(f"Measured on {device['name']}. The chart is {svg}.")
    return all_agree


def tools() -> None:
    """Lyapunov, add and sum in CUDA C, Thrust, PyCUDA, CuPy, Taichi and warpwatch."""
    if not compare(BUILD / "comparison.svg"):
        raise RuntimeError("a contestant failed")


BENCHMARKS = (tools,)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--svg", type=Path, default=BUILD / "comparison.svg", help="the chart")
    sys.exit(0 if compare(parser.parse_args().svg) else 1)
