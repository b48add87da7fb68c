"""Findings from real NVRTC output, and on a GPU the fixes."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import EXAMPLES, INDEX, ROOT, result_of, warpwatch

SLOW = sorted((ROOT / "tests" / "kernels" / "slow").glob("*.cu"))
GOOD = sorted((ROOT / "tests" / "kernels" / "good").glob("*.cu"))
LYAPUNOV = EXAMPLES / "lyapunov.cu"


def explain(bench, source, *words, **options):
    return result_of(*bench.words(source, words, "explain"), "--cache", "cold", **options)


# These choose the launch, or keep the element in a register, as the marked fix would.
BETTER_REWRITES = {
    "matrix_in_memory": "reuse-tile",
    "single_threads": "several-elements",
    "small_tiles": "several-elements",
    "two_blocks": "several-elements",
}


def marked_line(source):
    """The line, rule and fix that a slow kernel's `<- rule, fix` comment names."""
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if mark := re.search(r"// <- (\S+), (\S+)", line):
            return number, *mark.groups()
    raise ValueError(source)


def fix_names(tier):
    return {fix["name"] for fix in tier["fixes"]}


@pytest.mark.parametrize("source", SLOW, ids=lambda path: path.stem)
def test_the_right_line_is_named_with_no_gpu(cpu, nvrtc, source):
    line, rule, _ = marked_line(source)
    first = explain(cpu, source)["findings"][0]
    assert (first["rule"], first["line"], first["file"]) == (rule, line, str(source))


@pytest.mark.parametrize("source", GOOD, ids=lambda path: path.stem)
def test_a_well_written_kernel_gets_no_advice(bench, nvrtc, source):
    result = explain(bench, source)
    assert [found for found in result["findings"] if found["rule"] != "copy-dominates"] == []
    assert result["identical"]["fixes"] == result["fastest"]["fixes"] == []


def test_with_no_gpu_nothing_is_claimed_and_no_patch_is_written(cpu, nvrtc):
    result = explain(cpu, LYAPUNOV, "--block", 1, "--patch", "fixes.diff")
    messages = [found["message"] for found in result["findings"]]
    assert "blocks of 1 thread leave 31 of 32 lanes idle" in messages
    assert "line 15 reads and writes sum[i] at every step" in messages
    assert "line 16: 1.0 is a double" in messages
    assert result["identical"]["speedup"] is result["fastest"]["median_ns"] is None
    assert not Path("fixes.diff").exists()
    assert "not measured" in warpwatch(*cpu.words(LYAPUNOV, [], "explain")).stdout


def test_doubles_that_are_meant_are_no_finding(cpu, nvrtc):
    source = f"""__global__ void k(const float *x, float *out, int n) {{ {INDEX}
        double total = 0;
        for (int j = 0; j < n; j++) total += 0.1 * x[j];
        out[i] = total; }}"""
    assert [found["rule"] for found in explain(cpu, source, "n=4Ki")["findings"]] == ["low-reuse"]
    findings = explain(cpu, LYAPUNOV, "-DREAL=double")["findings"]
    assert {found["rule"] for found in findings} == {"memory-in-loop"}


def test_a_rare_store_is_not_one_at_every_step(cpu, nvrtc):
    source = """__global__ void k(const float *x, int *found, int n) {
        for (int j = threadIdx.x; j < n; j += blockDim.x) if (x[j] > 0.999f) *found = 1; }"""
    assert explain(cpu, source)["findings"] == []


def test_run_gives_the_cheap_findings_too(bench):
    result = bench.run(LYAPUNOV, "n=4096", "steps=10", "--block", 1)
    assert result["findings"][0]["rule"] == "tiny-block"


@pytest.mark.parametrize("source", SLOW, ids=lambda path: path.stem)
def test_the_right_fix_is_offered(gpu, source):
    line, _, name = marked_line(source)
    fixes = explain(gpu, source)["fastest"]["fixes"]
    offered = [(fix["name"], fix["line"]) for fix in fixes]
    assert (name, line) in offered or BETTER_REWRITES.get(source.stem) in dict(offered)


def test_the_founding_case_and_its_patch(gpu):
    shutil.copy(LYAPUNOV, "orbit.cu")
    words = ["n=256Ki", "--block", 1]
    result = explain(gpu, Path("orbit.cu"), *words, "--patch", "fixes.diff")
    assert (
        {"shape", "restrict"} <= fix_names(result["identical"]) <= {"shape", "restrict", "unroll"}
    )
    assert {"float-literals", "fast-math"} <= fix_names(result["fastest"])
    assert all(error["median_relative_error"] < 1e-3 for error in result["fastest"]["errors"])
    assert Path("orbit.cu").read_bytes() == LYAPUNOV.read_bytes()

    gpu.run(Path("orbit.cu"), *words, "--no-check", "--save", "sum=before.npy")
    subprocess.run(shlex.split(result["patch"]["apply"]), check=True)
    patched = result_of(*shlex.split(result["patch"]["command"])[1:], "--save", "sum=after.npy")
    assert patched["launch"]["block"][0] >= 32
    assert np.load("before.npy").tobytes() == np.load("after.npy").tobytes()


@pytest.mark.parametrize(
    "index", ["blockIdx.x * 4 + threadIdx.x", "blockIdx.x * 4 + threadIdx.x % blockDim.x"]
)
def test_a_kernel_that_assumes_its_block_size_is_not_offered_another(gpu, index):
    source = f"__global__ void k(int n, float *x) {{ int i = {index}; if (i < n) x[i] += 1; }}"
    result = explain(gpu, source, "n=1Mi", "--block", 4)
    assert "shape" not in fix_names(result["fastest"])
    assert "tiny-block" in [found["rule"] for found in result["findings"]]


def test_fixes_that_fault_do_not_cost_the_others_their_place(gpu):
    source = f"""__global__ void k(int n, float *place, float *speed) {{ {INDEX}
        if (blockDim.x != 64) __trap();
        if (i >= n) return;
        for (int step = 0; step < 200; step++) {{
            speed[i] -= 0.001f * place[i];
            place[i] += 0.001f * speed[i]; }} }}"""
    result = explain(gpu, source, "n=1Mi", "--block", 64)
    assert "restrict" in fix_names(result["identical"])
    assert "shape" not in fix_names(result["fastest"])


def test_restrict_is_not_offered_for_arrays_that_overlap(gpu):
    source = ROOT / "tests" / "kernels" / "slow" / "spring_in_memory.cu"
    assert "restrict" not in fix_names(explain(gpu, source, "stiffness=same:place")["fastest"])


def test_rounding_that_ruins_the_result_is_not_offered(gpu):
    source = f"""__global__ void k(int n, float *x) {{ {INDEX} float v = x[i];
        for (int s = 0; s < 300; s++) v = 3.9 * v * (1.0 - v);
        x[i] = v; }}"""
    assert "float-literals" not in fix_names(explain(gpu, source, "n=1Mi")["fastest"])


def test_a_kernel_whose_runs_differ_is_timed_and_offered_nothing(gpu):
    source = f"""__global__ void k(int n, int *out, int *count) {{ {INDEX}
        if (i < n) out[atomicAdd(count, 1)] = i * 2654435761u; }}"""
    result = explain(gpu, source, "n=1Mi", "count=zeros", "--block", 8)
    assert any("`out` differs from run to run" in note for note in result["notes"])
    assert result["fastest"]["median_ns"] == result["time"]["median_ns"] > 0
    assert result["fastest"]["fixes"] == result["fastest"]["errors"] == []


def test_an_uncounted_kernel_that_reads_little_of_a_large_array_is_not_at_its_ceiling(gpu):
    source = f"__global__ void k(const float *table, float *out) {{ {INDEX} out[i] = table[i]; }}"
    result = explain(gpu, source, "table=zeros@30M", "out=uniform@256", "--grid", 1, "--no-check")
    assert result["rates"]["bytes_per_s"] > 2 * result["rates"]["ceiling_bytes_per_s"]
    assert not result["at_ceiling"]
    assert any("touches fewer bytes than were counted" in note for note in result["notes"])


@pytest.mark.alone
def test_a_kernel_at_its_ceiling_is_told_so(gpu):
    source = ROOT / "tests" / "kernels" / "good" / "wide_add.cu"
    words = gpu.words(source, ["--cache", "cold"], "explain")
    screen = warpwatch(*words).stdout
    assert "nothing to fix" in screen
    assert "from pinned memory" in screen


def test_block_clocks_count_the_cycles_of_an_unedited_kernel(gpu):
    source = """__global__ void k(int *out) {
        if (threadIdx.x > 40) return;
        long long start = clock64();
        while (clock64() - start < 100000 * (1 + blockIdx.y)) {}
        out[0] = 1; }"""
    words = ["out=0", "--grid", "4,2", "--block", 64, "--block-clocks", "--no-check"]
    clocks = gpu.run(source, *words)["block_clocks"]
    assert clocks["min_cycles"] > 100000
    assert clocks["max_cycles"] > 200000
    assert clocks["multiprocessors"]["used"] == 8


def test_block_clocks_are_not_made_up_on_the_cpu(cpu):
    assert cpu.run(LYAPUNOV, "n=4", "--block-clocks")["block_clocks"] is None
