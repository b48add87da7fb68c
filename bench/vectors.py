"""The vectors of the C library, beside CUB, Thrust, cudaMemcpy and OpenMP."""

import statistics
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from harness import BUILD, KERNELS, ROOT, need_gpu, need_program, output_of, report

PROGRAMS = ("large_vectors", "small_vectors", "pageable_copies", "cub_algorithms")


@cache
def compile_programs() -> dict[str, Future[str]]:
    """All at once, and to the end, so that no compiler runs beside a measurement."""
    library = BUILD / "lib"
    command = [need_program("nvcc"), "-O3", "-arch=native", "-std=c++17", "-I", ROOT / "include"]
    link = ["-L", library, "-lwarpwatch", "-Xlinker", f"-rpath={library}"]
    sources = ROOT / "bench" / "programs"
    with ThreadPoolExecutor() as pool:
        return {
            name: pool.submit(output_of, *command, sources / f"{name}.cu", "-o", name, *link)
            for name in PROGRAMS
        }


def median_microseconds(program: str, runs: int = 1) -> dict[str, float]:
    """Of each contestant. The program fails if one of them gives a wrong result."""
    need_gpu()
    compile_programs()[program].result()
    rounds = defaultdict(list)
    for _ in range(runs):
        for line in output_of(f"./{program}").splitlines():
            name, microseconds = line.split()
            rounds[name].append(float(microseconds))
    return {name: statistics.median(times) for name, times in rounds.items()}


def large_vectors() -> None:
    """Add and sum of random floats, queued back to back and timed by events, beside CUB."""
    times = median_microseconds("large_vectors")
    for work in ("add", "sum"):
        for power in (24, 28):
            ours, theirs = times[f"ours_{work}_{power}"], times[f"cub_{work}_{power}"]
            report(f"{work}, 2^{power}: warpwatch, µs", ours)
            report(f"{work}, 2^{power}: CUB, µs", theirs)
            report(f"{work}, 2^{power}: share of CUB's speed", theirs / ours, at_least=0.98)


def small_vectors() -> None:
    """625 elements with the result on the host, beside Thrust with no other allocation."""
    times = median_microseconds("small_vectors", runs=3)
    report("add with fresh vectors: warpwatch, µs", times["ours_add"])
    report("add with fresh vectors: ww_array_wrap_host, µs", times["ours_add_wrapped"])
    report("add with fresh vectors: Thrust, µs", times["thrust_add"])
    report("add: gain", times["thrust_add"] / times["ours_add"], at_least=5)
    report("add: gain with ww_array_wrap_host", times["thrust_add"] / times["ours_add_wrapped"])
    report("sum: warpwatch, µs", times["ours_sum"])
    # Thrust allocates in each call. That is cheap only beside another small allocation.
    report("sum: thrust::reduce, with no small allocation alive, µs", times["thrust_sum_of_part"])
    report("sum: gain", times["thrust_sum_of_part"] / times["ours_sum"], at_least=5)
    report("sum: thrust::reduce, with one alive, µs", times["thrust_sum"])
    report("sum: gain then", times["thrust_sum"] / times["ours_sum"])


def pageable_copies() -> None:
    """64 MiB of ordinary host memory, beside cudaMemcpy."""
    times = median_microseconds("pageable_copies")
    for direction, target in (("upload", 2), ("download", None)):
        ours, theirs = times[f"ours_{direction}"], times[f"cuda_{direction}"]
        report(f"{direction}: warpwatch, GB/s", 2**26 / ours / 1e3)
        report(f"{direction}: cudaMemcpy, GB/s", 2**26 / theirs / 1e3)
        report(f"{direction}: gain", theirs / ours, at_least=target)


def cpu_map() -> None:
    """Lyapunov as a map on the CPU, beside the same arithmetic in C with OpenMP."""
    peer = need_program(BUILD / "bench" / "openmp_lyapunov")
    program = need_program(BUILD / "bench" / "map_lyapunov")
    body = (KERNELS / "naive_lyapunov_body.cuh").read_text()
    size = (2**17, 1000)
    turns = [(output_of(program, *size, body), output_of(peer, *size)) for _ in range(3)]
    ours, theirs = (statistics.median(map(float, times)) for times in zip(*turns, strict=True))
    report("warpwatch, ms", ours / 1e6)
    report("OpenMP, ms", theirs / 1e6)
    report("gain", theirs / ours, at_least=4)


BENCHMARKS = (large_vectors, small_vectors, pageable_copies, cpu_map)
