"""The whole search for fixes, with kernels on the CPU and times from stand_in_gpu.c."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from support import BUILD, INDEX, QUICK, result_of

# The recipe has two sizes, which every fix has to be run with.
SOURCE = f"""// warpwatch: n=128 count=3
__global__ void k(int n, int count, const float *x, float *y)
{{
    {INDEX}
    if (blockDim.x == 32) __trap();
    if (i < n) y[i] = x[i] * 0.1 + (blockDim.x == 128) + (count != 3);
}}
"""
# Blocks of 32 fault, and those of 128 give another output. The bounds gain less than noise.
GAINS = [
    "50 block=32;",
    "2 block=64;",
    "40 block=128;",
    "4 __restrict__ 0.1f",
    "1.01 __launch_bounds__",
]


def explain(gains, *words, ceiling=1e12, source=SOURCE, block="4"):
    Path("k.cu").write_text(source)
    job = ["k.cu", "--block", block, "--device", "cuda", *QUICK]
    supplied = {"STAND_IN_GAINS": "\n".join(gains), "STAND_IN_CEILING": str(ceiling)}
    done = subprocess.run(
        [BUILD / "tests" / "stand_in_gpu", "explain", *job, "--json", "-", *words],
        env={**os.environ, "STAND_IN_REWRITE": "", **supplied},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    assert Path("k.cu").read_text() == source
    return json.loads(done.stdout)


def gains_of(winner):
    return {fix["name"]: fix["gain"] for fix in winner["fixes"]}


def apply_patch(result):
    subprocess.run(shlex.split(result["patch"]["apply"]), check=True)
    return Path("k.cu").read_text()


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("search"))
        result = explain(GAINS, "--patch", "fixes.diff")
        return {**result, "patched": apply_patch(result)}


def test_shapes_that_fault_or_change_the_output_lose_to_a_slower_one_that_is_right(found):
    assert gains_of(found["identical"]) == {"shape": 2}
    assert found["identical"]["options"] == "--block 64"
    assert (found["time"]["median_ns"], found["identical"]["median_ns"]) == (1e6, 5e5)


def test_two_fixes_that_pay_only_together_are_found(found):
    assert gains_of(found["fastest"]) == {"shape": 2, "restrict": 4, "float-literals": 4}
    assert found["fastest"]["speedup"] == 8
    alone = {fix["name"]: fix["gain_alone"] for fix in found["fastest"]["fixes"]}
    assert alone == {"shape": None, "restrict": 1, "float-literals": 1}


def test_other_rounding_is_offered_with_its_error_and_not_as_the_same_output(found):
    assert found["identical"]["errors"] == []
    [error] = found["fastest"]["errors"]
    assert error["name"] == "y"
    assert 0 < error["identical_share"] < 1
    assert 0 < error["largest_error"] < 1e-7


def test_a_fix_is_shown_with_the_finding_that_it_answers(found):
    [finding] = [each for each in found["findings"] if each["rule"] == "tiny-block"]
    assert finding["fix"] == "shape"
    assert found["identical"]["fixes"][0]["problem"] == finding["message"]


def test_the_patch_holds_only_the_fixes_that_keep_the_output(found):
    assert found["patched"] == SOURCE + "// warpwatch: --block 64\n"


def test_the_patch_with_rounding_leaves_out_what_did_not_pay_and_runs():
    result = explain(GAINS, "--patch", "fixes.diff", "--allow-rounding")
    expected = SOURCE.replace("float *", "float *__restrict__ ").replace("0.1", "0.1f")
    assert apply_patch(result) == expected + "// warpwatch: --block 64\n"
    words = shlex.split(result["patch"]["command"])[1:]
    assert result_of(*words, "--device", "cpu", "--no-check")["launch"]["block"] == [64, 1, 1]


def test_a_gain_that_is_gone_when_timed_side_by_side_is_not_claimed():
    result = explain(["2 block=64;", "3 __restrict__ alone"])
    assert gains_of(result["identical"]) == gains_of(result["fastest"]) == {"shape": 2}


def test_a_kernel_at_its_ceiling_is_offered_no_small_gain():
    result = explain(["1.1 block=64;"], "--bytes", "1000", ceiling=1.1e6)
    assert result["at_ceiling"]
    assert result["fastest"]["fixes"] == result["findings"] == []


COLUMNS = """// warpwatch: side=128 -n side*side
__global__ void k(int side, const float *x, float *y)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < side && column < side) y[row * side + column] = x[row * side + column];
}
"""


def test_a_shape_is_shown_with_the_cause_that_it_answers_and_the_counts_after_it():
    words = ["--grid", "4,16", "--html", "page.html"]
    result = explain(["3 block=4;"], *words, source=COLUMNS, block="32,8")
    [fix] = result["identical"]["fixes"]
    assert (fix["name"], fix["rule"], fix["line"]) == ("shape", "uncoalesced", 5)
    assert fix["counts"] == [{"unit": "sectors a request", "before": 32, "after": 4}]
    assert (result["findings"][0]["rule"], result["findings"][0]["fix"]) == ("uncoalesced", "shape")
    assert "sectors a request: 32 before, 4 after" in Path("page.html").read_text()

    headroom = result["headroom"]
    assert (headroom["estimated"], headroom["floor_by"]) == (False, "launch cost")
    assert (headroom["floor_ns"], headroom["times_floor"]) == (1e3, 1e3)


def test_a_shape_that_leaves_a_cause_does_not_answer_it():
    result = explain(["3 block=128;"], "--grid", "4,16", source=COLUMNS, block="32,8", ceiling=1e11)
    [fix] = result["identical"]["fixes"]
    assert (fix["rule"], fix["counts"]) == (None, [])
    assert "fix" not in result["findings"][0]
    assert result["headroom"]["floor_ns"] == pytest.approx(2 * 4 * 128 * 128 / 100)
