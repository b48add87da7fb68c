"""Runs the benchmarks, or those named singly or by module. Exits with 1 on a miss or a failure."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable

import array_code
import building
import capturing
import checking
import comparison
import counting
import ladder
import package
import profiler
import timing
import vectors

import advice
from harness import UnavailableError, first_device, missed_targets

MODULES = (
    building,
    timing,
    advice,
    profiler,
    capturing,
    checking,
    ladder,
    counting,
    vectors,
    package,
    array_code,
    comparison,
)


def succeeds(benchmark: Callable[[], None]) -> bool:
    print(f"\n{benchmark.__name__}: {benchmark.__doc__}", flush=True)
    start = time.perf_counter()
    try:
        benchmark()
        print(f"  took {time.perf_counter() - start:.1f} s")
    except UnavailableError as missing:
        print(f"  skipped: needs {missing}")
    except Exception:
        print(f"  FAILED\n{traceback.format_exc()}")
        return False
    return True


def main(names: list[str]) -> int:
    groups = {module.__name__: module.BENCHMARKS for module in MODULES}
    choices = groups | {each.__name__: (each,) for group in groups.values() for each in group}
    unknown = [name for name in names if name not in choices]
    if unknown:
        sys.exit(f"unknown benchmark {unknown[0]}; there are: {', '.join(choices)}")
    print(f"On {first_device()['name']}")
    chosen = [benchmark for name in names or groups for benchmark in choices[name]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        failed = [benchmark.__name__ for benchmark in chosen if not succeeds(benchmark)]
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return 1 if failed or missed_targets else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
