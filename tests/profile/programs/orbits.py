"""The naive Lyapunov kernel, one thread a block, in the framework that is named."""

import sys
import zlib
from pathlib import Path

import numpy

COUNT = 1 << 20
SCALARS = (numpy.int32(COUNT), numpy.int32(1000))
SOURCE = (Path(__file__).parents[3] / "examples" / "lyapunov.cu").read_text()
STARTS = numpy.random.default_rng(1).uniform(0.1, 0.9, COUNT).astype("float32")


def with_cupy():
    import cupy

    r = cupy.linspace(2.5, 4, COUNT).astype("float32")
    x, total = cupy.asarray(STARTS), cupy.zeros(COUNT, "float32")
    orbit = cupy.RawModule(code=SOURCE, name_expressions=["orbit"]).get_function("orbit")
    orbit((COUNT,), (1,), (*SCALARS, x, r, total))
    return total.get()


def with_pycuda():
    import pycuda.autoinit  # noqa: F401
    from pycuda.compiler import SourceModule
    from pycuda.driver import In, InOut

    r = numpy.linspace(2.5, 4, COUNT, dtype="float32")
    total = numpy.zeros(COUNT, "float32")
    orbit = SourceModule(SOURCE).get_function("orbit")
    orbit(*SCALARS, InOut(STARTS), In(r), InOut(total), grid=(COUNT, 1), block=(1, 1, 1))
    return total


print(f"{zlib.crc32(globals()[f'with_{sys.argv[1]}']().tobytes()):08x}")
