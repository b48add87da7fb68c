"""What profiling costs a program, and how the report scales."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import BUILD, ROOT, UnavailableError, need_gpu, need_module, output_of, report

PROGRAMS = ROOT / "bench" / "programs"
LOOP = [sys.executable, PROGRAMS / "launch_loop.py"]
PROFILE = [BUILD / "bin" / "warpwatch", "profile", "--json", "profile.json"]


def slowdown(launches: int, spin_ns: int) -> float:
    def loop_seconds(*prefix: object) -> float:
        return json.loads(output_of(*prefix, *LOOP, launches, spin_ns))["loop_s"]

    pairs = [(loop_seconds(), loop_seconds(*PROFILE)) for _ in range(5)]
    alone, profiled = (statistics.median(times) for times in zip(*pairs, strict=True))
    report(f"{spin_ns} ns kernels: microseconds a launch, alone", 1e6 * alone / launches)
    return profiled / alone


def profiler_overhead() -> None:
    """A CuPy loop under `profile`, over the same loop alone; medians of five turns."""
    need_gpu()
    need_module("cupy")
    report("launch-bound loop", slowdown(50_000, 0), at_most=1.7)
    report("kernels of 100 microseconds", slowdown(3000, 100_000), at_most=1.02)


def profiler_against_torch() -> None:
    """A launch-bound PyTorch loop under `profile`, and under its own profiler with stacks."""
    need_gpu()
    need_module("torch")
    loop = [sys.executable, PROGRAMS / "torch_launch_loop.py", 30_000]
    alone, ours, theirs = (
        json.loads(output_of(*words))["loop_s"]
        for words in (loop, [*PROFILE, *loop], [*loop, "stacks"])
    )
    report("microseconds a launch, alone", 1e6 * alone / loop[-1])
    report("under PyTorch's profiler with stacks", theirs / alone)
    report("under profile", ours / alone, at_most=theirs / alone)


def profiler_remedies() -> None:
    """The time that a finding says is at stake, and what its remedy then saves."""
    need_gpu()
    need_module("cupy")
    need_module("torch")
    for rule in ("sync-in-loop", "fusable-kernels", "tiny-grid", "tensor-cores-unused"):
        program = [sys.executable, PROGRAMS / "remedies.py", rule]
        before_s, after_s = json.loads(output_of(*program, "compare"))
        output_of(*PROFILE, *program)
        findings = json.loads(Path("profile.json").read_text())["findings"]
        stake_ns = sum(found["stake_ns"] for found in findings if found["rule"] == rule)
        report(f"{rule}: ms before", 1e3 * before_s)
        report(f"{rule}: ms at stake", stake_ns / 1e6, at_least=0.5)
        report(f"{rule}: ms saved", 1e3 * (before_s - after_s), at_least=0.5)


def peak_memory_bytes(process: subprocess.Popen[str]) -> int:
    """Of that process alone, which the kernel's account at its end would not give."""
    peak = 0
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmRSS:"):
                peak = max(peak, int(line.split()[1]) * 1024)
        time.sleep(0.05)
    return peak


def profile_launches(launches: int, *program: object) -> dict[str, Any]:
    words = [str(word) for word in (*PROFILE, *program)]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        report_bytes = peak_memory_bytes(process)
        ended_s = time.time()
        output = process.communicate()[0]
    result = json.loads(Path("profile.json").read_text())
    recorded = max(row["calls"] for row in result["kernels"])
    lost = launches - recorded + result["dropped_records"]
    report(f"{launches} launches: records lost", lost, at_most=0)
    summary_s = ended_s - result["runs"][0]["end_ns"] / 1e9
    return {"output": output, "summary_s": summary_s, "report_bytes": report_bytes}


def profile_cupy(launches: int) -> dict[str, Any]:
    """The loop warms up with one launch more."""
    return profile_launches(launches + 1, *LOOP, launches, 0)


def profiler_million() -> None:
    """A million launches from CuPy, with four API calls each."""
    need_gpu()
    need_module("cupy")
    output_of(*LOOP, 1, 0)  # CuPy compiles once, which takes memory
    # A child's peak starts at its parent's size, so a small program stands between the two.
    alone = json.loads(output_of("timeout", 600, *LOOP, 1000, 0))
    figures = profile_cupy(10**6)
    added_bytes = json.loads(figures["output"])["memory_bytes"] - alone["memory_bytes"]
    report("MB added to the program", added_bytes / 1e6, at_least=0, at_most=100)
    report("seconds to summarise", figures["summary_s"], at_most=10)


def report_growth(profile: Callable[[int], dict[str, Any]]) -> None:
    # The short report's time is the noisier, so it is the median of three around the long one.
    counts = (10**6, 10**6, 10**7, 10**6)
    runs = [profile(count) for count in counts]
    _, few, _, many = sorted(runs, key=lambda run: run["summary_s"])
    report("seconds for a million", few["summary_s"])
    report("MB for a million", few["report_bytes"] / 1e6)
    report("ten times as many, in time", many["summary_s"] / few["summary_s"], at_most=13)
    report("ten times as many, in memory", many["report_bytes"] / few["report_bytes"], at_most=1.2)


def profiler_ten_million() -> None:
    """The report on ten million launches from CuPy over that on a million."""
    need_gpu()
    need_module("cupy")
    report_growth(profile_cupy)


def profiler_scale() -> None:
    """The same from the tests' mock of CUPTI, which needs no GPU."""
    mock = BUILD / "tests" / "profile" / "mock" / "libcupti.so.13"
    if not mock.exists():
        raise UnavailableError("the tests to have been built")
    player = [sys.executable, PROGRAMS / "mock_loop.py", mock]
    report_growth(lambda count: profile_launches(count, *player, count))


BENCHMARKS = (
    profiler_overhead,
    profiler_against_torch,
    profiler_remedies,
    profiler_million,
    profiler_ten_million,
    profiler_scale,
)
