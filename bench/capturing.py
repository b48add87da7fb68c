"""What `profile --explain` tells programs that were not changed for it."""

import json
import sys
import time
from pathlib import Path

from harness import BUILD, EXAMPLES, ROOT, need_gpu, need_module, need_program, output_of, report

PROGRAMS = ROOT / "tests" / "profile" / "programs"


def explain_program(*command: object) -> None:
    alone = output_of(*command)
    source = ["--source", EXAMPLES / "lyapunov.cu"]
    for what, options, target in (("the binary", [], 40), ("--source", source, 70)):
        words = [BUILD / "bin" / "warpwatch", "profile", "--explain", "--json", "explained.json"]
        start = time.perf_counter()
        if output_of(*words, *options, *command) != alone:
            raise RuntimeError("the program's own output changed")
        seconds = time.perf_counter() - start
        entry = json.loads(Path("explained.json").read_text())["explained"][0]
        report(f"{what}: gain with the same bytes", entry["identical"]["speedup"], at_least=target)
        report(f"{what}: gain with other rounding", entry["fastest"]["speedup"])
        report(f"{what}: seconds in all", seconds)


def explained_nvcc() -> None:
    """The naive Lyapunov kernel, one thread a block, in a program from nvcc."""
    need_gpu()
    output_of(need_program("nvcc"), "-arch=native", "-o", "orbits", PROGRAMS / "orbits.cu")
    explain_program("./orbits")


def explained_cupy() -> None:
    """The same from CuPy."""
    need_gpu()
    need_module("cupy")
    explain_program(sys.executable, PROGRAMS / "orbits.py", "cupy")


def explained_pycuda() -> None:
    """The same from PyCUDA."""
    need_gpu()
    need_module("pycuda")
    explain_program(sys.executable, PROGRAMS / "orbits.py", "pycuda")


BENCHMARKS = (explained_nvcc, explained_cupy, explained_pycuda)
