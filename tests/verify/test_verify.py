"""Verdicts, and the evidence behind them."""

import numpy as np
import pytest

from support import ADD, INDEX


def with_reference(body, parameters="const float *a, const float *b, float *c, int n"):
    return ADD + f"void host({parameters}) {{ for (int i = 0; i < n; i++) {body} }}"


def test_a_reference_is_matched_by_name_else_by_position(bench):
    by_name = with_reference("c[i] = a[i] + b[i];", "size_t n, float *c, float *b, float *a")
    by_position = with_reference("z[i] = x[i] + y[i];", "float *x, float *y, float *z, int n")
    for source in (by_name, by_position):
        result = bench.run(source, "n=999", "--reference", "host")
        assert (result["check"]["verdict"], result["check"]["against"]) == ("match", "reference")
        reference = result["reference"]
        ratio = reference["time"]["median_ns"] / result["time"]["median_ns"]
        assert reference["speedup"] == pytest.approx(ratio)
        assert bench.device == "cpu" or reference["speedup_with_copies"] < reference["speedup"]


def test_a_reference_may_use_the_standard_library(cpu):
    source = f"""#include <algorithm>\n#include <vector>\nusing namespace std;\n{ADD}
    static float plus_one(float x) {{ return x + 1; }}
    void host(const float *a, float *c, int n) {{
        vector<float> copy(a, a + n); transform(copy.begin(), copy.end(), c, plus_one); }}"""
    assert cpu.run(source, "n=9", "b=ones", "--reference", "host")["check"]["verdict"] == "match"


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [("i == 70 ? 0 : a[i] + b[i]", 0), ("i >= 70 ? NAN : a[i] + b[i]", "nan")],
)
def test_a_mismatch_names_the_array_the_index_and_both_values(bench, wrong, expected):
    source = with_reference(f"c[i] = {wrong};")
    words = ["a=iota", "b=full:0.5", "n=100", "--reference", "host"]
    check = bench.run(source, *words, status=1)["check"]
    assert check["verdict"] == "mismatch"
    assert check["outputs"][0]["first"] == {"index": 70, "got": 70.5, "expected": expected}
    assert f"c[70] is 70.5, expected {expected}" in bench.screen(source, *words, status=1)


def test_a_small_but_real_error_is_not_rounding(bench):
    source = with_reference("c[i] = (a[i] + b[i]) * 1.0001f;")
    words = ["n=5000", "--reference", "host"]
    assert bench.run(source, *words, status=1)["check"]["verdict"] == "mismatch"
    assert bench.run(source, *words, "--rtol", "1e-3")["check"]["verdict"] == "match"


CHAOS = f"""__global__ void chaos(float *x, int n) {{ {INDEX}
    if (i < n) for (int s = 0; s < 200; s++) x[i] = 3.9f * x[i] * (1 - x[i]);
    if (i == n - 1) x[i] = 0.5f; }}
void host(float *x, int n) {{ for (int i = 0; i < n; i++) for (int s = 0; s < 200; s++)
    x[i] = 3.9f * (x[i] - x[i] * x[i]); x[n - 1] = LAST; }}"""


def test_chaos_is_rounding_but_hides_no_real_error(bench):
    words = ["n=4000", "x=uniform:0.1:0.4", "--reference", "host"]
    assert bench.run(CHAOS, *words, "-DLAST=0.5f")["check"]["verdict"] == "rounding"
    check = bench.run(CHAOS, *words, "-DLAST=0.6f", status=1)["check"]
    assert check["outputs"][0]["first"]["index"] == 3999


def test_expectations_come_from_lists_and_files_of_any_precision(bench):
    np.save("c.npy", np.arange(3) + 0.1)
    words = ["a=iota@3", "b=full:0.1"]
    check = bench.run(ADD, *words, "--expect", "c=c.npy")["check"]
    assert (check["verdict"], check["against"]) == ("match", "expect")
    bench.run(ADD, *words, "--expect", "c=0.1,1.1,2.2", status=1)
    assert (
        bench.run(ADD, *words, "--expect", "c=3.3", "--fold", "c=sum")["check"]["verdict"]
        == "match"
    )


def test_nothing_compared_is_never_a_match(bench):
    source = with_reference("c[i] = 0;")
    for words in (["--no-check"], ["--ignore", "c"]):
        check = bench.run(source, "n=9", "--reference", "host", *words)["check"]
        assert (check["verdict"], check["against"]) == ("unchecked", None)
        assert check["reason"]


def test_the_cpu_is_not_its_own_reference(cpu):
    assert cpu.run(ADD, "n=9")["check"]["verdict"] == "unchecked"


def test_what_depends_on_the_clock_is_left_out(bench):
    source = """__global__ void k(int *out, long *ticks) { *out = 1; *ticks = clock64(); }
    void host(int *out, long *ticks) { *out = RESULT; }"""
    words = ["out=0", "ticks=0", "--block", 1, "--reference", "host"]
    result = bench.run(source, *words, "-DRESULT=1")
    assert result["check"]["verdict"] == "match"
    assert any("`ticks` depends on clock()" in note for note in result["notes"])
    bench.run(source, *words, "-DRESULT=2", status=1)


def test_a_bad_reference_is_an_error(cpu):
    words = ["n=9", "--reference", "host"]
    assert "no host function `host`" in cpu.error(ADD, *words)
    assert "`c` of the reference" in cpu.error(with_reference(";", "double *c, int n"), *words)
    crashing = with_reference("c[i - (1L << 40)] = 0;")
    assert "the reference faulted" in cpu.error(crashing, *words, status=4)
    returning = ADD + "float host(const float *a, int n) { return a[n - 1]; }"
    assert "can write no array" in cpu.error(returning, *words)


def test_a_reference_may_have_the_name_of_a_standard_function(cpu):
    source = "#include <functional>\nusing namespace std;" + with_reference("c[i] = a[i] + b[i];")
    result = cpu.run(source.replace("host", "ref"), "n=9", "--reference", "ref")
    assert result["check"]["verdict"] == "match"


def test_a_step_at_a_whole_number_excuses_nothing(cpu):
    source = "__global__ void k(float *x) { x[threadIdx.x] = floorf(x[threadIdx.x]); }"
    cpu.run(source, "x=1,2,3", "--block", 3, "--expect", "x=0,1,2", status=1)


def test_a_clock_in_one_element_hides_no_error_in_another(bench):
    source = """__global__ void k(long *out) { out[0] = 1; out[1] = clock64(); }
    void host(long *out) { out[0] = RESULT; }"""
    words = ["out=0,0", "--block", 1, "--grid", 1, "--reference", "host"]
    assert bench.run(source, *words, "-DRESULT=1")["check"]["verdict"] == "match"
    bench.run(source, *words, "-DRESULT=2", status=1)


def test_a_gpu_is_checked_against_the_cpu(gpu):
    check = gpu.run(ADD, "n=1000")["check"]
    assert (check["verdict"], check["against"], check["blocks_checked"]) == ("match", "cpu", 4)


def test_a_race_is_a_mismatch(gpu):
    source = f"__global__ void k(const float *x, float *sum, int n) {{ {INDEX} *sum += x[i]; }}"
    assert gpu.run(source, "n=1Mi", "sum=0", status=1)["check"]["verdict"] == "mismatch"


def test_float_atomics_are_not_a_mismatch(gpu):
    source = f"__global__ void k(const float *x, float *sum) {{ {INDEX} atomicAdd(sum, x[i]); }}"
    check = gpu.run(source, "x=normal@1Mi", "sum=0", "--rtol", "1e-9")["check"]
    assert check["verdict"] == "rounding"


SLOW = f"""__global__ void slow(unsigned *x, unsigned *calls, int n) {{ {INDEX}
    unsigned value = x[i];
    for (int s = 0; s < 30000 + value % 2; s++) value = value * 1664525 + (value >> 9);
    x[i] = value; EXTRA; }}"""


def test_a_slow_kernel_is_checked_on_a_sample_only_where_that_is_sound(gpu):
    words = ["n=32Mi", "calls=0", "--timeout", 10]
    check = gpu.run(SLOW, *words, "-DEXTRA=")["check"]
    assert check["verdict"] == "match"
    assert 0 < check["blocks_checked"] < check["blocks"]
    assert check["outputs"][0]["compared"] == pytest.approx(256 * check["blocks_checked"], rel=1e-3)
    check = gpu.run(SLOW, *words, "-DEXTRA=atomicAdd(calls, 1)")["check"]
    assert check["verdict"] == "unchecked"
    assert "atomics" in check["reason"]
