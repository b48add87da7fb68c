"""Jobs of several launches: --then, --iterations and --swap."""

from pathlib import Path

import numpy as np
import pytest

from support import EXAMPLES, INDEX, QUICK, result_of, warpwatch

STEPS = f"""
__constant__ int gain = 2;
__device__ int launches;
__global__ void scale(const int *in, int *out, int n)
{{
    {INDEX}
    if (i < n) out[i] = gain * in[i];
    if (i == 0) launches += 1;
}}
__global__ void shift(const int *in, int *moved, int by, int n)
{{
    {INDEX}
    if (i < n) moved[i] = in[i] + by + gain;
    if (i == 0) launches *= 10;
}}
__global__ void widen(float *out) {{ out[0] = 1; }}
void scale_all(const int *in, int *out, int n, int iterations)
{{
    for (int i = 0; i < n; i++) out[i] = in[i] << iterations;
}}
"""
FIRST = ["-k", "scale", "in=1,2,3"]


def printed(result):
    return {array["name"]: array["values"] for array in result["printed"]}


@pytest.mark.parametrize("count", [1, 100_003])
def test_the_two_pass_sum_agrees_with_numpy(bench, count):
    data = np.random.default_rng(count).random(count, dtype=np.float32)
    np.save("in.npy", data)
    result = bench.run(EXAMPLES / "two_pass_sum.cu", "in=in.npy", f"n={count}")
    assert printed(result)["total"] == pytest.approx([data.sum(dtype=np.float64)], rel=1e-5)
    assert result["check"]["verdict"] == "match"
    assert result["then"][0]["launch"]["grid"] == [1, 1, 1]
    assert result["time"]["median_ns"] > 0


@pytest.mark.parametrize("iterations", [1, 4, 301])
def test_the_heat_stencil_agrees_with_numpy(bench, iterations):
    plate = np.random.default_rng(1).random((19, 37), dtype=np.float32)
    np.save("in.npy", plate)
    words = ["in=in.npy", "width=37", "height=19", "--iterations", iterations]
    result = bench.run(EXAMPLES / "heat.cu", *words, "--save", "out=o.npy", "--save", "in=i.npy")
    for _ in range(iterations):
        before = plate.copy()
        around = before[1:-1, :-2] + before[1:-1, 2:] + before[:-2, 1:-1] + before[2:, 1:-1]
        plate[1:-1, 1:-1] += np.float32(0.2) * (around - 4 * before[1:-1, 1:-1])
    np.testing.assert_allclose(np.load("o.npy").reshape(19, 37), plate, atol=1e-5)
    np.testing.assert_allclose(np.load("i.npy"), before, atol=1e-5)
    assert result["check"]["verdict"] == "match"


def test_launches_share_arrays_and_variables(bench):
    words = ["gain=3", "--then", "shift in=out by=n", "--iterations", "2"]
    result = bench.run(STEPS, *FIRST, *words, "--print", "moved", "--print", "launches")
    assert printed(result) == {"moved": [9, 12, 15], "launches": [110]}
    assert result["check"]["verdict"] == ("match" if bench.device == "cuda" else "unchecked")


def test_a_later_launch_takes_the_jobs_words_and_makes_arrays(bench):
    words = ["by=5", "--then", "shift in=out moved=last last=zeros@4 -n 2"]
    assert bench.values(STEPS, "last", *FIRST, *words) == [9, 11, 0, 0]


def test_same_follows_the_launchs_own_parameter(bench):
    words = ["--then", "shift in=out moved=same:in by=0"]
    assert bench.values(STEPS, "out", *FIRST, *words) == [4, 6, 8]


def test_swaps_apply_in_order_so_three_arrays_rotate(bench):
    source = "__global__ void f(int *old, int *now, int *next) { *next = *old + *now; }"
    words = ["old=0", "now=1", "next=0", "--block", "1", "--iterations", "10"]
    swaps = ["--swap", "old,now", "--swap", "now,next"]
    assert bench.values(source, "next", *words, *swaps) == [89]


def test_every_sample_starts_from_the_inputs(bench):
    source = """__global__ void f(int *a, int *b)
    { if (*a > 8) __trap(); *b = *a + 1; if (*a == 8) *b = 0; }"""
    words = ["a=7", "b=0", "--block", "1", "--iterations", "2", "--swap", "a,b", "--samples", "9"]
    assert bench.values(source, "a", *words) == [8]


def test_expectations_and_references_see_the_last_iteration(bench):
    words = [*FIRST, "--iterations", "4", "--swap", "in,out"]
    assert bench.run(STEPS, *words, "--reference", "scale_all")["check"]["verdict"] == "match"
    assert bench.run(STEPS, *words, "--expect", "out=16,32,48")["check"]["verdict"] == "match"
    wrong = bench.run(STEPS, *words, "--expect", "out=8,16,24", status=1)
    assert wrong["check"]["verdict"] == "mismatch"


def test_the_time_and_the_bytes_are_those_of_the_whole_job(bench):
    words = [EXAMPLES / "heat.cu", "--no-check", "--samples", "9", "--iterations"]
    few, many = (bench.run(*words, count) for count in (2, 200))
    assert many["time"]["median_ns"] > 10 * few["time"]["median_ns"]
    assert many["rates"]["bytes"] == pytest.approx(200 * 8 * 512 * 512, rel=0.01)


def test_tune_varies_the_whole_job(bench):
    words = ["-n", "5000", "--try", "grid=3,7", "--try", "block=32,64", "--device", bench.device]
    result = result_of("tune", EXAMPLES / "two_pass_sum.cu", *words, *QUICK)
    assert [trial["status"] for trial in result["trials"]] == ["ok"] * 4


def test_set_reaches_a_later_launchs_parameter_and_template(cpu):
    source = STEPS + "template <int K> __global__ void add(int *out, int by) { *out += K + by; }"
    words = ["--then", "add<K> --block 1 --grid 1", "--set", "K=10", "--set", "by=100"]
    assert cpu.values(source, "out", *FIRST, *words) == [112, 4, 6]


def test_compare_pairs_the_arrays_of_later_launches(bench):
    Path("k.cu").write_text(STEPS)
    entries = [f"k.cu:scale --then 'shift in=out by={by}'" for by in (1, "2-1", 2)]
    words = ["in=1,2,3", "--device", bench.device, *QUICK]
    assert len(result_of("compare", *entries[:2], *words)["entries"]) == 2
    assert "moved[0] is 6, expected 5" in warpwatch("compare", *entries, *words, status=1).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--then", "shft"], "did you mean `shift`"),
        (["--then", "by=1"], "must start with a kernel's name"),
        (["--then", "shift"], "shift needs a value for by"),
        (["--then", "shift by=1 in=nothing"], "the job has no array `nothing`"),
        (["--then", "shift by=1 in=zeros"], "an earlier launch has an array `in` already"),
        (["--then", "shift by=1 gain=4"], "give its contents outside --then"),
        (["--then", "shift by=1 n=n/2"], "previous.n"),
        (["--then", "shift by=1 bye=2"], "did you mean `by`"),
        (["--then", "shift by=1 --seed 1"], "--seed is for the whole job"),
        (["--then", "shift by=1 --block 2000"], "--then shift by=1 --block 2000: "),
        (["--then", "widen"], "the job's array `out` is of another type"),
        (["--then", "widen out=in"], "`out` is float32 and `in` is int32"),
        (["--then", "scale"] * 16, "at most 16 launches"),
        (["--iterations", "0"], "at least 1"),
        (["--iterations", "1G"], "100000"),
        (["--swap", "in,out"], "give --iterations"),
        (["--iterations", "2", "--swap", "in"], "two arrays"),
        (["--iterations", "2", "--swap", "in,in"], "two different arrays"),
        (["--iterations", "2", "--swap", "in,gain"], "only whole arrays"),
        (["--iterations", "2", "--swap", "in,out", "out=zeros@4"], "alike in type and length"),
    ],
)
def test_bad_words_are_refused_by_name(cpu, words, message):
    assert message in cpu.error(STEPS, *FIRST, *words)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("__device__ int *kept; __global__ void f(int *x) { kept = x; }", "`kept`"),
        ("__global__ void f(int *x) { static int calls; *x = ++calls; }", "static"),
    ],
)
def test_state_that_launches_cannot_share_is_refused(cpu, source, message):
    assert message in cpu.error(source, "-n", "1", "--then", "f", status=3)


def test_explain_refuses_several_launches():
    assert "one launch" in warpwatch("explain", EXAMPLES / "heat.cu", status=2).stderr
