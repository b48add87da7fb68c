"""Slow kernels beside an expert's version of each."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness import KERNELS, need_gpu, report, warpwatch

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


BENCHMARKS = (experts_are_right,)
