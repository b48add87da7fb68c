"""The counts and causes that `explain` finds on the CPU, beside the hardware's counters."""

import csv
import shutil
import time
from functools import cache
from pathlib import Path
from typing import Any

from ladder import FOLDER, read_cases

from harness import BUILD, KERNELS, ROOT, first_device, need_program, output_of, report, warpwatch

PROGRAM = ROOT / "bench" / "programs" / "counted.cu"
# Nsight Compute's figures: for the ladder on an H100, and for that program on an H200.
RECORDED = KERNELS / "counters.csv"
METRICS = {
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "shared_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_loads": "smsp__inst_executed_op_shared_ld.sum",
    "shared_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
    "shared_stores": "smsp__inst_executed_op_shared_st.sum",
}
# Each cost, and the requests that have it.
PAIRS = list(zip(list(METRICS)[::2], list(METRICS)[1::2], strict=True))

Counts = dict[str, float]


def slow_words() -> dict[str, list[str]]:
    return {
        case.name: [str(FOLDER / f"{case.name}.cu"), *f"{case.shared_words} {case.launch}".split()]
        for case in read_cases()
    }


@cache
def explain(*words: str) -> dict[str, Any]:
    return warpwatch("explain", *words, "--device", "cpu")


def first_rule(result: dict[str, Any]) -> str:
    return result["findings"][0]["rule"] if result["findings"] else "nothing"


def causes_come_first() -> None:
    """The first finding for each slow kernel of the ladder, and for its expert's version."""
    named = blamed = 0
    for case in read_cases():
        slow = explain(*slow_words()[case.name])
        expert_words = f"{case.shared_words} {case.expert_launch}".split()
        expert = explain(str(FOLDER / f"{case.name}.expert.cu"), *expert_words)
        named += first_rule(slow) == case.cause
        blamed += bool(expert["findings"])
        print(f"    {case.name:<12}{first_rule(slow):<20}{first_rule(expert)}")
    report(f"with their cause first, of {len(read_cases())}", named, at_least=12)
    report("experts with a finding", blamed, at_most=0)


def counters_of(*command: object) -> dict[str, Counts]:
    options = ["--clock-control", "none", "--cache-control", "none", "--csv", "--page", "raw"]
    output = output_of(
        need_program("ncu"), *options, "--metrics", ",".join(METRICS.values()), *command
    )
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return {
        row["Kernel Name"].partition("(")[0]: {
            key: float(row[metric].replace(",", "")) for key, metric in METRICS.items()
        }
        for row in rows
        if row["ID"]
    }


def measure_counters() -> dict[str, Counts]:
    output_of(need_program("nvcc"), "-arch=native", "-O3", PROGRAM, "-o", "counted")
    counters = counters_of("./counted")
    for name, words in slow_words().items():
        kernel = explain(*words)["kernel"]
        chosen = ["--target-processes", "all", "--kernel-name", kernel, "--launch-count", 1]
        once = ["run", *words, "--no-check", "--samples", 2]
        counters[name] = counters_of(*chosen, BUILD / "bin" / "warpwatch", *once)[kernel]
    return counters


def read_counters() -> dict[str, Counts]:
    with RECORDED.open() as file:
        return {
            row["name"]: {key: float(row[key]) for key in METRICS} for row in csv.DictReader(file)
        }


def is_near(name: str, what: str, ours: float, theirs: float, tolerance: float) -> bool:
    near = abs(ours - theirs) <= tolerance * theirs
    if not near:
        print(f"    {name}: {what} is {ours:.4g}, and {theirs:.4g} by the counters")
    return near


def counts_agree() -> None:
    """Against Nsight Compute: run here if there is a GPU, and otherwise as it was recorded."""
    can_measure = first_device()["kind"] == "cuda" and shutil.which("ncu")
    print(f"    the counters are {'measured' if can_measure else 'recorded'}")
    counters = measure_counters() if can_measure else read_counters()
    costs, requests = [], []
    for name, theirs in counters.items():
        ours = explain(*slow_words().get(name, [str(PROGRAM), "-k", name]))["counts"]
        for cost, number in PAIRS:
            if theirs[number] or ours[number]:
                each = [side[cost] / max(side[number], 1) for side in (ours, theirs)]
                costs.append(is_near(name, f"{cost} a request", each[0], each[1], 0.1))
                requests.append(is_near(name, number, ours[number], theirs[number], 0.25))
    report("kernels", len(counters))
    report(
        f"costs a request within 10%, % of {len(costs)}", 100 * sum(costs) / len(costs), at_least=90
    )
    report("numbers of requests within 25%, %", 100 * sum(requests) / len(requests), at_least=80)


def seconds_of_explain(*words: str) -> float:
    start = time.perf_counter()
    warpwatch("explain", *words, "--device", "cpu")
    return time.perf_counter() - start


def counting_time() -> None:
    """What the counts and the short check together add to `explain`, with warm caches."""
    added = []
    for path, *options in slow_words().values():
        # A kernel in an included file is not rewritten, which would take longer than counting it.
        including = Path(f"including_{Path(path).name}")
        including.write_text(f'#include "{path}"\n')
        words = [str(including), *options]
        if not explain(*words)["counts"]:
            raise RuntimeError(f"{path} was not counted")
        added.append(seconds_of_explain(*words) - seconds_of_explain(*words, "--no-check"))
    report("the most for a slow kernel of the ladder, s", max(added), at_most=3)


BENCHMARKS = (causes_come_first, counts_agree, counting_time)
