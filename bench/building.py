"""How long `warpwatch nvcc` takes to build a small program, beside NVIDIA's nvcc."""

import os
import tempfile
from pathlib import Path

from harness import BUILD, EXAMPLES, ROOT, need_program, report, seconds_of

REPEATS = 5


def seconds_with_no_cache(*command: object) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return seconds_of("env", f"WARPWATCH_CACHE_DIR={cache}", *command)


def small_program() -> None:
    """A vector add with its main(), built from nothing: the least of five turns each."""
    parts = (EXAMPLES / "add.cu", ROOT / "bench" / "kernels" / "add_main.cu")
    Path("program.cu").write_text("".join(part.read_text() for part in parts))
    commands = ([BUILD / "bin" / "warpwatch", "nvcc"], [need_program("nvcc")])
    turns = [
        [seconds_with_no_cache(*command, "program.cu") for command in commands]
        for _ in range(REPEATS)
    ]
    ours, theirs = (min(times) for times in zip(*turns, strict=True))
    report("cores", len(os.sched_getaffinity(0)))
    report("warpwatch nvcc, seconds", ours)
    report("nvcc, seconds", theirs)
    report("ours over nvcc's", ours / theirs, at_most=1)


BENCHMARKS = (small_program,)
