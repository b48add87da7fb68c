"""`check` of a whole program: when main() runs, what it can touch, and how it may end."""

import csv
import json
import re
import subprocess
from pathlib import Path

import pytest

from support import ADD, processes_in, result_of, warpwatch

# Its first argument is the threads to launch over 32 elements, and its second what it does then.
PROGRAM = """#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void fill(int *x) { x[threadIdx.x] = 3 * threadIdx.x; }
static int early = fclose(fopen("early.txt", "w"));
static int descend(int n) { volatile char room[999] = {1}; return descend(n + 1) + room[0]; }
int main(int argc, char **argv)
{
    if (argc < 3) return puts("usage: program THREADS THEN"), 2;
    int *x, last = 0;
    cudaMalloc(&x, 32 * sizeof(int));
    fill<<<1, atoi(argv[1])>>>(x);
    cudaMemcpy(&last, x + 31, sizeof last, cudaMemcpyDeviceToHost);
    printf("last is <b>%d\\n", last);
    const char *then = argv[2];
    if (!strcmp(then, "crash")) *(volatile int *)16 = 0;
    if (!strcmp(then, "recurse")) return descend(0);
    if (!strcmp(then, "exit")) exit(7);
    if (!strcmp(then, "huge")) *(volatile char *)malloc((size_t)last << 50) = 1;
    if (!strcmp(then, "ask")) return scanf("%d", &last) != 1;
    while (!strcmp(then, "loop")) fill<<<1, 32>>>(x), cudaDeviceSynchronize();
    if (!strcmp(then, "write")) {
        char line[64] = "";
        FILE *file = fopen("data.txt", "a+");
        fputs(" and more", file), fclose(file), rename("data.txt", "moved.txt");
        puts(fgets(line, sizeof line, fopen("moved.txt", "r")));
        return system("rm data.txt") == 0;
    }
}
"""

pytestmark = pytest.mark.xdist_group("main")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "program.cu"
    path.write_text(PROGRAM)
    return path


def check(program, *arguments, options=(), status=0):
    done = warpwatch("check", program, "--json", "-", *options, "--", *arguments, status=status)
    assert processes_in(Path.cwd()) == []
    return json.loads(done.stdout), done.stderr


def rules(result):
    return [found["rule"] for found in result["findings"] if found["severity"] == "error"]


def test_the_output_comes_before_the_verdict(program):
    shown = warpwatch("check", program, "--", 32, "").stdout
    assert shown.startswith("last is <b>93\n")
    assert re.search(r"program +exited with status 0\n +checked +every access of 1 block", shown)


def test_the_views_hold_the_findings_and_no_output_gets_into_them(program):
    options = ["--csv", "out.csv", "--html", "out.html"]
    result, errors = check(program, 33, "", options=options, status=1)
    assert errors == "last is <b>93\n"
    assert (result["program"]["exit_status"], result["program"]["launches"]) == (0, 1)
    row = next(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (row["rule"], row["line"]) == ("out-of-bounds", "4")
    assert "last is" in Path("out.html").read_text()
    assert "last is <b>" not in Path("out.html").read_text()


@pytest.mark.parametrize(
    ("then", "exit_status", "words"),
    [
        ("crash", 139, "address 0x10, through a null pointer (program.cu:16)"),
        ("recurse", 139, "stack overflow"),
        ("huge", 139, "of host memory failed"),
        ("ask", 1, "standard input, which is empty"),
    ],
)
def test_a_failing_program_fails_and_keeps_its_findings(program, then, exit_status, words):
    result, errors = check(program, 33, then, status=1)
    assert (result["program"]["exit_status"], rules(result)) == (exit_status, ["out-of-bounds"])
    assert words in result["program"]["ending"] + str(result["notes"])
    assert "last is" in errors


def test_a_failing_program_fails_with_no_finding_too(program):
    assert rules(check(program, 32, "exit", status=1)[0]) == []


def test_an_endless_program_ends_at_the_limit(program):
    result, _ = check(program, 32, "loop", options=["--timeout", 1.5], status=4)
    assert result["program"]["timed_out"] and result["program"]["launches"] > 1
    assert result["coverage"]["blocks_checked"] > 0


def test_writes_go_to_a_scratch_copy_that_is_named(program):
    Path("data.txt").write_text("mine")
    Path("tmp").mkdir()
    words = ["check", program, "--json", "-", "--", 32, "write"]
    done = warpwatch(*words, env={"TMPDIR": str(Path("tmp").absolute())})
    assert "mine and more\n" in done.stderr
    assert sorted(map(str, Path().rglob("*"))) == ["data.txt", "tmp"]
    assert Path("data.txt").read_text() == "mine"
    notes = "\n".join(json.loads(done.stdout)["notes"])
    assert "removed or renamed data.txt" in notes and "early.txt" in notes
    assert "system() and popen() are refused, so `rm`" in notes
    assert (
        Path(re.search(r"wrote is in (.*)", notes)[1], "moved.txt").read_text() == "mine and more"
    )


def test_a_program_that_never_launches_has_its_kernel_checked_alone(program):
    result, _ = check(program, status=1)
    assert (result["kernel"], result["program"]["exit_status"]) == ("fill", 2)
    assert "go after --" in str(result["notes"]) and "launched no kernel" in str(result["notes"])


@pytest.mark.parametrize(
    ("recipe", "words", "reason"),
    [
        ("", ["--no-main"], "--no-main was given"),
        ("// warpwatch: --block 32\n", [], "described by --block 32 in the recipe"),
        ("", [], "does not build: add.cu:"),
    ],
)
def test_a_main_that_is_not_run_is_noted(recipe, words, reason):
    Path("add.cu").write_text(ADD + "int main() { return missing; }\n" + recipe)
    result = result_of("check", "add.cu", *words, "--max-time", 0.02)
    assert result["kernel"] == "add" and "program" not in result
    assert any(n.startswith("main() was not run") and reason in n for n in result["notes"])


def test_words_for_a_main_that_is_not_run_are_refused(program):
    Path("add.cu").write_text(ADD)
    assert "there is no main()" in warpwatch("check", "add.cu", "--", 1, status=2).stderr
    assert "--no-main" in warpwatch("check", program, "add.cu", "--no-main", status=2).stderr
    assert "arguments go after --" in warpwatch("check", program, "512", status=2).stderr


def test_main_may_be_in_another_file_and_the_first_is_repaired():
    kernel = (
        "__global__ void k(int *x) {\u00a0*x = 1; }\nvoid start(int *x) { k<<<1, 1>>>(x + 1); }"
    )
    Path("k.cu").write_text("\ufeff" + kernel)
    Path("main.cpp").write_text(
        "#include <cuda_runtime.h>\nvoid start(int *);\n"
        "int main() { int *x; cudaMalloc(&x, 4); start(x); cudaDeviceSynchronize(); }"
    )
    assert rules(result_of("check", "k.cu", "main.cpp", status=1)) == ["out-of-bounds"]


def test_a_program_with_the_checks_built_in_reports_by_itself(program):
    warpwatch("nvcc", "--check", program, "-o", "test")

    def run(*arguments):
        return subprocess.run(["./test", *arguments], capture_output=True, text=True, input="5")

    assert run("32", "ask").returncode == 0 and Path("early.txt").exists()
    assert run("32", "exit").returncode == 7
    done = run("33", "")
    assert (done.returncode, done.stdout) == (1, "last is <b>93\n")
    assert "program.cu:4" in done.stderr


def test_a_profile_has_the_launches_and_says_whose_times_they_are(program):
    warpwatch("nvcc", program, "-o", "plain")
    result = json.loads(warpwatch("profile", "--json", "-", "./plain", 32, "").stdout)
    assert [(k["name"], k["calls"], k["max_threads"]) for k in result["kernels"]] == [
        ("fill", 1, 32)
    ]
    assert [(copy["name"], copy["bytes"]) for copy in result["copies"]] == [("DtoH", 4)]
    assert "cudaMalloc" in [call["name"] for call in result["api"]]
    assert "times are a CPU's" in str(result["notes"])
    shown = warpwatch("nvprof", "./plain", 32, "").stderr
    assert "fill(int*)" in shown and "times are a CPU's" in shown


def test_the_page_has_the_verdict_the_line_and_the_output(program, browser):
    warpwatch("check", program, "--html", "out.html", "--", 33, "exit", status=1)
    browser.open(Path("out.html").absolute())
    shown = browser.text()
    assert browser.complaints() == []
    for part in "1 bug found", "3 * threadIdx.x", "exited with status 7", "last is <b>93":
        assert part in shown
    assert "descend" not in Path("out.html").read_text()


def test_a_program_that_does_not_link_has_the_missing_name_in_its_note():
    Path("add.cu").write_text(ADD + "void absent();\nint main() { absent(); }")
    assert "does not build: undefined reference to `absent()'" in str(result_of("check", "add.cu"))
