"""What `explain` does with a rewrite, which stand_in_gpu.c supplies, rightly or wrongly."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, QUICK, result_of

STAND_IN = BUILD / "tests" / "stand_in_gpu"
HEAD = """__global__ void k(const ITEM *x, ITEM *total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
"""
GIVEN = HEAD + "    if (i < n) atomicAdd(total, x[i]);\n}\n"
GATHERED = (
    HEAD
    + """    ITEM own = 0;
    for (; i < n; i += gridDim.x * blockDim.x) own += x[i];
    atomicAdd(total, own);
}
"""
)
REORDERED = GATHERED + "// reorders\n"
MAIN = """int main()
{
    ITEM *x, *total;
    int half = 2048;
    cudaMalloc(&x, 2 * half * sizeof(ITEM));
    cudaMalloc(&total, sizeof(ITEM));
    cudaMemset(total, 0, sizeof(ITEM));
    k<<<half / 64, 128>>>(x, total, half + half);
}
"""
JOB = ["n=4096", "total=zeros@1", "--block", "128"]


def explain(rewrite, *words, kind="float", device="cuda", source=GIVEN, program=STAND_IN):
    Path("k.cu").write_text(source)
    supplied = {"REWRITE": rewrite, "GAINS": "4 own block=64;", "CEILING": "1e12"}
    command = ["explain", "k.cu", f"-DITEM={kind}", "--device", device, *QUICK, "--patch", "k.diff"]
    done = subprocess.run(
        [program, *command, "--json", "result.json", *words],
        env={**os.environ, **{f"STAND_IN_{name}": value for name, value in supplied.items()}},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(Path("result.json").read_text()), done.stdout


def names(tier):
    return [fix["name"] for fix in tier["fixes"]]


def contention(result):
    [found] = [each for each in result["findings"] if each["rule"] == "atomic-contention"]
    return found


def launch_after_patch(result):
    subprocess.run(shlex.split(result["patch"]["apply"]), check=True)
    words = shlex.split(result["patch"]["command"])[1:]
    launch = result_of(*words, "--device", "cpu", "--no-check")["launch"]
    return launch["grid"][0], launch["block"][0]


def test_a_reordered_sum_is_offered_as_other_rounding_with_its_launch_in_the_recipe():
    result, _ = explain(REORDERED, *JOB, "--allow-rounding")
    assert (names(result["identical"]), names(result["fastest"])) == ([], ["several-elements"])
    [fix] = result["fastest"]["fixes"]
    assert (fix["gain"], fix["change"], fix["keeps_bytes"]) == (4, "take four a thread", False)
    assert {"unit": "atomics on one address", "before": 4096, "after": 1024} in fix["counts"]
    assert launch_after_patch(result) == (16, 64)
    recipe = "// warpwatch: --block 64 --grid 'max(n/256,1)'\n"
    assert Path("k.cu").read_text() == REORDERED + recipe


def test_a_launch_from_main_is_patched_where_main_makes_it():
    # A program starts the command that lies beside its runtime library.
    shutil.copytree(BUILD / "lib" / "warpwatch" / "cuda", "lib/warpwatch/cuda")
    Path("bin").mkdir()
    program = Path(shutil.copy(STAND_IN, "bin/warpwatch")).resolve()
    result, _ = explain(GATHERED + MAIN, kind="int", source=GIVEN + MAIN, program=program)
    assert names(result["identical"]) == ["several-elements"]
    assert "--set" not in result["patch"]["command"]
    assert launch_after_patch(result) == (17, 64)
    assert Path("k.cu").read_text() == GATHERED + MAIN.replace(
        "half / 64, 128", "(half + half) / 256 + 1, 64"
    )


def test_with_no_gpu_a_rewrite_is_counted_and_its_patch_says_that_it_is_not_timed():
    result, screen = explain(GATHERED, *JOB, "--html", "page.html", kind="int", device="cpu")
    tier = result["identical"]
    assert (result["measured"], names(tier)) == (False, ["several-elements"])
    assert tier["speedup"] is tier["median_ns"] is tier["fixes"][0]["gain"] is None
    assert "not timed" in screen
    assert "atomics on one address: 4.10k before, 1.02k after" in screen
    assert Path("k.diff").read_text().startswith("# Not timed")
    assert launch_after_patch(result) == (16, 64)


def test_with_no_gpu_a_reordered_sum_is_left_out_of_the_patch_unless_it_is_allowed():
    result, screen = explain(REORDERED, *JOB, device="cpu")
    assert (names(result["identical"]), names(result["fastest"])) == ([], ["several-elements"])
    assert result["patch"]["empty"]
    assert "--allow-rounding has more" in screen


@pytest.mark.parametrize(
    ("device", "right", "wrong", "reason"),
    [
        ("cuda", "i < n;", "i < n / 4 * 4;", "with n=1 under the old launch, its output differs"),
        ("cpu", "own += x[i]", "own += fabsf(x[i])", "its output differs"),
        ("cpu", "gridDim.x * blockDim.x", "gridDim.x * 64", "under the old launch"),
        ("cpu", "ITEM own = 0;", "__shared__ int s; s = i; ITEM own = s < 0;", "the checker finds"),
    ],
    ids=["tail", "sign", "old launch", "race"],
)
def test_a_rewrite_that_is_right_only_for_the_given_job_is_refused(device, right, wrong, reason):
    result, screen = explain(REORDERED.replace(right, wrong), *JOB, device=device)
    assert result["fastest"]["fixes"] == []
    assert any("failed verification" in note and reason in note for note in result["notes"])
    assert "not rewritten: " in screen
    assert "declined" in contention(result)
