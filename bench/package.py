"""The Python package beside CuPy and Taichi, in one process and in interleaved rounds."""

import os
import runpy
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from harness import BUILD, EXAMPLES, KERNELS, ROOT, need_gpu, need_module, output_of, report

LARGE_COUNT = 2**28
ORBITS = 2**20
STEPS = 1000
CHECK_STRIDE = 61
TOLERANCE = 1e-3
WANTED = 1000

Work = Callable[[], Any]

sys.path.insert(0, str(BUILD / "python"))


def need_modules(*names: str) -> list[ModuleType]:
    need_gpu()
    return [need_module(name) for name in names]


def race(field: Mapping[str, Work | timeit.Timer], rounds: int, calls: int) -> list[float]:
    """Reports and returns the median microseconds of a call. All share one context to wait for."""
    wait = need_module("warpwatch").synchronize
    names = list(field)
    times: dict[str, list[float]] = {name: [] for name in names}
    for first in range(rounds):
        for turn in range(len(names)):
            name = names[(first + turn) % len(names)]
            work = field[name]
            timer = work if isinstance(work, timeit.Timer) else timeit.Timer(work)
            wait()
            start = time.perf_counter()
            timer.timeit(calls)
            wait()
            times[name].append(1e6 * (time.perf_counter() - start) / calls)
    medians = [statistics.median(times[name]) for name in names]
    for name, median in zip(names, medians, strict=True):
        report(f"{name}, µs", median)
    return medians


def race_to_number(field: dict[str, Work], exact: float, rounds: int, calls: int) -> list[float]:
    def check() -> None:
        for name, work in field.items():
            value = work()
            if not abs(value / exact - 1) < 1e-4:
                raise RuntimeError(f"{name} gives {value}, not {exact}")

    check()
    medians = race(field, rounds, calls)
    check()
    return medians


def squared_distance() -> None:
    """The sum of (a - b)² over 2^28 floats, to the host."""
    ww, cupy = need_modules("warpwatch", "cupy")
    random = cupy.random.default_rng(1)
    a, b = (random.random(LARGE_COUNT, dtype="float32") for _ in range(2))
    our_a, our_b = ww.asarray(a), ww.asarray(b)
    field = {
        "ww.reduce": lambda: ww.reduce("(a - b) * (a - b)", a=our_a, b=our_b),
        "CuPy's expression": lambda: float(((a - b) ** 2).sum()),
    }
    exact = float(((a - b) ** 2).sum(dtype="float64"))
    ours, theirs = race_to_number(field, exact, rounds=15, calls=3)
    report("gain", theirs / ours, at_least=3.9)
    cupy.get_default_memory_pool().free_all_blocks()


class Orbits:
    """The Lyapunov workload, with float64 sums over a sample of its float32 orbits."""

    def __init__(self) -> None:
        self.ww, self.cupy, numpy = need_modules("warpwatch", "cupy", "numpy")
        r = numpy.linspace(2.5, 4, ORBITS, dtype="float32")
        start = numpy.random.default_rng(1).uniform(0.1, 0.9, ORBITS).astype("float32")
        self.r, self.start = self.cupy.asarray(r), self.cupy.asarray(start)
        self.our_r, self.our_start = self.ww.asarray(r), self.ww.asarray(start)
        self.body = (KERNELS / "lyapunov_body.cuh").read_text()
        self.kernel = self.cupy.ElementwiseKernel(
            "float32 r, float32 start, int32 steps", "float32 exponent", self.body, "lyapunov"
        )
        self.output = self.cupy.zeros_like(self.r)

        r, x = r[::CHECK_STRIDE].copy(), start[::CHECK_STRIDE]
        wide_r = r.astype("float64")
        self.exact = numpy.zeros_like(wide_r)
        with numpy.errstate(divide="ignore"):
            for _ in range(STEPS):
                x = r * x * (1 - x)
                self.exact += numpy.log(abs(wide_r - 2 * wide_r * x)) / STEPS

    def elementwise(self) -> Any:
        return self.kernel(self.r, self.start, STEPS, self.output)

    def array_loop(self) -> Any:
        r, x = self.r, self.start
        total = self.cupy.zeros_like(r)
        for _ in range(STEPS):
            x = r * x * (1 - x)
            total += self.cupy.log(abs(r - 2 * r * x))
        return total / STEPS

    def check(self, name: str, exponents: Any, wrong_share: float = 0) -> None:
        """Equal infinities agree, and NaN agrees with nothing."""
        numpy = need_module("numpy")
        is_ours = isinstance(exponents, self.ww.Array)
        values = (exponents.numpy() if is_ours else self.cupy.asnumpy(exponents))[::CHECK_STRIDE]
        is_right = numpy.isclose(values, self.exact, rtol=0, atol=TOLERANCE)
        if (~is_right).mean() > wrong_share:
            first = is_right.argmin()
            raise RuntimeError(
                f"{name} is wrong at {(~is_right).sum()} of {values.size} sampled orbits: "
                f"{first * CHECK_STRIDE} gives {values[first]}, not {self.exact[first]}"
            )


def lyapunov_map() -> None:
    """2^20 orbits of 1000 steps as one map, beside the same body in CuPy, and its array loop."""
    orbits = Orbits()
    ww = orbits.ww
    r, start = orbits.our_r, orbits.our_start
    output = ww.zeros(ORBITS, dtype="float32")
    steps = need_module("numpy").int32(STEPS)

    def mapped() -> Any:
        ww.map(orbits.body, r=r, start=start, steps=steps, exponent=output)
        return output

    orbits.check("ww.map", mapped())
    orbits.check("ElementwiseKernel", orbits.elementwise())
    # With no fused multiply-add, r - 2 r x loses its digits where x comes near 1/2.
    orbits.check("the array loop", orbits.array_loop(), wrong_share=0.01)
    ours, theirs = race({"ww.map": mapped, "ElementwiseKernel": orbits.elementwise}, 15, calls=10)
    report("gain on ElementwiseKernel", theirs / ours, at_least=1)
    (loop,) = race({"CuPy's array loop": orbits.array_loop}, rounds=5, calls=1)
    report("gain on the array loop", loop / ours, at_least=60)


def lyapunov_example() -> None:
    """examples/lyapunov.py on the same orbits, checked against float64 sums."""
    orbits = Orbits()
    exponents = runpy.run_path(str(EXAMPLES / "lyapunov.py"))["exponents"]
    r, start = orbits.our_r, orbits.our_start
    field = {
        "the example": lambda: exponents(r, start, STEPS),
        "ElementwiseKernel": orbits.elementwise,
    }
    for name, work in field.items():
        orbits.check(name, work())
    ours, theirs = race(field, rounds=15, calls=10)
    # The sample can miss the few orbits whose exponent is -inf, so all are compared too.
    values, others = exponents(r, start, STEPS).numpy(), orbits.cupy.asnumpy(orbits.elementwise())
    need_module("numpy").testing.assert_allclose(
        values, others, rtol=0, atol=TOLERANCE, equal_nan=False
    )
    report("gain", theirs / ours, at_least=4)


def python_launch() -> None:
    """An empty launch, and one with arguments that counts itself, beside CuPy's RawKernel."""
    ww, cupy = need_modules("warpwatch", "cupy")
    rounds, calls = 41, 500
    source = 'extern "C" __global__ void idle() {}'
    our_idle, their_idle = ww.Kernel(source), cupy.RawKernel(source, "idle")
    # As statements: the call of a lambda would be a part of such brief times.
    names = {"ours": our_idle, "theirs": their_idle}
    statements = {
        "empty: ww.Kernel": timeit.Timer("ours(grid=1, block=1)", globals=names),
        "empty: RawKernel": timeit.Timer("theirs((1,), (1,), ())", globals=names),
    }
    ours, theirs = race(statements, rounds, calls)
    report("empty: share of CuPy's time", ours / theirs, at_most=0.9)

    source = 'extern "C" __global__ void tally(int *total, int step) { *total += step; }'
    our_tally, their_tally = ww.Kernel(source), cupy.RawKernel(source, "tally")
    our_total, their_total = ww.zeros(1, dtype="int32"), cupy.zeros(1, dtype="int32")
    step = cupy.int32(1)
    field = {
        "two arguments: ww.Kernel": lambda: our_tally(our_total, 1, grid=1, block=1),
        "two arguments: RawKernel": lambda: their_tally((1,), (1,), (their_total, step)),
    }
    ours, theirs = race(field, rounds, calls)
    totals = [int(our_total.numpy()[0]), int(their_total[0])]
    if totals != [rounds * calls] * 2:
        raise RuntimeError(f"the launches counted to {totals}, not {rounds * calls}")
    report("two arguments: share of CuPy's time", ours / theirs)


def host_values(count: int) -> tuple[Any, float]:
    """Random floats, of which the first are the same at any count, and the sum of those."""
    values = need_module("numpy").random.default_rng(1).random(count, dtype="float32")
    return values, float(values[:WANTED].sum(dtype="float64"))


def our_first_sum(values: Any) -> Work:
    ww, numpy = need_modules("warpwatch", "numpy")
    kernel = ww.Kernel((KERNELS / "first_sum.cu").read_text())

    def first_sum() -> float:
        total = numpy.zeros(1, dtype="float32")
        kernel(WANTED, values, ww.Out(total), grid=1, block=1024)
        return float(total[0])

    return first_sum


def numpy_sum() -> None:
    """A NumPy array of 10,000 floats in, and the sum of its first 1,000 out, beside CuPy."""
    ww, cupy = need_modules("warpwatch", "cupy")
    values, exact = host_values(10_000)
    field = {
        "ww.Kernel, given the array": our_first_sum(values),
        "CuPy, given the array": lambda: float(cupy.asarray(values)[:WANTED].sum()),
        "ww.reduce, given the slice": lambda: ww.reduce("x", x=values[:WANTED]),
        "CuPy, given the slice": lambda: float(cupy.asarray(values[:WANTED]).sum()),
    }
    ours, theirs, our_slice, their_slice = race_to_number(field, exact, rounds=21, calls=100)
    report("gain, given the array", theirs / ours, at_least=3)
    report("gain, given the slice", their_slice / our_slice)


def pinned_sum() -> None:
    """The same from ww.pinned arrays, which the kernel reads in place."""
    (ww,) = need_modules("warpwatch")
    field = {}
    for count in (10_000, 1_000_000):
        values, exact = host_values(count)
        pinned = ww.pinned(count, dtype="float32")
        pinned[:] = values
        field[f"{count:,} elements"] = our_first_sum(pinned)
    short, long = race_to_number(field, exact, rounds=21, calls=100)
    report("they differ by, %", 100 * (max(short, long) / min(short, long) - 1), at_most=10)


def numpy_sum_with_taichi() -> None:
    """The same from an ordinary array, beside Taichi."""
    (taichi,) = need_modules("taichi")
    # Otherwise Taichi asks its makers' server for a newer version.
    os.environ["TI_SKIP_VERSION_CHECK"] = "ON"
    taichi.init(arch=taichi.cuda, enable_fallback=False)

    @taichi.kernel
    def first_sum(values: taichi.types.ndarray(), wanted: taichi.i32) -> taichi.f32:
        total = 0.0
        for i in range(wanted):
            total += values[i]
        return total

    values, exact = host_values(10_000)
    field = {"ww.Kernel": our_first_sum(values), "Taichi": lambda: first_sum(values, WANTED)}
    ours, theirs = race_to_number(field, exact, rounds=15, calls=50)
    report("gain", theirs / ours, at_least=1)


def cupti_residue() -> None:
    """What ww.benchmark's use of CUPTI leaves on the later launches of its process."""
    need_modules("warpwatch")
    program = ROOT / "bench" / "programs" / "benchmark_twice.py"
    path = f"PYTHONPATH={os.pathsep.join(sys.path)}"
    before, after = map(float, output_of("env", path, sys.executable, program).split())
    report("a launch before, µs", before / 1e5)
    report("a launch after, µs", after / 1e5)


BENCHMARKS = (
    squared_distance,
    lyapunov_map,
    lyapunov_example,
    python_launch,
    numpy_sum,
    pinned_sum,
    cupti_residue,
    numpy_sum_with_taichi,
)
