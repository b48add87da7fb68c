"""Pages and saved profiles are passed on, so they hold no secret and no needless source."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from pages import PAGE, PAGE_KEY, draw
from profiling import RECORDED, mock_program, profile
from support import warpwatch

PROGRAM = """// Private remark 1
#define LOGIN "Private 2"
#define SQUARE(x) ((x) * (x))
#define BOTH(x) (SQUARE(x) + ONE)
#define ONE 1
const char token[] = "Private 3";
struct pair {
    int first;
    void show() { puts("Private 4"); }
};
__device__ int unused() { return 5; /* Private 5 */ }
__device__ int twice(pair p) { return 2 * p.first; } int port = 6; // Private 6
#if 0
const char *old = "Private 7";
#endif
__global__ void k(int *y)
{
    int token = 1; // the first

#if ONE > 1
    token = 2;
#endif
    *y = BOTH(twice({token}));
} /* Private
     8 */
__global__ void later(int *y) { *y += 1; }
__global__ void never(int *y) { *y = sizeof "Private 9"; }
#define y "Private 10"
int main() { connect(LOGIN, token); }
"""


def test_a_page_holds_only_the_source_that_its_kernels_reach(cpu):
    words = ["-k", "k", "y=0", "--block", 1, "--then", "later --block 1"]
    lines = dict(draw(*cpu.words(PROGRAM, words))[PAGE_KEY]["source"]["lines"])
    assert "Private" not in PAGE.read_text()
    assert list(lines) == [3, 4, 5, 7, 8, 10, 12, *range(16, 25), 26]
    assert lines.pop(12) == "__device__ int twice(pair p) { return 2 * p.first; } …"
    assert lines.pop(24) == "} …"
    assert all(code == PROGRAM.splitlines()[number - 1] for number, code in lines.items())


@pytest.mark.parametrize(
    ("command", "more"),
    [("run", []), ("tune", ["--try", "block=1,2"]), ("compare", ["kernel.cu -D HF_TOKEN=876543"])],
)
def test_a_page_masks_the_values_of_secrets(cpu, command, more):
    source = """__global__ void k(int *y, int apiKey, int tokens) { if (!threadIdx.x) *y = tokens; }
    int main() { return 876543; }"""
    words = ["y=0", "apiKey=876543", "tokens=131", "-D", "DB_PASSWORD=876543", *more]
    draw(*cpu.words(source, words, command))
    assert "876543" not in PAGE.read_text()
    assert "apiKey = ***" in PAGE.read_text()
    assert "tokens = 131" in PAGE.read_text()


WORDS = ["--hf-token", "hunter2 two", "--API_KEY=hunter2 two", "--max-tokens", "512"]
MASKED = "--hf-token *** --API_KEY=*** --max-tokens 512"


def test_nothing_that_a_recording_writes_holds_a_secret(mocks):
    program = [*mock_program("launch(1)"), *WORDS]
    result = profile("-o", "saved.db", "--html", PAGE, "--trace", "trace.json", *program)
    warpwatch("nvprof", "-o", "saved.prof", *program)
    assert result["runs"][0]["command"].endswith(MASKED)
    assert result["processes"][0]["command"].endswith(MASKED)
    for name in ("saved.db", PAGE, "trace.json", "saved.prof"):
        assert b"hunter2" not in Path(name).read_bytes()


def test_a_profile_that_was_saved_whole_is_masked_when_it_is_read():
    shutil.copy(RECORDED / "vector_add.db", "old.db")
    with sqlite3.connect("old.db") as old:
        for table in ("runs", "processes"):
            old.execute(f"UPDATE {table} SET command = './app --password hunter2 -n 5'")
    old.close()
    result = profile("-o", "new.db", "--html", PAGE, "-i", "old.db")
    assert result["runs"][0]["command"] == "./app --password *** -n 5"
    assert b"hunter2" not in Path("new.db").read_bytes() + PAGE.read_bytes()
