"""Slow kernels beside an expert's version of each."""

import shlex
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean
from typing import NamedTuple

from harness import KERNELS, need_gpu, output_of, report, warpwatch

FOLDER = KERNELS / "ladder"


class Case(NamedTuple):
    name: str
    cause: str
    shared_words: str
    launch: str
    expert_launch: str
    compare_words: str


def read_cases() -> list[Case]:
    lines = (FOLDER / "cases.txt").read_text().splitlines()
    return [Case(*map(str.strip, line.split("|"))) for line in lines if not line.startswith("#")]


def expert_has_no_bug(case: Case) -> bool:
    words = f"{case.shared_words} {case.expert_launch} --max-time 2".split()
    findings = warpwatch("check", f"{case.name}.expert.cu", *words)["findings"]
    return all(found["severity"] == "advice" for found in findings)


def expert_matches(case: Case) -> bool:
    entries = [
        f"{case.name}.cu {case.launch}",
        f"{case.name}.expert.cu {case.expert_launch}",
    ]
    words = f"{case.shared_words} {case.compare_words} --samples 3".split()
    verdict = warpwatch("compare", *entries, *words)["entries"][1]["check"]["verdict"]
    print(f"    {case.name:<12}{verdict}")
    return verdict in ("match", "rounding")


def experts_are_right() -> None:
    """Each expert's kernel passes `check`, and matches its slow kernel on the GPU."""
    need_gpu()
    shutil.copytree(FOLDER, ".", dirs_exist_ok=True)
    cases = read_cases()
    with ThreadPoolExecutor(4) as pool:
        clean = sum(pool.map(expert_has_no_bug, cases))
        matching = sum(pool.map(expert_matches, cases))
    report(f"with no bug, of {len(cases)}", clean, at_least=len(cases))
    report(f"matching, of {len(cases)}", matching, at_least=len(cases))


def median_us(*words: str) -> float:
    return warpwatch(*words, "--no-check")["time"]["median_ns"] / 1e3


class Answer(NamedTuple):
    seconds: float
    over_expert: float
    missed_claim: float
    least_speedup: float


def explain_beside_expert(case: Case) -> Answer:
    words = f"{case.name}.cu {case.shared_words} {case.launch}".split()
    start = time.perf_counter()
    result = warpwatch("explain", *words, "--allow-rounding", "--patch", "fixes.diff")
    seconds = time.perf_counter() - start
    output_of(*shlex.split(result["patch"]["apply"]))
    patched_us = median_us(*shlex.split(result["patch"]["command"])[1:])
    expert_us = median_us(
        "run", *f"{case.name}.expert.cu {case.shared_words} {case.expert_launch}".split()
    )
    fastest = result["fastest"]
    given_us = result["time"]["median_ns"] / 1e3
    names = " ".join(fix["name"] for fix in fastest["fixes"])
    print(
        f"    {case.name:<12}{given_us:>9.1f}{patched_us:>9.1f}{expert_us:>9.1f}"
        f"{patched_us / expert_us:>7.2f}{seconds:>7.1f}  {names}",
        flush=True,
    )
    missed_claim = abs(patched_us * 1e3 / fastest["median_ns"] - 1)
    return Answer(
        seconds,
        patched_us / expert_us,
        missed_claim,
        min(fastest["speedup"], result["identical"]["speedup"]),
    )


def close_to_experts() -> None:
    """Each slow kernel with the patch that `explain` writes for it, beside the expert's version."""
    need_gpu()
    shutil.copytree(FOLDER, ".", dirs_exist_ok=True)
    print(f"    {'µs':<12}{'given':>9}{'patched':>9}{'expert':>9}{'ratio':>7}{'s':>7}")
    answers = [explain_beside_expert(case) for case in read_cases()]
    ratios = [each.over_expert for each in answers]
    report("over the expert's time, geometric mean", geometric_mean(ratios), at_most=2)
    report("over the expert's time, the worst", max(ratios), at_most=5)
    report("the longest answer, s", max(each.seconds for each in answers), at_most=30)
    report(
        "a patch misses its claim by at most, %",
        100 * max(each.missed_claim for each in answers),
        at_most=10,
    )
    report("the least speedup offered", min(each.least_speedup for each in answers), at_least=1)


BENCHMARKS = (experts_are_right, close_to_experts)
