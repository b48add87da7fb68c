"""Launches small kernels from PyTorch, maybe under its profiler with stacks. Prints the time."""

import contextlib
import json
import os
import sys
import time

import torch


def main(launches: int, uses_profiler: bool) -> None:
    x = torch.ones(1024, device="cuda")
    x.add_(1)
    with torch.profiler.profile(with_stack=True) if uses_profiler else contextlib.nullcontext():
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(launches):
            x.add_(1)
        torch.cuda.synchronize()
        seconds = time.perf_counter() - start
        print(json.dumps({"loop_s": seconds}), flush=True)
        if uses_profiler:
            os._exit(0)  # gathering its records takes long, and is not what is measured


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:] == ["stacks"])
