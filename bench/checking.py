"""The checker and the CPU back end against their peers."""

import os
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import (
    BUILD,
    EXAMPLES,
    KERNELS,
    ROOT,
    need_gpu,
    need_program,
    output_of,
    report,
    warpwatch,
)

sys.path.append(str(ROOT / "tests"))
from checked_kernels import BUGS, CORRECT, Case

TOOLS = ("memcheck", "racecheck", "synccheck")
LAUNCHER = Path(__file__).parent / "programs" / "launch_case.cuh"
WHOLE_ADD = Path(__file__).parent / "programs" / "whole_add.cu"

# A process starts with its parent's peak, so the parent must be a small one.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_launches(cases: list[Case], name: str) -> None:
    """Builds a program that launches the kernel that its argument names, as the recipe does."""
    lines = [f'#include "{cases[0].words[0]}"', f'#include "{LAUNCHER}"']
    lines.append("int main(int, char **words) {")
    for case in cases:
        shared = case.words[-1] if "--shared" in case.words else 0
        lines.append(f'if (!strcmp(words[1], "{case.name}")) launch({case.name}, {shared});')
    Path(f"{name}.cu").write_text("\n".join([*lines, "}"]))
    output_of(need_program("nvcc"), "-arch=native", "-lineinfo", "-o", name, f"{name}.cu")


def sanitizer_verdicts(program: str, case: Case) -> list[str]:
    verdicts = []
    for tool in TOOLS:
        command = ["timeout", "--signal=KILL", "20", "compute-sanitizer", "--tool", tool]
        padding = ["--padding", "32"] if tool == "memcheck" else []
        done = subprocess.run(
            [*command, *padding, f"./{program}", case.name], capture_output=True, text=True
        )
        summary = re.search(r"SUMMARY: (\d+)", done.stdout)
        if not summary or int(summary[1]) > 0:
            verdicts.append(tool if summary else f"{tool} hangs")
            break
    return verdicts


def sanitizer_agreement() -> None:
    """Which of the checker's test kernels compute-sanitizer objects to, and with which tool."""
    need_gpu()
    need_program("compute-sanitizer")
    for name, cases in (("bugs", BUGS), ("correct", CORRECT)):
        write_launches(cases, name)
        with ThreadPoolExecutor(8) as pool:
            verdicts = list(pool.map(sanitizer_verdicts, [name] * len(cases), cases))
        for case, found in zip(cases, verdicts, strict=True):
            print(f"    {case.name:<36}{case.rule or '-':<24}{', '.join(found) or '-'}")
        agreed = sum(
            bool(found) == bool(case.rule) for case, found in zip(cases, verdicts, strict=True)
        )
        report(f"{name}: agreed on, of {len(cases)}", agreed, at_least=15)


def cost_of_check(program: object, *words: object) -> tuple[float, float]:
    """The seconds and the peak bytes of a check of every block, with its build in the cache."""
    command = [str(word) for word in (program, "check", *words, "--max-time", "600")]
    output_of(*command[:-1], "0.001")
    start = time.perf_counter()
    peak_kibibytes = int(output_of(sys.executable, "-S", "-c", PEAK_MEMORY, *command))
    return time.perf_counter() - start, 1024 * peak_kibibytes


def check_cost() -> None:
    """`check` against the first release's, whose command $WARPWATCH_RELEASED names; of three."""
    released = need_program(os.environ.get("WARPWATCH_RELEASED", "$WARPWATCH_RELEASED"))
    ours = BUILD / "bin" / "warpwatch"
    # Below n=1024 the product's arrays are smaller than the preprocessor.
    for name, file, size, memory_size, array_bytes in (
        ("add", EXAMPLES / "add.cu", "n=16Mi", "n=16Mi", 3 * 4 << 24),
        ("product", KERNELS / "tiled_product.cu", "n=512", "n=1024", 3 * 4 << 20),
    ):
        pairs = [[cost_of_check(each, file, size) for each in (ours, released)] for _ in range(3)]
        seconds, _ = min(now for now, _ in pairs)
        report(f"{name}: seconds", seconds)
        before_s, _ = min(before for _, before in pairs)
        report(f"{name}: times the release's time", seconds / before_s, at_most=2)
        _, peak_bytes = cost_of_check(ours, file, memory_size)
        report(f"{name}: times the arrays' memory", peak_bytes / array_bytes, at_most=6)


def cost_of_program(length: int, launches: int) -> tuple[float, float]:
    """As cost_of_check(), for a program that adds vectors."""
    words = (BUILD / "bin" / "warpwatch", "check", WHOLE_ADD, "--max-time", 600, "--timeout", 600)
    command = [str(word) for word in (*words, "--", length, launches)]
    output_of(*command[:-2], 1, 1)
    start = time.perf_counter()
    peak_kibibytes = int(output_of(sys.executable, "-S", "-c", PEAK_MEMORY, *command))
    return time.perf_counter() - start, 1024 * peak_kibibytes


def program_check_cost() -> None:
    """`check` of a whole program, against its kernel alone and with ten times the launches."""
    alone_s, _ = cost_of_check(BUILD / "bin" / "warpwatch", EXAMPLES / "add.cu", "n=16Mi")
    whole_s, _ = cost_of_program(1 << 24, 1)
    report("2^24 add: seconds", whole_s)
    report("2^24 add: times its kernel alone", whole_s / alone_s, at_most=3)
    few, many = cost_of_program(256, 3000), cost_of_program(256, 30000)
    report("30000 launches: seconds", many[0])
    report("30000 launches: times the time of 3000", many[0] / few[0], at_most=12)
    report("30000 launches: times the memory of 3000", many[1] / few[1], at_most=10)


def cpu_median_ns(file: Path, *words: str) -> float:
    return warpwatch("run", file, "--device", "cpu", "--cache", "warm", "--no-check", *words)[
        "time"
    ]["median_ns"]


def cpu_lyapunov() -> None:
    """The naive Lyapunov kernel on the CPU, against the same loop in -O3 -march=native OpenMP C."""
    count = 1 << 17
    theirs = float(output_of(need_program(BUILD / "bench" / "openmp_lyapunov"), count, 1000))
    ours = cpu_median_ns(EXAMPLES / "lyapunov.cu", f"n={count}", "steps=1000")
    report("milliseconds, ours", ours / 1e6)
    report("times faster than OpenMP", theirs / ours, at_least=4)


def cpu_matrix_product() -> None:
    """A 512 x 512 product in 16 x 16 tiles on the CPU, against the same kernel on PoCL."""
    kernels = ROOT / "bench" / "kernels"
    theirs = float(
        output_of(need_program(BUILD / "bench" / "opencl_product"), kernels / "tiled_product.cl")
    )
    ours = cpu_median_ns(kernels / "tiled_product.cu", "--samples", "9")
    report("milliseconds, ours", ours / 1e6)
    report("times PoCL's time", ours / theirs, at_most=4)


def cpu_edit_to_result() -> None:
    """From an edit of a small kernel to its time on the CPU, quick check included; of five."""
    seconds = []
    for _ in range(5):
        factor = time.time_ns() % 1_000_000
        source = (EXAMPLES / "add.cu").read_text().replace("+ b[i]", f"+ {factor} * b[i]")
        Path("edited.cu").write_text(source.replace("--reference add_on_host", ""))
        start = time.perf_counter()
        result = warpwatch("run", "edited.cu", "--device", "cpu", "-n", "1000")
        seconds.append(time.perf_counter() - start)
        if result["compile_cached"]:
            raise RuntimeError("the edit changed nothing")
    report("seconds", statistics.median(seconds), at_most=0.5)


BENCHMARKS = (
    sanitizer_agreement,
    check_cost,
    program_check_cost,
    cpu_lyapunov,
    cpu_matrix_product,
    cpu_edit_to_result,
)
