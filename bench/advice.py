"""Whether what `explain`, `tune` and `compare` claim is true, and how soon they say it."""

import math
import shlex
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import (
    EXAMPLES,
    KERNELS,
    ROOT,
    need_gpu,
    need_module,
    output_of,
    report,
    warpwatch,
)

TEST_KERNELS = ROOT / "tests" / "kernels"


def explain_and_patch(source: Path, *words: object) -> tuple[dict[str, Any], float]:
    """Also returns how far off the claimed gain is, in percent, once the patch is run."""
    shutil.copy(source, "kernel.cu")
    result = warpwatch("explain", "kernel.cu", *words, "--patch", "fixes.diff")
    claimed = result["fastest" if "--allow-rounding" in words else "identical"]["speedup"]
    if result["patch"]["empty"]:
        return result, 100 * abs(claimed - 1)
    job = [word for word in words if word != "--allow-rounding"]
    before_ns = warpwatch("run", "kernel.cu", *job, "--no-check")["time"]["median_ns"]
    output_of(*shlex.split(result["patch"]["apply"]))
    after = warpwatch(*shlex.split(result["patch"]["command"])[1:], "--no-check")
    return result, 100 * abs(before_ns / after["time"]["median_ns"] / claimed - 1)


def founding_case() -> None:
    """The naive Lyapunov kernel as a million blocks of one thread."""
    need_gpu()
    source = (EXAMPLES / "lyapunov.cu").read_text()
    # A new name, so that nothing comes from the cache.
    fresh = Path("lyapunov.cu")
    fresh.write_text(source.replace("orbit(", f"orbit_{time.time_ns()}("))
    start = time.perf_counter()
    result = warpwatch("explain", fresh, "--block", 1)
    report("time to answer, s", time.perf_counter() - start, at_most=15)
    report("as launched, ms", result["time"]["median_ns"] / 1e6)
    report("gain with identical bytes", result["identical"]["speedup"], at_least=70)
    report("gain with other rounding", result["fastest"]["speedup"], at_least=300)
    for flags in ([], ["--allow-rounding"]):
        _, error = explain_and_patch(fresh, "--block", 1, *flags)
        report(f"the patch {' '.join(flags)} misses its claim by, %", error, at_most=10)


def slow_kernels() -> None:
    """The gains claimed for the tests' slow and well-written kernels, run again from the patch."""
    need_gpu()
    for source in sorted([*TEST_KERNELS.glob("slow/*.cu"), *TEST_KERNELS.glob("good/*.cu")]):
        result, error = explain_and_patch(source, "--allow-rounding")
        fixes = " ".join(fix["name"] for fix in result["fastest"]["fixes"]) or "nothing offered"
        claim = f"{source.stem}: {result['fastest']['speedup']:.3g}x ({fixes})"
        report(f"{claim}, off by %", error, at_most=10)


def comparisons() -> None:
    """A kernel against itself, and against one that does 2% more."""
    need_gpu()
    same = [EXAMPLES / "add.cu", EXAMPLES / "add.cu", "-n", "4Mi", "--no-check"]
    # Two at a time, which makes for more noise than a user would have.
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: warpwatch("compare", *same), range(40)))
    wrong = sum(result["entries"][1]["verdict"] in ("faster", "slower") for result in results)
    report("called faster or slower than itself, of 40", wrong, at_most=2)
    entries = [f"{KERNELS / 'steps.cu'} -DSTEPS={steps}" for steps in (20000, 20400)]
    results = [warpwatch("compare", *entries, "--no-check")["entries"][1] for _ in range(5)]
    report("2% more work reads as a ratio of", results[0]["ratio"])
    report("and is called slower, of 5", sum(r["verdict"] == "slower" for r in results), at_least=5)


def tune_with_peer(source: str, space: dict[str, list[int]]) -> dict[str, int]:
    numpy = need_module("numpy")
    side = 1024
    a, b = numpy.random.default_rng(0).random((2, side, side), dtype="float32")
    results, _ = need_module("kernel_tuner").tune_kernel(
        "multiply",
        source,
        (side, side),
        [numpy.int32(side), a, b, numpy.zeros_like(a)],
        space,
        grid_div_x=["BLOCK_X", "WORK_X"],
        grid_div_y=["BLOCK_Y", "WORK_Y"],
        block_size_names=["BLOCK_X", "BLOCK_Y"],
        restrictions=["DEPTH*(BLOCK_X*WORK_X+BLOCK_Y*WORK_Y)<=8192"],
        answer=[None, None, None, a @ b],
        atol=1e-2,
        lang="cupy",
        quiet=True,
    )
    timed = [result for result in results if isinstance(result.get("time"), float)]
    report("configurations that Kernel Tuner timed", len(timed))
    best = min(timed, key=lambda result: result.get("time", math.inf))
    return {name: best[name] for name in space}


def tuning() -> None:
    """The matrix product of the examples, beside Kernel Tuner's brute force."""
    need_gpu()
    need_module("kernel_tuner")
    need_module("cupy")
    # Neither may find it in a cache.
    source = (EXAMPLES / "matrix_product.cu").read_text().replace("sums", f"sums_{time.time_ns()}")
    Path("product.cu").write_text(source)
    start = time.perf_counter()
    result = warpwatch("tune", "product.cu", "--budget", 600)
    ours_s = time.perf_counter() - start
    verified = sum(trial["status"] == "ok" for trial in result["trials"])
    report("configurations that warpwatch verified and timed", verified, at_least=200)
    start = time.perf_counter()
    theirs = tune_with_peer(source, result["space"])
    theirs_s = time.perf_counter() - start
    report("warpwatch tune, s", ours_s)
    report("Kernel Tuner, s", theirs_s)
    report("ratio", theirs_s / ours_s, at_least=3)
    entries = [
        "product.cu" + "".join(f" --set {name}={value}" for name, value in config.items())
        for config in (theirs, result["best"]["config"])
    ]
    ratio = warpwatch("compare", *entries)["entries"][1]["ratio"]
    report("our winner's time over theirs", ratio, at_most=1.02)


BENCHMARKS = (founding_case, slow_kernels, comparisons, tuning)
