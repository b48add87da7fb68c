"""Profiling real programs on a GPU."""

import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from profiling import CASES, PROGRAMS, calls, findings, notes, profile
from support import PROGRAM, warpwatch

pytestmark = pytest.mark.usefixtures("gpu")


def need_module(name):
    if not importlib.util.find_spec(name):
        pytest.skip(f"needs {name}")


def program(source, *arguments):
    """The words that run one of the programs from the current folder."""
    if source.endswith(".py"):
        need_module("cupy")
        shutil.copy(PROGRAMS / source, source)
        return [sys.executable, source, *arguments]
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    name = Path(source).stem
    flags = ["-arch=native", "-O2", "-g", "-lcuda"]
    subprocess.run(["nvcc", *flags, "-o", name, PROGRAMS / source], check=True)
    return [f"./{name}", *arguments]


@pytest.mark.parametrize(
    ("words", "rules"), [pytest.param(*case[1:], id=case[0]) for case in CASES]
)
def test_each_case_gives_its_findings(words, rules):
    command = program(*words)
    # Other tests on the same GPU can stretch one run's calls until nothing else is notable.
    for _ in range(3):
        result = profile(*command)
        found = set(findings(result))
        if found >= rules:
            break
    assert found >= rules
    # Whether CuPy has to compile, and so what else stands out, depends on its cache.
    if words[0].endswith(".cu"):
        assert found <= rules | {"copy-dominates"} if rules else not found
    assert "repeated-upload" in rules or "repeated-upload" not in found
    assert result["dropped_records"] == 0
    assert len(result["notes"]) == ("notice" in words)


def test_batches_that_differ_in_one_element_are_not_repeated():
    assert "repeated-upload" not in findings(profile(*program("uploads.py", "sparse")))


# Taichi copies a NumPy array in and back out, whichever way the data is going.
@pytest.mark.parametrize(
    ("framework", "kernel", "copies_each_way"),
    [
        ("cupy", "^twice$", 1),
        ("pycuda", "^twice$", 1),
        ("taichi", "^twice_", 2),
        ("torch", "MulFunctor", 1),
        ("jax", "multiply", 1),
    ],
)
def test_a_framework_has_the_right_counts(framework, kernel, copies_each_way):
    need_module(framework)
    words = [sys.executable, PROGRAMS / "frameworks.py", framework]
    result = profile(*words, env={"XLA_PYTHON_CLIENT_PREALLOCATE": "false"})
    assert [count for name, count in calls(result).items() if re.search(kernel, name)] == [7]
    for direction in ("HtoD", "DtoH"):
        rows = [row for row in result["copies"] if row["name"] == direction]
        assert sum(row["bytes"] for row in rows) // 400_000 == copies_each_way
        assert framework == "taichi" or calls(result, "copies")[direction] == 1
    assert result["dropped_records"] == 0
    assert "failed-call" not in findings(result)
    # Taichi's start-up runs kernels too.
    launch = r"kernel\(|twice\(x\)|x \*= 2"
    (site,) = (site for site in result["sites"] if re.search(launch, site["source"] or ""))
    assert (Path(site["file"]).name, site["library"]) == ("frameworks.py", framework)
    assert site["function"] == f"with_{framework}" and site["kernel_ns"] > 0


def test_beside_torch_profiler_the_one_that_loses_says_why():
    need_module("torch")
    result = profile(sys.executable, PROGRAMS / "frameworks.py", "torch_profiler")
    if 7 in calls(result).values():
        assert "MULTIPLE_SUBSCRIBERS" in result["stderr"]
    else:
        assert "another profiler" in notes(result)


@pytest.mark.parametrize(("ending", "status"), [("abort", -6), ("exit", 7), ("interrupt", -2)])
def test_an_abrupt_end_keeps_the_kernels(ending, status):
    result = profile(*program("endings.cu", ending), status=status)
    assert (calls(result), result["kernels"][0]["untimed_calls"]) == ({"iterate": 10}, 0)
    assert "ended abruptly" in notes(result)


@pytest.mark.parametrize(("ending", "count"), [("unsynchronised", 11), ("fork", 15), ("reset", 10)])
def test_other_ends_lose_nothing(ending, count):
    result = profile(*program("endings.cu", ending))
    assert (calls(result), result["kernels"][0]["untimed_calls"]) == ({"iterate": count}, 0)
    assert result["dropped_records"] == 0


@pytest.mark.parametrize(("ending", "status"), [("fault", 1), ("fatal-fault", -6)])
def test_a_fault_keeps_earlier_kernels_and_gives_its_own_no_time(ending, status):
    result = profile(*program("endings.cu", ending), status=status)
    kernels = {row["name"]: row for row in result["kernels"]}
    assert (kernels["iterate"]["calls"], kernels["iterate"]["untimed_calls"]) == (10, 0)
    assert (kernels["stray"]["calls"], kernels["stray"]["total_ns"]) == (1, None)
    assert "have no time" in notes(result)
    assert "failed-call" not in findings(result)


def test_from_start_off_honours_the_profiler_calls():
    assert calls(profile("--from-start", "off", *program("endings.cu", "window"))) == {"iterate": 3}


@pytest.mark.parametrize("from_start", ["on", "off"])
@pytest.mark.parametrize(
    ("way", "turns"), [("module", 100), ("runtime", 100), ("legacy", 100), ("context", 8)]
)
def test_a_kernel_never_takes_the_name_of_an_unloaded_one(way, turns, from_start):
    result = profile("--from-start", from_start, *program("reloads.cu", way, str(turns)))
    assert calls(result) == {f"turn_{turn}": 1 for turn in range(turns)}
    assert not result["notes"]


def test_a_graph_after_an_unload_has_the_right_names_or_a_note():
    result = profile(*program("reloads.cu", "graph", "100"))
    are_right = calls(result) == {f"turn_{turn}": 1 for turn in range(100)}
    assert are_right or "the name of an unloaded one" in notes(result)


@pytest.mark.parametrize("shape", ["chain", "loop"])
def test_a_graph_s_kernels_are_counted_and_in_their_ranges_or_noted(shape):
    result = profile("--from-start", "off", *program("graphs.cu", shape, "3"))
    (kernel,) = result["kernels"]
    assert (kernel["calls"], kernel["untimed_calls"]) == (30, 0)
    are_in_ranges = sum(row["gpu_ns"] for row in result["ranges"]) == kernel["total_ns"]
    assert are_in_ranges != ("30 of the kernels to no launch call" in notes(result))


def test_a_serialised_graph_is_given_no_false_time():
    words = ["--concurrent-kernels", "off", *program("graphs.cu", "chain", "1")]
    shown = warpwatch("nvprof", *words).stderr
    assert "cannot time with --concurrent-kernels off" in shown
    assert "iterate(" not in shown


@pytest.mark.parametrize("is_outside", [False, True])
def test_the_ranks_of_mpirun_merge(is_outside):
    if not shutil.which("mpirun"):
        pytest.skip("needs mpirun")
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
    words = program("endings.cu", "rank")
    if is_outside:
        result = profile(*mpirun, *words)
    else:
        subprocess.run([*mpirun, PROGRAM, "profile", "-o", "rank%r.db", *words], check=True)
        result = profile("-i", "rank0.db", "rank1.db")
    assert [(row["rank"], row["kernels"]) for row in result["processes"]] == [(0, 10), (1, 20)]
    assert findings(result)["rank-imbalance"]["evidence"]["slowest_rank"] == 1


@pytest.mark.parametrize("flags", [[], ["--concurrent-kernels", "off"], ["--trace", "gpu"]])
def test_nvprof_prints_its_summary(flags):
    shown = warpwatch("nvprof", *flags, *program("vector_add.cu")).stderr.splitlines()
    assert shown[2].endswith("Profiling result:")
    assert shown[6].endswith("void add<float, int=256>(float const *, float const *, float*)")


@pytest.mark.alone
def test_nvprof_stops_a_program_at_its_timeout():
    assert " 10 " in warpwatch("nvprof", "-t", "5", *program("endings.cu", "never")).stderr
