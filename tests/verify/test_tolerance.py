"""No value elsewhere in an array excuses an error, and right kernels that cancel still pass."""

import numpy as np
import pytest

from support import ADD, INDEX, elementwise

WORDS = ["-n", 2000, "--reference", "host"]


@pytest.mark.parametrize(
    ("first", "rest"),
    [(3e38, [1, 2, 3]), (1e30, [1e-9, 2e-9]), (1, [1e-9, 2e-9]), (-1e9, [-1e9] * 98 + [0.5])],
)
def test_a_huge_value_excuses_no_error_beside_it(cpu, first, rest):
    np.save("a.npy", np.array([first, *rest], "float32"))
    np.save("c.npy", np.array([first, *rest[:-1], rest[-1] * 1.001], "float32"))
    check = cpu.run(ADD, "a=a.npy", "b=zeros", "--expect", "c=c.npy", status=1)["check"]
    assert check["outputs"][0]["first"]["index"] == len(rest)


@pytest.mark.parametrize(
    ("kernel", "reference"),
    [
        ("50 * v * (1 + erff(v * 0.70710678f))", "50 * v * (1 + erf(v / sqrt(2.0)))"),
        ("311 * sinf(6.2831853f * i / n)", "311 * sin(2 * M_PI * i / n)"),
    ],
    ids=["against_a_constant", "at_a_zero_crossing"],
)
def test_a_small_result_of_large_terms_matches(bench, kernel, reference):
    result = bench.run(elementwise(kernel, reference), *WORDS, "x=uniform:-8:8")
    assert result["check"]["verdict"] == "match"


PRODUCT = f"""__global__ void k(const float *a, const float *b, float *c, int side) {{ {INDEX}
    float sum = 0;
    for (int j = side - 1; j >= 0; j--) sum += a[i / side * side + j] * b[j * side + i % side];
    c[i] = sum; }}
void host(const float *a, const float *b, float *c, int side) {{
    for (int i = 0; i < side * side; i++) {{
        c[i] = 0;
        for (int j = 0; j < side; j++)
            c[i] += a[i / side * side + j] * b[j * side + i % side]; }} }}
"""


@pytest.mark.parametrize("fills", [[], ["a=normal:0:100", "b=normal"]])
def test_sums_in_another_order_match(bench, fills):
    words = ["side=128", "-n", "side*side", "--reference", "host", *fills]
    assert bench.run(PRODUCT, *words)["check"]["verdict"] == "match"


TOTAL = """__global__ void k(const float *x, float *sum, int n, int used) {
    double total = 0;
    for (int i = 0; i < used; i++) total += x[i];
    *sum = total; }
void host(const float *x, float *sum, int n) { for (int i = 0; i < n; i++) *sum += x[i]; }"""


def test_a_references_own_accumulation_is_rounding_and_hides_no_error(bench):
    words = ["n=100000", "x=full:0.1", "sum=0", "--block", 1, "--grid", 1, "--reference", "host"]
    check = bench.run(TOTAL, *words, "used=n")["check"]
    assert check["verdict"] == "rounding"
    assert "the reference's own rounding" in check["reason"]
    assert bench.run(TOTAL, *words, "used=n-5", status=1)["check"]["verdict"] == "mismatch"
