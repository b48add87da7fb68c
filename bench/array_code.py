"""The same array code under warpwatch.numpy and under its peers, in interleaved rounds."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from package import need_modules, race
from vectors import median_microseconds

from harness import BUILD, ROOT, need_gpu, need_module, output_of, report

SIDE = 2**14


def lyapunov(xp: ModuleType, r: Any) -> Any:
    x, total = xp.full_like(r, 0.3), xp.zeros_like(r)
    for _ in range(1000):
        total += xp.log(xp.abs(r - 2 * r * x))
        x = r * x * (1.0 - x)
    return total


def stencil(_: ModuleType, u: Any) -> Any:
    u[1:-1, 1:-1] = 0.2 * (u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return u


def softmax(xp: ModuleType, x: Any) -> Any:
    powers = xp.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def random_floats(*shape: int) -> Any:
    return need_module("warpwatch").uniform(shape, "float32", seed=1)


def race_peers(
    code: Callable[[ModuleType, Any], Any],
    ours: Any,
    peers: tuple[str, ...],
    calls: int = 5,
    tolerance: float = 1e-4,
) -> list[float]:
    """Ours first. Each peer has a copy of the input, and the first one's result must be ours."""
    namespace = need_module("warpwatch.numpy")
    field = {"warpwatch": lambda: code(namespace, ours).evaluate()}
    for name in peers:
        peer = need_module(name)
        field[name] = functools.partial(code, peer, peer.from_dlpack(ours.copy()))
    found, expected, *_ = (work() for work in field.values())
    expected = namespace.from_dlpack(expected)
    if not namespace.allclose(found, expected, rtol=tolerance, atol=0):
        raise RuntimeError(f"warpwatch gives {found}, and {peers[0]} {expected}")
    return race(field, rounds=7, calls=calls)


def race_loop(device: str, count: int, peer: str) -> float:
    """The gain. Below 3.5 the orbits settle, so that all results can be compared."""
    r = need_module("warpwatch").linspace(3.3, 3.44, count, "float32", device=device)
    ours, theirs = race_peers(lyapunov, r, (peer,), calls=1, tolerance=1e-3)
    return theirs / ours


def array_loop() -> None:
    """The Lyapunov sweep of 2^20 orbits as a loop of array operations."""
    need_modules("cupy")
    report("gain on CuPy", race_loop("cuda", 2**20, "cupy"), at_least=20)
    empty_cache = [f"WARPWATCH_CACHE_DIR={Path('empty').resolve()}", "CUDA_CACHE_DISABLE=1"]
    program = [sys.executable, ROOT / "bench" / "programs" / "first_array_loop.py"]
    seconds = float(output_of("env", *empty_cache, f"PYTHONPATH={BUILD / 'python'}", *program))
    report("the first call, with an empty cache, s", seconds, at_most=3)


def array_loop_on_cpu() -> None:
    """The same with 2^16 orbits, on the CPU."""
    report("gain on NumPy", race_loop("cpu", 2**16, "numpy"), at_least=2)


def array_expressions() -> None:
    """A stencil's step on 4096² floats, a softmax of 16384², and one add of 1,000."""
    need_modules("cupy")
    ours, theirs = race_peers(stencil, random_floats(4096, 4096), ("cupy",), calls=20)
    report("stencil: gain on CuPy", theirs / ours, at_least=2.5)
    ours, theirs = race_peers(softmax, random_floats(SIDE, SIDE), ("cupy",))
    report("softmax: gain on CuPy", theirs / ours, at_least=2.5)
    ours, theirs = race_peers(lambda _, a: a + a, random_floats(1000), ("cupy",), calls=2000)
    report("small add: gain on CuPy", theirs / ours, at_least=1)


def array_algorithms() -> None:
    """A scan, sums along each axis and a mask over 2^28 floats, and a sort of 2^24."""
    need_gpu()
    cub = median_microseconds("cub_algorithms")
    for name, time in cub.items():
        report(f"CUB's {name}, µs", time)
    line, matrix, peers = random_floats(SIDE**2), random_floats(SIDE, SIDE), ("torch", "cupy")
    for name, code, values in (
        ("scan", lambda _, a: a.cumsum(0), line),
        ("columns", lambda _, a: a.sum(0), matrix),
        ("rows", lambda _, a: a.sum(1), matrix),
    ):
        ours, *theirs = race_peers(code, values, peers, tolerance=1e-3)
        fastest = min(*theirs, cub.get(name, theirs[0]))
        report(f"{name}: share of the fastest peer's speed", fastest / ours, at_least=0.85)
    ours, theirs, _ = race_peers(lambda _, a: a[a > 0.5], line, peers, tolerance=0)
    report("mask: gain on PyTorch", theirs / ours, at_least=1.5)
    ours, _ = race_peers(lambda xp, a: xp.sort(a), random_floats(2**24), ("cupy",), tolerance=0)
    report("sort: share of CUB's speed", cub["sort"] / ours, at_least=0.7)


BENCHMARKS = (array_loop, array_loop_on_cpu, array_expressions, array_algorithms)
