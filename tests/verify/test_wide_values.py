"""Guessed float arrays are tried in [-8, 8) too."""

from pathlib import Path

import pytest

from support import INDEX, elementwise, result_of

WORDS = ["-n", 500, "--reference", "host"]
RELU = elementwise("v", "v > 0 ? v : 0")


def test_a_mismatch_shows_the_words_that_repeat_it(bench):
    check = bench.run(RELU, *WORDS, status=1)["check"]
    assert (check["verdict"], check["wide_values"]) == ("mismatch", "x=uniform:-8:8")
    assert "with x=uniform:-8:8, y[" in check["reason"]
    again = bench.run(RELU, *WORDS, *check["wide_values"].split(), status=1)["check"]
    assert again["outputs"][0]["first"] == check["outputs"][0]["first"]


def test_given_fills_and_integers_stay_as_they_are(cpu):
    check = cpu.run(RELU, *WORDS, "x=uniform")["check"]
    assert check["verdict"] == "match"
    assert "wide_values" not in check
    assert cpu.run(RELU.replace("float", "int"), *WORDS)["check"]["verdict"] == "match"


@pytest.mark.parametrize(
    ("kernel", "reference", "note"),
    [
        ("v > -2 ? sqrtf(v) : v * (1 + erff(v))", "v > -2 ? sqrt(v) : v * erfc(-1.0 * v)", None),
        ("(expf(20 * v) - 1) / (expf(20 * v) + 1)", "tanh(10.0 * v)", "a value overflows"),
        ("x[int(v * 99)]", "x[v < 0 || v > 1 ? 0 : int(v * 99)]", "out of bounds"),
    ],
    ids=["nan_and_tail", "overflow", "index"],
)
def test_values_beyond_its_range_are_not_blamed_on_a_kernel(bench, kernel, reference, note):
    result = bench.run(elementwise(kernel, reference), *WORDS)
    assert result["check"]["verdict"] == "match"
    notes = [each for each in result["notes"] if "x=uniform:-8:8" in each]
    assert [note in each for each in notes] == ([True] if note else [])


def test_a_comparison_that_rounding_decides_is_not_blamed(bench):
    source = f"""__global__ void k(const float *x, int *y, int n) {{ {INDEX}
        y[i] = x[i] < 0 && x[i] * 1.1f / 1.1f < x[i]; }}
    void host(const float *x, int *y, int n) {{ for (int i = 0; i < n; i++) y[i] = 0; }}"""
    words = ["-n", 1024, "--reference", "host"]
    assert bench.run(source, *words)["check"]["wide_values"] == "x=uniform:-8:8"
    bench.run(source, *words, "x=uniform:-8:8", status=1)


def test_a_fault_on_wide_values_loses_no_time(bench):
    result = bench.run(elementwise("v < 0 ? x[1L << 40] : v", "v"), *WORDS)
    assert result["check"]["verdict"] == "match"
    assert result["time"]["median_ns"] > 0
    assert any("nothing was compared with x=uniform:-8:8" in note for note in result["notes"])


def test_tune_and_compare_try_them(bench):
    source = "#define CLAMP 1\n" + elementwise("CLAMP ? fmaxf(v, 0) : v", "0")
    tuned = result_of(*bench.words(source, ["-n", 500, "--try", "CLAMP=0,1"], "tune"))
    assert [trial["status"] for trial in tuned["trials"]] == ["ok", "mismatch"]
    assert tuned["best"]["config"] == {"CLAMP": 1}

    other = "__global__ void k(const float *in, float *out, int n) {{ {} if (i < n) out[i] = {}; }}"
    Path("right.cu").write_text(other.format(INDEX, "in[i] < 0 ? 0 : in[i]"))
    Path("wrong.cu").write_text(other.format(INDEX, "fabsf(in[i])"))
    words = ["right.cu", "wrong.cu", "-n", 500]
    entries = result_of(*bench.words(source, words, "compare"), status=1)["entries"]
    assert [entry["check"]["verdict"] for entry in entries[1:]] == ["match", "mismatch"]


GELU = f"""__global__ void gelu(const float *x, float *y, int n) {{ {INDEX}
    if (i >= n) return;
    float v = x[i], sum = 0;
    for (int turn = 1; turn <= 64; turn++)
        sum += 0.5f * v * (1 + tanhf(0.7978846f * (v + 0.044715f * v * v * v) / turn));
    y[i] = sum; }}"""


def test_fast_math_is_never_the_same_output(gpu):
    result = result_of(*gpu.words(GELU, ["n=1Mi"], "explain"))
    assert "fast-math" not in [fix["name"] for fix in result["identical"]["fixes"]]
    assert "fast-math" in [fix["name"] for fix in result["fastest"]["fixes"]]


def test_the_same_output_holds_on_wide_values(gpu):
    source = f"""__global__ void k(const float *x, float *y, int n) {{ {INDEX}
        if (i < n) y[i] = x[i] < 0 ? blockDim.x : x[i]; }}"""
    for fills, names in (([], []), (["x=uniform"], ["shape"])):
        result = result_of(*gpu.words(source, ["n=1Mi", "--block", 2, *fills], "explain"))
        assert [
            fix["name"] for fix in result["fastest"]["fixes"] if fix["name"] == "shape"
        ] == names
