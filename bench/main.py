"""Runs the benchmarks, or those that are named. Exits with 1 if a target is missed."""

import os
import sys
import tempfile

import checking
import profiler
import timing

import advice
from harness import UnavailableError, first_device, missed_targets


def main(names: list[str]) -> int:
    benchmarks = {
        benchmark.__name__: benchmark
        for benchmark in timing.BENCHMARKS
        + advice.BENCHMARKS
        + profiler.BENCHMARKS
        + checking.BENCHMARKS
    }
    unknown = [name for name in names if name not in benchmarks]
    if unknown:
        sys.exit(f"unknown benchmark {unknown[0]}; there are: {', '.join(benchmarks)}")
    print(f"On {first_device()['name']}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in names or benchmarks:
            print(f"\n{name}: {benchmarks[name].__doc__}", flush=True)
            try:
                benchmarks[name]()
            except UnavailableError as missing:
                print(f"  skipped: needs {missing}")
    return 1 if missed_targets else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
