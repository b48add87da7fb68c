"""Which launch the commands take from main(), and when they run it again."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, INDEX, QUICK, result_of, warpwatch

SOURCE = Path(__file__).with_name("stages.cu").read_text()
LINE = SOURCE[: SOURCE.index("reverse<<<(n")].count("\n") + 1
CPU = ["--device", "cpu", *QUICK]


@pytest.fixture(autouse=True)
def program(own_folder):
    Path("size.txt").unlink(missing_ok=True)
    Path("p.cu").write_text(SOURCE)


def edit(old, new, path="p.cu"):
    source = Path("p.cu").read_text()
    assert old in source
    Path(path).write_text(source.replace(old, new))


def run(*words, **options):
    done = warpwatch("run", "p.cu", "--json", "-", "--print", "y", *CPU, *words, **options)
    return json.loads(done.stdout)


def first_outputs(result):
    return result["printed"][0]["values"][:2]


def test_the_kernel_with_most_work_is_taken_and_the_others_are_listed():
    result = run()
    assert (result["kernel"], result["main"]["line"]) == ("reverse", LINE)
    assert result["launch"]["grid"] == [4, 1, 1]
    assert first_outputs(result) == [2, 4]
    assert [each["name"] for each in result["main"]["kernels"]] == ["prepare", "reverse"]
    screen = warpwatch("explain", "p.cu", "--device", "cpu").stdout
    assert f"main(), the launch at p.cu:{LINE}" in screen
    assert "prepare (" in screen


def test_main_runs_again_for_all_that_made_the_launch_but_not_for_the_kernel():
    words = ["-k", "reverse", "--", "edited"]
    assert not run(*words)["main"]["cached"]
    edit("y[i] = 2 * value;", "\n\ny[i] = 3 * value;")
    result = run(*words)
    assert (result["main"]["cached"], result["main"]["line"]) == (True, LINE + 2)
    assert first_outputs(result) == [3, 6]

    Path("size.txt").write_text("40")
    assert len(run(*words)["printed"][0]["values"]) == 40
    edit("x[i] += 1;", "x[i] += 2;")
    assert first_outputs(run(*words)) == [6, 9]


@pytest.mark.parametrize("mode", ["warm", "crash", "endless"])
def test_the_launch_outlasts_what_the_program_does_around_it(mode):
    result = run("-k", "reverse", "--", mode)
    assert (result["main"]["line"], len(result["printed"][0]["values"])) == (LINE, 100)


@pytest.mark.parametrize(("mode", "why"), [("quit", "status 3"), ("refused", "is refused")])
def test_without_a_launch_the_kernel_runs_alone_and_the_screen_says_why(mode, why):
    screen = warpwatch("run", "p.cu", "-k", "prepare", *CPU, "--", mode).stdout
    assert "(guessed)" in screen
    assert why in " ".join(screen.split())


@pytest.mark.parametrize("words", [["--no-main"], ["n=64"], ["--set", "n=64"]])
def test_a_described_launch_passes_main_over(words):
    result = result_of("run", "p.cu", "-k", "prepare", *CPU, *words)
    assert "main" not in result
    assert any("main() was not run" in note for note in result["notes"])


def test_a_tried_macro_changes_the_launch_too_even_with_random_data():
    words = ["-k", "reverse", "--try", "BLOCK=16,32", "--json", "-", "--", "random"]
    result = json.loads(warpwatch("tune", "p.cu", *CPU, *words).stdout)
    assert [(each["status"], each["verdict"]) for each in result["trials"]] == [("ok", "match")] * 2
    assert result["best"]["command"].endswith(" -- random")
    assert run("-k", "reverse", "--set", "BLOCK=16")["launch"]["grid"] == [7, 1, 1]


def test_programs_are_compared_in_their_own_shapes_but_only_on_one_problem():
    edit("BLOCK 32", "BLOCK 16", "q.cu")
    entries = ["p.cu -k reverse", "q.cu -k reverse"]
    result = result_of("compare", *entries, *CPU)
    assert [each["launch"]["block"][0] for each in result["entries"]] == [32, 16]
    assert result["check"]["verdict"] == "match"
    edit("n = 100", "n = 90", "q.cu")
    assert "like with like" in warpwatch("compare", *entries, *CPU, status=2).stderr


def test_a_patch_leaves_main_in_use_and_gives_its_launch_the_new_shape():
    Path("k.cu").write_text(f"""__global__ void k(float *y, int n)
{{
    {INDEX}
    if (i < n) y[i] = i;
}}
int main() {{ float *y; cudaMalloc(&y, 512); k<<<32, 4>>>(y, 128); }}
""")
    # A program starts the command that lies beside its runtime library.
    shutil.copytree(BUILD / "lib" / "warpwatch" / "cuda", "lib/warpwatch/cuda")
    Path("bin").mkdir()
    command = Path(shutil.copy(BUILD / "tests" / "stand_in_gpu", "bin/warpwatch")).resolve()
    words = ["k.cu", "--device", "cuda", *QUICK, "--json", "-", "--patch", "k.patch"]
    done = subprocess.run(
        [command, "explain", *words],
        env={**os.environ, "STAND_IN_GAINS": "4 block=64;", "STAND_IN_CEILING": "1e12"},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert "warpwatch:" not in Path("k.patch").read_text()
    assert "k<<<128 / 64 + 1, 64>>>(y, 128)" in Path("k.patch").read_text()
    subprocess.run(shlex.split(result["patch"]["apply"]), check=True)
    again = result_of(*shlex.split(result["patch"]["command"])[1:], "--device", "cpu")
    assert (again["main"]["line"], again["launch"]["block"][0]) == (6, 64)


def test_check_finds_the_kernel_in_any_of_the_programs_files():
    Path("kernels.cu").write_text("__global__ void mark(int *y) { y[threadIdx.x] = 1; }")
    Path("host.cu").write_text("""__global__ void mark(int *y);
int main() { int *y; cudaMalloc(&y, 8 * sizeof(int)); mark<<<1, 9>>>(y); }""")
    result = result_of("check", "host.cu", "kernels.cu", "-k", "mark", status=1)
    assert (result["main"]["file"], result["main"]["line"]) == ("host.cu", 2)
    assert [found["rule"] for found in result["findings"]] == ["out-of-bounds"]


def test_kernels_in_lock_step_are_ranked_too():
    Path("warp.cu").write_text("""__global__ void clear(float *x) { *x = 0; }
__global__ void total(float *x)
{
    __shared__ volatile float sums[32];
    sums[threadIdx.x] = threadIdx.x;
    for (int step = 16; step > 0; step /= 2)
        if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
    if (threadIdx.x == 0) *x += sums[0];
}
int main() { float *x; cudaMalloc(&x, 4); clear<<<1, 1>>>(x); total<<<1, 32>>>(x); }""")
    result = result_of("run", "warp.cu", *CPU, "--print", "x")
    assert (result["kernel"], result["printed"][0]["values"]) == ("total", [496])
    assert all(each["work_share"] > 0 for each in result["main"]["kernels"])


def test_a_choice_that_depended_on_waiting_has_a_note():
    edit("abort();", "for (volatile int i = 0;;) (void)i;")
    assert "a later launch may do more" in " ".join(run("-k", "reverse", "--", "crash")["notes"])


def test_a_command_that_fails_for_want_of_a_launch_says_what_main_lacked():
    edit("return 3;", "return getchar();")
    failure = warpwatch("run", "p.cu", *CPU, "--", "quit", status=2).stderr
    assert "launched no kernel" in failure and "read its standard input" in failure


def test_a_remembered_launch_keeps_its_line_however_it_is_spaced():
    Path("spaced.cu").write_text("""__global__ void mark(int *y) { y[threadIdx.x] = 1; }
int main() { int *y; cudaMalloc(&y, 32); mark << <1, 8 >> > (y); }""")
    origins = [result_of("check", "spaced.cu", "-k", "mark")["main"] for _ in range(2)]
    assert [(each["cached"], each["line"]) for each in origins] == [(False, 2), (True, 2)]
