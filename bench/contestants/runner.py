"""Runs one workload of a Python contestant: runner.py FILE WORKLOAD COUNT STEPS INPUTS OUTPUT.

INPUTS and OUTPUT hold raw float32. Each line of standard input asks for that many calls, and is
answered with their seconds. At the end of the input the result is written. runner.c does the same.
"""

import os
import runpy
import sys
import time
from collections.abc import Callable, Iterable, Iterator

import numpy

Calls = Iterable[int]
Floats = numpy.ndarray


def timed_calls(wait_for_device: Callable[[], object], answers: int) -> Iterator[int]:
    for line in sys.stdin:
        calls = range(int(line))
        wait_for_device()
        start = time.perf_counter()
        yield from calls
        wait_for_device()
        os.write(answers, f"{time.perf_counter() - start:.9f}\n".encode())


def main(file: str, workload: str, count: str, steps: str, inputs: str, output: str) -> None:
    # What a library prints must not be taken for an answer.
    answers = os.dup(1)
    os.dup2(2, 1)
    contestant = runpy.run_path(file)
    arguments = list(numpy.fromfile(inputs, "float32").reshape(-1, int(count)))
    if workload == "lyapunov":
        arguments.append(numpy.int32(steps))
    calls = timed_calls(contestant["wait_for_device"], answers)
    result = contestant[f"run_{workload}"](calls, *arguments)
    numpy.asarray(result, "float32").tofile(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
