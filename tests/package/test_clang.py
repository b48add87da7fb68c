"""clang as the host compiler."""

import shutil

import pytest

from support import result_of


@pytest.mark.parametrize(
    "statement",
    [
        "*(float4 *)x = *(float4 *)(x + 8 * n);",
        "*(float4 *)(x + 8 * n) = {};",
        "struct row { float v[64]; }; *(row *)x = *(row *)(x + n);",
    ],
)
def test_the_checker_sees_a_struct_that_is_copied_out_of_bounds(statement):
    if not shutil.which("clang++"):
        pytest.skip("needs clang++")
    source = f"__global__ void k(float *x, int n) {{ {statement} }}"
    words = ["check", "-", "x=ones@8", "n=1", "--block", 1, "--grid", 1]
    result = result_of(*words, input=source, status=1, env={"WARPWATCH_CXX": "clang++"})
    assert {finding["rule"] for finding in result["findings"]} == {"out-of-bounds"}
