"""Repeats each kind of call, and prints what the process gained while it did, as JSON."""

import json
import os
import sys
import warnings
from pathlib import Path

import numpy as np
import warpwatch as ww

COUNT = 100_000
WARM_UP = 5_000
LENGTH = 64


def holdings():
    ww.synchronize()
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "bytes": resident_pages * os.sysconf("SC_PAGE_SIZE"),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "objects": sys.getallocatedblocks(),
    }


def gain_of(call):
    for _ in range(WARM_UP):
        call()
    before = holdings()
    for _ in range(COUNT):
        call()
    return {name: held - before[name] for name, held in holdings().items()}


warnings.simplefilter("error")
count_up = ww.Kernel("__global__ void count_up(int *x) { x[threadIdx.x]++; }")
x = {"device": ww.zeros, "numpy": np.zeros}[sys.argv[1]](LENGTH, "i4")
gains = {
    "kernel": gain_of(lambda: count_up(x, grid=1, block=LENGTH)),
    "map in place": gain_of(lambda: ww.map("x += step", x=x, step=1)),
    "map to a new array": gain_of(lambda: ww.map("x + 1", x=x)),
    "reduction": gain_of(lambda: ww.reduce("x", x=x)),
}
assert ww.reduce("x", x=x) == 2 * (WARM_UP + COUNT) * LENGTH
print(json.dumps(gains))
