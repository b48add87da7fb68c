"""The result of `run`, and the examples."""

import csv
import json
import math
import shutil
import statistics
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import ADD, BUILD, EXAMPLES, INDEX, PROGRAM, result_of, warpwatch

EXAMPLE_KERNELS = sorted(EXAMPLES.glob("*.cu"))


def test_the_result_has_its_documented_keys(bench):
    result = bench.run(ADD, "n=1000", "--samples", 9, "--cache", "cold", "--flops", "n")
    assert (result["format"], result["kind"], result["kernel"]) == (1, "run", "add")
    assert result["device"]["kind"] == bench.device
    assert result["launch"]["grid"] == [4, 1, 1]
    assert result["launch"]["block"] == [256, 1, 1]
    time = result["time"]
    assert time["samples"] == len(time["samples_ns"]) == 9
    assert time["low_ns"] <= time["median_ns"] <= time["high_ns"]
    assert time["median_ns"] == statistics.median(time["samples_ns"])
    assert (time["clock"], time["cache"]) == ("host" if bench.device == "cpu" else "cupti", "cold")
    phases = ["startup", "compile", "allocate", "upload", "kernel", "download"]
    assert list(result["phases_ns"]) == phases
    assert all(phase > 0 for phase in result["phases_ns"].values())
    assert result["rates"]["bytes"] == 12000
    assert result["rates"]["flops_per_s"] == pytest.approx(1e12 / time["median_ns"])
    assert (result["resources"]["registers"] is None) == (bench.device == "cpu")


def test_bytes_count_an_updated_array_twice_unless_they_are_given(cpu):
    source = f"__global__ void k(double *x, double *unused) {{ {INDEX} x[i] += 1; }}"
    rates = cpu.run(source, "-n", 256)["rates"]
    assert (rates["bytes"], rates["bytes_estimated"]) == (4096, True)
    rates = cpu.run(source, "-n", 256, "--bytes", "3*n")["rates"]
    assert (rates["bytes"], rates["bytes_estimated"]) == (768, False)


def test_every_sample_starts_from_the_same_contents(bench):
    source = f"""__device__ int launches;
    __global__ void step(float *x, int n) {{ {INDEX}
        if (i >= n) return;
        if (x[i] != i || (i == 0 && launches++ != 0)) __trap();
        x[i] += 1; }}"""
    result = bench.run(source, "x=iota", "n=5000", "--samples", 20, "--save", "x=x.npy")
    assert result["time"]["samples"] == 20
    assert np.array_equal(np.load("x.npy"), np.arange(5000) + 1)


def test_printf_shows_once_and_keeps_out_of_json(bench):
    lines = bench.screen(EXAMPLES / "indices.cu").splitlines()
    assert lines.count("block 1, thread (0, 1) is number 6") == 1
    done = warpwatch(*bench.words(EXAMPLES / "indices.cu", ["--json", "-"]))
    assert json.loads(done.stdout)["kernel_output"] == done.stderr
    assert len(done.stderr.splitlines()) == 8


def test_clocks_stand_side_by_side(bench):
    rows = bench.run(ADD, "n=1000", "--clocks")["clocks"]
    known = {(row["clock"], row["cache"]) for row in rows if row["median_ns"] is not None}
    clocks = ["host"] if bench.device == "cpu" else ["host", "events", "cupti"]
    assert known == {(clock, cache) for clock in clocks for cache in ("warm", "cold")}
    assert "By each clock" in bench.screen(ADD, "n=1000", "--clocks")


def test_a_users_text_stays_text(cpu):
    Path('=a,"b"\x1b.cu').write_text(ADD)
    screen = cpu.screen(Path('=a,"b"\x1b.cu'), "n=4", "--csv", "out.csv")
    assert "\x1b" not in screen
    with open("out.csv", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["file"], row["grid"], row["samples"]) == ('\'=a,"b"\\x1b.cu', "1x1x1", "2")


def test_a_swept_name_does_not_repeat_a_heading(cpu):
    cpu.screen(ADD, "n=4", "--sweep", "block=32,64", "--csv", "out.csv")
    with open("out.csv", newline="") as file:
        rows = [(row["sweep.block"], row["block"]) for row in csv.DictReader(file)]
    assert rows == [("32", "32x1x1"), ("64", "64x1x1")]


def test_the_lyapunov_example_agrees_with_numpy(bench):
    count, steps = 512, 4000
    words = ["-DREAL=double", f"n={count}", "--save", "sum=sum.npy"]
    bench.run(EXAMPLES / "lyapunov.cu", *words, "steps=0", "--save", "x=x.npy")
    x, r, total = np.load("x.npy"), np.linspace(2.5, 4, count), np.zeros(count)
    for _ in range(steps):
        total += np.log(np.abs(r - 2 * r * x))
        x = r * x * (1.0 - x)
    bench.run(EXAMPLES / "lyapunov.cu", *words, f"steps={steps}")
    np.testing.assert_allclose(np.load("sum.npy"), total / steps, rtol=1e-7, atol=1e-9)
    assert np.load("sum.npy")[-1] == pytest.approx(math.log(2), abs=0.02)


def test_the_minimum_example_finds_each_blocks_minimum(bench):
    words = ["--block", 100, "--save", "values=values.npy"]
    smallest = bench.values(EXAMPLES / "block_minimum.cu", "smallest", *words)
    assert smallest == np.load("values.npy").reshape(64, 200).min(axis=1).tolist()


def test_the_c_example_runs():
    done = subprocess.run(
        [BUILD / "examples" / "saxpy"], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith(": 10.5 21 31.5 42\n")


@pytest.mark.parametrize("example", EXAMPLE_KERNELS, ids=lambda path: path.stem)
def test_every_example_passes_its_check_on_a_gpu(gpu, example):
    assert gpu.run(example)["check"]["verdict"] in ("match", "rounding")


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_compute_sanitizer_finds_nothing_in_our_kernels(gpu, tool):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("needs compute-sanitizer")

    def sanitize(*words):
        command = ["compute-sanitizer", "--tool", tool, "--target-processes", "all", PROGRAM]
        done = subprocess.run([*command, *words], capture_output=True, text=True, timeout=240)
        assert done.returncode == 0, done.stdout + done.stderr
        return [line for line in done.stdout.splitlines() if "=========     at " in line]

    for example in EXAMPLE_KERNELS:
        small = {"add": ["n=4Ki"], "lyapunov": ["n=999", "steps=9"], "matrix_product": ["side=64"]}
        # The flush has no shared memory, and racecheck would take minutes over it.
        size = [*small.get(example.stem, []), "--cache", "cold" if tool == "memcheck" else "warm"]
        assert sanitize(*gpu.words(example, [*size, "--no-check"])) == []
    if tool == "memcheck":
        assert sanitize("devices", "--refresh") == []
        faulty = "__global__ void k(int *x) { __shared__ int s[4]; s[*x] = 1; *x = s[0]; }"
        Path("faulty.cu").write_text(faulty)
        command = ["compute-sanitizer", "--target-processes", "all", PROGRAM, "run", "faulty.cu"]
        done = subprocess.run([*command, "x=9999"], capture_output=True, text=True, timeout=240)
        assert "Invalid __shared__ write" in done.stdout


@pytest.mark.parametrize(("other", "bound"), [(100, "m * n"), (1000, "m")])
def test_a_size_that_is_only_a_part_of_the_work_gives_no_grid(cpu, other, bound):
    source = f"__global__ void k(float *x, int m, int n) {{ {INDEX} if (i < {bound}) x[i] = 1; }}"
    words = [f"m={other}", "n=10", "x=zeros@1000"]
    assert "k() leaves work on them undone" in cpu.error(source, *words)
    for remedy in (["--grid", 4], ["-n", 1000]):
        result = cpu.run(source, *words, *remedy, "--expect", "x=full:1")
        assert result["check"]["verdict"] == "match"


def test_the_jobs_count_is_no_grid_for_a_launch_with_its_own_size(cpu):
    source = f"""
__global__ void clear(float *x, int len) {{ {INDEX} if (i < len) x[i] = 0; }}
__global__ void k(float *x, int m, int n) {{ {INDEX} if (i < m * n) x[i] = 1; }}"""
    words = ["-k", "clear", "-n", 1000, "--expect", "x=full:1", "--then"]
    refusal = cpu.error(source, *words, "k m=100 n=10")
    assert "`x` has 1000 items" in refusal
    assert "with -n, inside the --then" in refusal
    for remedy in (["k m=100 n=10 -n 1000"], ["k m=100", "n=10"]):
        assert cpu.run(source, *words, *remedy)["check"]["verdict"] == "match"


SIZES = f"""
__global__ void clear(float *x, int len) {{ {INDEX} if (i < len) x[i] = 0; }}
__global__ void one(float *x, int n) {{ {INDEX} if (i < n) x[i] = 1; }}
__global__ void wide(float *x, int n, int size) {{ {INDEX} if (i < n) x[i] = size; }}
__global__ void mean(float *x, int count, int n) {{ {INDEX} if (i < count) x[i] /= n; }}"""


@pytest.mark.parametrize(
    ("outside", "inside", "blocks"),
    [
        (["len=1000", "n=100000"], "one", 391),
        (["-n", 1000, "n=100000"], "one", 391),
        (["len=1000", "n=10"], "one", 4),
        (["len=1000", "size=5000"], "wide", 4),
        (["len=1000", "n=5000"], "mean count=16", 1),
        (["len=1000", "n=100000"], "one -n 256", 1),
        (["-n", 256, "len=100000"], "clear", 1),
    ],
)
def test_a_later_launch_covers_an_n_that_is_given_outside_it(cpu, outside, inside, blocks):
    result = cpu.run(SIZES, "-k", "clear", "x=zeros@100000", *outside, "--then", inside)
    assert result["then"][0]["launch"]["grid"][0] == blocks


@pytest.mark.parametrize(("outside", "inside"), [([], "wide size=5"), (["size=5"], "wide")])
def test_a_later_launch_with_too_few_threads_for_its_size_needs_a_grid(cpu, outside, inside):
    words = ["-k", "clear", "x=zeros@5000", "len=100", "n=5000", *outside, "--then"]
    assert "`x` has 5000 items" in cpu.error(SIZES, *words, inside)
    result = cpu.run(SIZES, *words, f"{inside} --grid 20", "--expect", "x=full:5")
    assert result["check"]["verdict"] == "match"


def test_a_rate_that_cannot_be_true_is_said_to_be_doubtful(bench):
    source = "__global__ void first(const float *table, float *out) { *out = *table; }"
    result = bench.run(source, "table=zeros@1", "out=zeros@1", "--block", 1, "--bytes", "1e12")
    assert any("touches fewer bytes than were counted" in note for note in result["notes"])


def test_devices_lists_ceilings_and_libraries(machine):
    assert (machine["format"], machine["kind"]) == (1, "devices")
    assert machine["devices"][-1]["kind"] == "cpu"
    for device in machine["devices"]:
        assert device["ceilings"]["memory_bytes_per_s"] > 1e8
        assert (device["ceilings"]["upload_bytes_per_s"] is None) == (device["kind"] == "cpu")
    assert [library["name"] for library in machine["libraries"]] == [
        "driver",
        "nvrtc",
        "cupti",
        "compiler",
    ]
    assert all(library["path"] or library["problem"] for library in machine["libraries"])
    assert "in multiply-adds" in warpwatch("devices").stdout


def test_the_environment_chooses_the_device_unless_the_command_line_does():
    Path("add.cu").write_text(ADD)
    words = ["run", "add.cu", "n=4", "--samples", 1]
    assert result_of(*words, env={"WARPWATCH_DEVICE": "cpu"})["device"]["kind"] == "cpu"
    result_of(*words, "--device", "cpu", env={"WARPWATCH_DEVICE": "cuda:99"})
    warpwatch(*words, status=5, env={"WARPWATCH_DEVICE": "cuda:99"})
